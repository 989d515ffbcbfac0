"""The weights that a library starts from, before its own playlists have a say.

Each term has one for where playlists say nothing, and one for where they say plenty.
`python -m benchmarks.fit_prior` fits them on simulated small libraries, and prints this table.
"""

PRIOR = {
    "sequence": (0.00, 0.89),
    "style": (1.88, 0.00),
    "year": (1.41, 0.15),
    "playlists": (1.25, 0.23),
    "sequels": (0.88, 0.00),
    "related": (2.00, 0.50),
    "circle": (1.33, 2.24),
    "album": (0.75, 0.00),
    "words": (2.34, 0.22),
    "repeat": (-6.00, 0.00),
    "credits": (0.75, 0.00),
    "compilations": (0.50, 0.00),
    "number": (0.35, 0.51),
    "value": (0.40, 0.10),
    "excess": (-1.00, 0.00),
    "size": (-0.86, 0.02),
    "renown": (-0.50, 0.01),
    "plays": (0.89, -0.07),
    "unplayed": (0.22, 0.52),
    "owned": (3.00, 0.00),
}


def kind_of(term: str) -> str:
    """All numeric columns share one prior, and so do all other columns."""
    return term.partition(" ")[0]


def prior_of(term: str) -> tuple[float, float]:
    return PRIOR[kind_of(term)]
