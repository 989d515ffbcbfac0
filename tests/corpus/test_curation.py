from collections import Counter
from itertools import groupby

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.core.errors import InputError
from segue.corpus.corpus import Corpus
from segue.corpus.curation import Limits, curate
from segue.importing.read import read_corpus

SCHEMA = {
    "playlist": str,
    "track_id": str,
    "artist": str,
    "title": str,
    "album": str,
    "duration": float,
}
tracks = st.tuples(
    st.sampled_from([None, *"abcd"]),
    st.sampled_from([None, "x", "y"]),
    st.sampled_from([None, 60.0, 600.0]),
)


def most(values):
    return max(Counter(filter(None, values)).values(), default=0)


def longest(values):
    return max((len(list(run)) for value, run in groupby(values) if value), default=0)


@given(st.lists(st.lists(tracks, min_size=1, max_size=9), min_size=1, max_size=8))
def test_each_rule_agrees_with_a_plain_count(playlists):
    playlists = [[(a, a and b and a + b, d) for a, b, d in playlist] for playlist in playlists]
    rows = [
        (str(p), f"{p}.{i}", artist, f"{p}.{i}", album, duration)
        for p, playlist in enumerate(playlists)
        for i, (artist, album, duration) in enumerate(playlist)
    ]
    limits = Limits(
        min_minutes=14, min_artists=2, per_album=2, album_run=1, per_artist=3, artist_run=2
    )
    kept, rejected = curate(Corpus.from_frame(pl.DataFrame(rows, SCHEMA, orient="row")), limits)
    broken = [
        [
            sum(duration or 210 for duration in durations) < 14 * 60,
            len(set(artists)) < 2,
            most(albums) > 2,
            longest(albums) > 1,
            most([a or "?" for a in artists]) > 3,
            longest([a or "?" for a in artists]) > 2,
        ]
        for artists, albums, durations in (zip(*playlist, strict=True) for playlist in playlists)
    ]
    assert kept.tolist() == [not any(rules) for rules in broken]
    assert list(rejected.values()) == [sum(rule) for rule in zip(*broken, strict=True)]


@pytest.mark.parametrize("limit", [-1, float("nan")])
def test_a_senseless_limit_is_refused(limit):
    with pytest.raises(InputError, match="min_minutes"):
        Limits(min_minutes=limit)


def test_the_shows_of_buried_treasure_are_all_too_short(shared):
    kept, rejected = curate(read_corpus(shared / "corpora" / "buried_treasure.csv"))
    assert not kept.any() and rejected["shorter than 120 minutes"] == 251
