"""Why a track may come next, where no playlist ties it to the history."""

from collections.abc import Iterator

import numpy as np

from segue.catalog.catalog import Catalog
from segue.models.blend.likeness.law import Likeness

BY_THE_MAP = "by the model-made style map"
LEAST = {
    "related": 1e-3,
    "credits": 1e-3,
    "style": 0.3,
    "compilations": 1e-3,
    "value": 1e-3,
    "circle": 0.1,
    "year": 0.5,
    "number": 0.7,
}
"""Kinds of trait, the most telling first, and the likeness that is worth a mention."""


def likeness_reason(
    catalog: Catalog, likeness: Likeness, recent: list[int], track: int
) -> str | None:
    """The most telling true tie of `track` to one of the `recent` ones, which come latest first."""
    return next(filter(None, _ties(catalog, likeness, recent, track)), None)


def _ties(
    catalog: Catalog, likeness: Likeness, recent: list[int], track: int
) -> Iterator[str | None]:
    for wanted, least in LEAST.items():
        for name, trait in likeness.traits.items():
            kind, _, column = name.partition(" ")
            if kind == wanted:
                for other, alike in zip(recent, trait.between(track, recent), strict=True):
                    if alike >= least:
                        yield _worded(catalog, likeness, kind, column, track, other)


def _worded(
    catalog: Catalog, likeness: Likeness, kind: str, column: str, track: int, other: int
) -> str | None:
    """None where the likeness was only inferred, as from an artist's other tracks."""
    label = catalog.label(other)
    artist = catalog.names("artist")[int(catalog.attribute("artist").codes[other])]
    match kind:
        case "related":
            return f"its artist is related to {artist}"
        case "circle":
            return f"its artist and {artist} have related artists in common"
        case "compilations":
            return f"its artist shares a compilation with {artist}"
        case "credits":
            name = _shared(catalog, "artist", track, other)
            return name and f"with {name}, like {label}"
        case "value":
            name = _shared(catalog, column, track, other)
            return name and f"its {column} is {name}, like that of {label}"
        case "style":
            return _style_tie(catalog, likeness, track, other)
        case "year":
            dated = catalog.has("year") and not catalog.tracks["year"][[track, other]].has_nulls()
            return f"from about the same time as {label}" if dated else None
    return None if column == "duration" else f"close in {column} to {label}"


def _style_tie(catalog: Catalog, likeness: Likeness, track: int, other: int) -> str:
    label = catalog.label(other)
    if catalog.has("genre") and (genre := _shared(catalog, "genre", track, other)):
        return f"{genre}, like {label}"
    if likeness.styles[[track, other]].min() < 0:
        return f"its artist plays the genres of {label}"
    ours, theirs = (likeness.style_names[style] for style in likeness.styles[[track, other]])
    tie = f"like {label}" if ours == theirs else f"near the {theirs} of {label}"
    return f"{ours}, {tie} ({BY_THE_MAP})"


def _shared(catalog: Catalog, attribute: str, track: int, other: int) -> str | None:
    values = catalog.values(attribute)
    ours, theirs = (
        values.members[values.offsets[t] : values.offsets[t + 1]] for t in (track, other)
    )
    both = ours[np.isin(ours, theirs)]
    return catalog.names(attribute)[int(both[0])] if len(both) else None
