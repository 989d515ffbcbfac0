"""What follows a track, an artist, a genre or a value of any other attribute."""

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.core.arrays import Floats, Mask
from segue.models.base import Predictor, best_of
from segue.radio.filters import tracks_with
from segue.radio.playlist import NAMES

SPOKESMEN = 16
"""How many of a value's most played tracks are asked what follows them."""


def layer_of(catalog: Catalog, name: str) -> str:
    """Whether a name is that of an artist or a genre. Any other is taken for a track's."""
    # An artist's code is also found from a whole credit, which "A, B - Title" would pass for.
    if " - " not in name and catalog.lookup([name])[0] < 0:
        for layer in ("artist", "genre"):
            if catalog.has(layer) and catalog.codes(layer, [name])[0] >= 0:
                return layer
    return "track"


def following(
    predictor: Predictor, layer: str, code: int, n: int, playable: Mask | None = None
) -> pl.DataFrame:
    """The likeliest other tracks, with `score` and `reason`; or other values and their `score`.

    `code` is a track's number or a value's code. Only what is `playable` is shown.
    """
    if layer == "track":
        return _following_tracks(predictor, code, n, playable)
    catalog = predictor.catalog
    holders = catalog.values(layer).shares()
    shares = holders.T @ _chances_after(predictor, layer, code)
    shares[code] = 0
    if playable is not None:
        shares *= holders.T @ playable > 0
    best = best_of(shares, min(n, int(np.count_nonzero(shares > 0))))
    return pl.DataFrame({layer: catalog.names(layer).gather(best), "score": shares[best]})


def _following_tracks(
    predictor: Predictor, track: int, n: int, playable: Mask | None
) -> pl.DataFrame:
    history = np.array([track], np.int32)
    tracks, scores = predictor.top(history, n + 1 + (0 if playable is None else (~playable).sum()))
    shown = (tracks != track) & (scores > 0) & (True if playable is None else playable[tracks])
    others = np.flatnonzero(shown)[:n]
    reasons = [predictor.explain(history, int(other)) for other in tracks[others]]
    return predictor.catalog.tracks.select(NAMES)[tracks[others]].with_columns(
        score=scores[others], reason=pl.Series(reasons, dtype=pl.String)
    )


def _chances_after(predictor: Predictor, attribute: str, code: int) -> Floats:
    """Each track's chance of following a track that has this value."""
    catalog = predictor.catalog
    tracks = np.flatnonzero(tracks_with(catalog, attribute, [code])).astype(np.int32)
    chances = np.zeros(len(catalog))
    for track in tracks[best_of(catalog.popularity[tracks], SPOKESMEN)]:
        scores = np.maximum(predictor.scores(np.array([track], np.int32)), 0)
        chances += scores * (catalog.popularity[track] + 1)
    return chances / (chances.sum() or 1)
