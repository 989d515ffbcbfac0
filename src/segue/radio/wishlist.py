"""What to buy next: the tracks that are not owned, by how often they would follow owned music."""

import numpy as np
import polars as pl

from segue.core.errors import NotReadyError
from segue.models.base import best_of
from segue.radio.playlist import picks_frame
from segue.radio.station import Pick, Station

SAMPLE = 100
"""The picks of owned music after which the model is asked what should come."""
NO_ROTATION = dict.fromkeys(("track_gap", "song_limit", "album_limit", "artist_limit"), 0)
"""For those picks. In a small collection, the rules would drive them out of the taste."""
MOST_BY_AN_ARTIST = 2
CONSIDERED = 50
"""For each place on the list."""


def wishlist(owned: Station, wanted: Station, n: int) -> pl.DataFrame:
    """The best `n` that the station `wanted` may play, by what the station `owned` does play."""
    catalog, playable = wanted.catalog, wanted.playable()
    # Another version of a song that is owned is no discovery.
    has = catalog.tracks["owned"].fill_null(False).to_numpy()
    lacking = ~np.isin(catalog.songs, catalog.songs[has])
    tracks = np.flatnonzero(lacking if playable is None else lacking & playable)
    if not len(tracks):
        raise NotReadyError(
            "the library knows no such track that you lack; import others' playlists, or sync "
            "Deezer or ListenBrainz"
        )
    totals, best = np.zeros(len(tracks)), np.zeros(len(tracks))
    after = np.zeros(len(tracks), np.int32)
    for pick in owned.next(SAMPLE):
        scores = np.maximum(wanted.predictor.scores(np.array([pick.track], np.int32)), 0)
        chances = scores[tracks] / (scores.sum() or 1)
        after[chances > best] = pick.track
        totals, best = totals + chances, np.maximum(best, chances)

    ranked = best_of(totals, min(n * CONSIDERED, int(np.count_nonzero(totals))))
    chosen = pl.DataFrame(
        {
            "track": tracks[ranked],
            "after": after[ranked],
            "song": catalog.songs[tracks[ranked]],
            "artist": catalog.attribute("artist").codes[tracks[ranked]],
        }
    )
    chosen = chosen.filter(pl.col("song").is_first_distinct())
    chosen = chosen.filter(pl.int_range(pl.len()).over("artist") < MOST_BY_AN_ARTIST).head(n)
    pairs = chosen.select("track", "after").rows()
    return picks_frame(catalog, [Pick(t, f"would follow {catalog.label(a)}") for t, a in pairs])
