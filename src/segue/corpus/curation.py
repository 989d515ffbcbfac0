"""The curation filter: which playlists are long and varied enough to learn a radio from."""

from dataclasses import asdict, dataclass
from typing import NamedTuple

import numpy as np

from segue.core.arrays import Array, Indices, Mask, row_numbers
from segue.core.errors import InputError
from segue.corpus.corpus import Corpus


@dataclass(frozen=True)
class Limits:
    """What a playlist must keep to. A run is a number of tracks in a row."""

    min_minutes: float = 120
    min_artists: int = 7
    per_album: int = 3
    album_run: int = 2
    per_artist: int = 4
    artist_run: int = 3

    def __post_init__(self) -> None:
        for name, limit in asdict(self).items():
            if not limit >= 0:
                raise InputError(f"the curation limit {name} must be 0 or more, not {limit}")


class Verdict(NamedTuple):
    kept: Mask
    """For each playlist, whether it passes."""
    rejected: dict[str, int]
    """How many playlists break each rule. One playlist may break several."""


def curate(corpus: Corpus, limits: Limits = Limits()) -> Verdict:
    """Judge every playlist. Tracks count for their lead artist, and unknown artists as one."""
    catalog = corpus.listed
    playlist = row_numbers(corpus.offsets)
    artists = catalog.attribute("artist").codes[corpus.plays]
    minutes = np.bincount(playlist, catalog.durations[corpus.plays], len(corpus)) / 60
    by_artist = _spread(playlist, artists, len(corpus))
    by_album = _spread(playlist, catalog.albums[corpus.plays], len(corpus))
    broken = {
        f"shorter than {limits.min_minutes:g} minutes": minutes < limits.min_minutes,
        f"fewer than {limits.min_artists} artists": by_artist.distinct < limits.min_artists,
        f"over {limits.per_album} tracks of an album": by_album.most > limits.per_album,
        f"over {limits.album_run} of an album in a row": by_album.run > limits.album_run,
        f"over {limits.per_artist} tracks of an artist": by_artist.most > limits.per_artist,
        f"over {limits.artist_run} of an artist in a row": by_artist.run > limits.artist_run,
    }
    kept = ~np.any(list(broken.values()), axis=0)
    return Verdict(kept, {rule: int(breaks.sum()) for rule, breaks in broken.items()})


class _Spread(NamedTuple):
    """For each playlist: its distinct values, the count of its commonest, and its longest run."""

    distinct: Array
    most: Array
    run: Array


def _spread(playlist: Indices, values: Indices, playlists: int) -> _Spread:
    def repeats(keys: Array) -> tuple[Array, Array]:
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        known = (keys[starts] & 0xFFFFFFFF) > 0
        owners, lengths = playlist[starts][known], np.diff(starts, append=len(keys))[known]
        longest = np.zeros(playlists, np.int64)
        np.maximum.at(longest, owners, lengths)
        return np.bincount(owners, minlength=playlists), longest

    # The playlist leads the key, so sorting leaves each play's place in `playlist` right.
    keys = playlist.astype(np.int64) << 32 | (values + 1)
    return _Spread(*repeats(np.sort(keys)), run=repeats(keys)[1])
