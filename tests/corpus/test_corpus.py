from collections import Counter
from datetime import timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.core.errors import InputError
from segue.corpus.corpus import Corpus
from segue.corpus.genres import genre_from_tags, vote_genres


def playlists_of(corpus, column="track_id"):
    names = corpus.playlists["playlist"]
    return {
        n: corpus.tracks[column].gather(corpus.playlist(p)).to_list() for p, n in enumerate(names)
    }


@given(
    st.lists(st.tuples(*[st.integers(-2, 5)] * 3), min_size=1),
    st.sampled_from([pl.Int64, pl.Float64, pl.String, pl.Categorical]),
    st.booleans(),
)
def test_keeps_every_play_in_order(rows, kind, positioned):
    frame = pl.DataFrame(rows, ["playlist", "track_id", "position"], orient="row")
    frame = frame.cast(pl.String).with_columns(pl.col("playlist", "track_id").cast(kind))
    expected = {str(playlist): [] for playlist, _, _ in rows}
    for playlist, track, _ in sorted(rows, key=lambda row: row[2] * positioned):
        expected[str(playlist)].append(str(track))
    corpus = Corpus.from_frame(frame if positioned else frame.drop("position"))
    assert list(playlists_of(corpus).items()) == list(expected.items())
    assert (corpus.plays.dtype, corpus.offsets.dtype) == (np.int32, np.int64)


def test_pandas_gives_the_same_as_polars():
    columns = {
        "playlist": ["b", "a", "b"],
        "track_id": [7, None, 7],
        "artist": ["A", " Bjo\u0308rk ", "A"],
        "title": ["One", "1979", "One"],
        "genre": [None, None, "rock"],
        "duration": [timedelta(minutes=2), None, None],
    }
    ours = Corpus.from_frame(pl.DataFrame(columns))
    theirs = Corpus.from_frame(pd.DataFrame(columns).astype({"playlist": "category"}))
    assert ours.tracks.equals(theirs.tracks)
    assert playlists_of(theirs, "artist") == {"b": ["A", "A"], "a": ["Björk"]}
    assert ours.tracks.row(0) == ("7", "A", "One", "rock", 120)


def test_names_resolve_to_listed_tracks_and_given_ids_never_merge():
    tracks = pl.DataFrame({"track_id": ["x", "y", "z"], "artist": "A", "title": ["1", "1", "2"]})
    plays = pl.DataFrame({"playlist": 1, "track_id": [None, "y", ""], "title": ["1", None, "3"]})
    corpus = Corpus.from_frame(plays.with_columns(artist=pl.lit("a")), tracks)
    assert playlists_of(corpus)["1"][:2] == ["x", "y"]
    assert corpus.play_counts.tolist() == [1, 1, 0, 1]
    assert corpus.played().tracks["title"].to_list() == ["1", "1", "3"]


def test_a_guest_that_only_a_later_spelling_names_is_credited():
    plays = pl.DataFrame({"playlist": 1, "artist": ["A", "A feat. B"], "title": "Song"})
    catalog = Corpus.from_frame(plays).catalog
    assert catalog.label(0) == "A - Song"
    assert catalog.names("artist").gather(catalog.credits.artists).to_list() == ["A", "B"]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"track_id": ["a"]}, "no column 'playlist'; it has track_id"),
        ({"playlist": [1], "artist": ["A"]}, "no column 'title'"),
        ({"playlist": [], "track_id": []}, "no rows"),
        ({"playlist": [1, None], "track_id": ["a", "b"]}, "row 2 has no playlist"),
        ({"playlist": 1, "artist": None, "title": ["x", " "]}, "row 2 has no track_id"),
        ({"playlist": 1, "track_id": [["a"]]}, "'track_id' must hold one value"),
        ({"playlist": 1, "track_id": "a", "position": ["A1"]}, "must hold numbers, not 'A1'"),
        ({"playlist": 1, "track_id": "a", "duration": ["long"]}, "'duration' must hold numbers"),
        ({"playlist": 1, "track_id": "a", "weight": [-1]}, "positive numbers"),
    ],
)
def test_a_bad_frame_is_explained(columns, message):
    with pytest.raises(InputError, match=message):
        Corpus.from_frame(pl.DataFrame(columns))


def test_what_is_no_frame_is_refused():
    with pytest.raises(InputError, match="not list"):
        Corpus.from_frame([])


LABELS = st.sampled_from(["Rock", "Jazz", "Folk", "Mixed Genre", None])


@given(st.lists(st.tuples(LABELS, st.lists(st.sampled_from("abcd"), min_size=1)), min_size=2))
def test_votes_match_a_plain_count(playlists):
    rows = [(p, label, track) for p, (label, tracks) in enumerate(playlists) for track in tracks]
    schema = {"playlist": pl.Int64, "playlist_genre": pl.String, "track_id": pl.String}
    frame = pl.DataFrame(rows, schema, orient="row")
    own = pl.when(pl.col("track_id") == "d").then(pl.lit("Own"))
    corpus = Corpus.from_frame(frame.with_columns(genre=own))
    common = Counter(label for label, _ in playlists)
    for track, genre in corpus.tracks.select("track_id", "genre").iter_rows():
        votes = Counter(label for _, label, played in rows if played == track and label)
        best = min(
            votes, key=lambda v: (v == "Mixed Genre", -votes[v], -common[v], v), default=None
        )
        assert genre == ("Own" if track == "d" else best)

    halves = [corpus.select(part) for part in np.array_split(np.arange(len(corpus)), 2)]
    parts = [(half.offsets, half.plays) for half in halves]
    in_parts = vote_genres(corpus.listed, corpus.playlists["playlist_genre"], parts)
    assert in_parts is None or in_parts.equals(corpus.tracks["genre"])


def test_a_selection_votes_from_its_own_labels_alone():
    labels = ["Rock", "Rock", "Jazz"]
    corpus = Corpus.from_frame(
        pl.DataFrame({"playlist": [1, 2, 3], "track_id": "a", "playlist_genre": labels})
    )
    assert corpus.catalog.names("genre").to_list() == ["Rock"]
    assert corpus.select(np.array([2])).catalog.names("genre").to_list() == ["Jazz"]


def test_the_rarest_tag_that_is_a_genre_wins():
    tags = pl.Series([["rock", "Grunge", "awesome"], ["rock"], ["Hip Hop", "hiphop"], ["cool"], []])
    assert genre_from_tags(tags).to_list() == ["grunge", "rock", "hip-hop", None, None]


def test_odd_column_names_and_missing_titles_are_kept():
    columns = {"playlist": 1, "artist": ["A", "B"], "title": None, "*": "x", "^a.*$": "y", "": "z"}
    corpus = Corpus.from_frame(pl.DataFrame(columns))
    assert corpus.tracks.drop("track_id").rows() == [(name, None, "x", "y", "z") for name in "AB"]
