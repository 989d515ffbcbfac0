"""The weights that a library starts from, before its own playlists have a say."""

PRIOR = {
    "sequence": (0.00, 0.95),
    "style": (1.92, 0.00),
    "year": (1.42, 0.00),
    "playlists": (1.52, 0.00),
    "related": (0.30, 0.00),
    "circle": (1.37, 0.00),
    "fame": (0.09, 0.00),
    "album": (0.75, 0.00),
    "words": (1.42, 0.00),
    "credits": (0.75, 0.00),
    "compilations": (0.00, 0.00),
    "number": (0.36, 0.00),
    "value": (0.50, 0.10),
    "share": (0.39, -0.06),
    "size": (-0.39, 0.06),
    "renown": (-0.40, 0.02),
    "plays": (0.89, -0.18),
    "unplayed": (0.14, 0.03),
    "mapped": (-0.44, 0.11),
    "owned": (3.00, 0.00),
}


def kind_of(term: str) -> str:
    """All numeric columns share one prior, and so do all other columns."""
    return term.partition(" ")[0]


def prior_of(term: str) -> tuple[float, float]:
    return PRIOR[kind_of(term)]
