"""The weights that a library starts from, before its own playlists have a say.

Each term has one for where playlists say nothing, and one for where they say plenty.
`python -m benchmarks.fit_prior` fits them on simulated small libraries, and prints this table.
"""

PRIOR = {
    "sequence": (0.00, 0.91),
    "style": (1.87, 0.00),
    "year": (1.40, 0.15),
    "playlists": (1.32, 0.17),
    "related": (0.35, 0.00),
    "circle": (1.34, 2.33),
    "album": (0.75, 0.00),
    "words": (1.46, 0.05),
    "credits": (0.75, 0.00),
    "compilations": (0.50, 0.00),
    "number": (0.36, 0.53),
    "value": (0.40, 0.10),
    "excess": (-1.00, 0.00),
    "size": (-0.87, 0.03),
    "renown": (-0.55, 0.02),
    "plays": (1.01, -0.08),
    "unplayed": (0.26, 0.56),
    "owned": (3.00, 0.00),
}


def kind_of(term: str) -> str:
    """All numeric columns share one prior, and so do all other columns."""
    return term.partition(" ")[0]


def prior_of(term: str) -> tuple[float, float]:
    return PRIOR[kind_of(term)]
