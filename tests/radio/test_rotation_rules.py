import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import segue
from segue.radio.rules import Breach
from segue.radio.station import Airing
from tests.rule_checker import Play, breaches, plays_of

MODELS = ["blend", "hierarchical", "multi-hop", "single-hop", "hmm"]


def dominated_corpus(seed, others, share=0.7):
    """One star, also a guest and with live takes, takes `share` of the plays."""
    rng = np.random.default_rng(seed)
    star = [("Star", f"hit {i}", f"album {i % 3}") for i in range(30)]
    star += [("Star", f"hit {i} (Live)", "live album") for i in range(10)]
    star += [(f"act{i} feat. Star", f"duet {i}", None) for i in range(5)]
    rest = [(f"act{i}", f"tune {i} {j}", f"debut {i}") for i in range(others) for j in range(4)]
    tracks = star + rest
    seconds = rng.integers(150, 420, len(tracks))
    chances = np.r_[
        np.full(len(star), share / len(star)), np.full(len(rest), (1 - share) / len(rest))
    ]
    plays = np.r_[rng.choice(len(tracks), 600, p=chances), rng.permutation(len(tracks))]
    rows = [(i // 15, *tracks[t], float(seconds[t])) for i, t in enumerate(plays)]
    columns = ["playlist", "artist", "title", "album", "duration"]
    return segue.Corpus.from_frame(pl.DataFrame(rows, columns, orient="row"))


def test_the_checker_finds_each_kind_of_breach():
    def play(artist, album, song, seconds=200):
        return Play(frozenset([artist]), frozenset([album]), frozenset([song]), seconds)

    assert breaches([play("a", "x", n) for n in range(5)]) == [
        (2, "album run"),
        (3, "album limit"),
        (3, "album run"),
        (3, "artist run"),
        (4, "album limit"),
        (4, "album run"),
        (4, "artist limit"),
        (4, "artist run"),
    ]
    again = [play("a", "x", 1), play("b", "y", 2, 10_799), play("a", "x", 1)]
    assert breaches(again) == [(2, "song repeat")]
    assert breaches([again[0], play("b", "y", 2, 10_800), again[2]]) == []


@given(st.integers(0, 999), st.sampled_from(MODELS[1:]), st.floats(0, 1))
def test_no_breach_where_one_artist_dominates(seed, name, adventure):
    model = segue.fit(dominated_corpus(seed, others=40), name)
    playlist = model.generate(150, seed=seed, adventure=adventure)
    assert playlist.height == 150
    assert breaches(plays_of(playlist)) == []


@pytest.mark.parametrize("name", MODELS)
def test_a_small_catalog_relaxes_rules_and_each_pick_says_which(name):
    playlist = segue.fit(dominated_corpus(1, others=2), name).generate(120, seed=1)
    found = breaches(plays_of(playlist))
    assert playlist.height == 120 and found
    for position, rule in found:
        assert rule in playlist["reason"][position].partition("(relaxed: ")[2]


def test_artists_are_spaced_apart():
    playlist = segue.fit(dominated_corpus(2, others=40), "hmm").generate(100, seed=1)
    places = [i for i, play in enumerate(plays_of(playlist)) if "star" in play.artist]
    assert np.diff(places).min() == 4


def test_no_song_returns_while_another_is_left():
    frame = pl.DataFrame({"playlist": 1, "artist": "Solo", "title": [f"n{i}" for i in range(12)]})
    playlist = segue.fit(segue.Corpus.from_frame(frame), "multi-hop").generate(40, seed=1)
    titles = playlist["title"].to_list()
    assert len(set(titles[:12])) == 12
    assert all(len(set(titles[i : i + 8])) == 8 for i in range(32))


def test_rules_can_be_changed_and_turned_off():
    model = segue.fit(dominated_corpus(3, others=60), "multi-hop")
    strict = model.generate(25, seed=1, rules=segue.Rules(artist_limit=1))
    assert sum("Star" in artist for artist in strict["artist"]) == 1
    free = model.generate(100, seed=1, rules=segue.Rules(0, 0, 0, 0, 0, 0, 0, 0))
    assert (free["artist"] == "Star").sum() > 20
    assert not free["reason"].str.contains("relaxed").any()


@pytest.mark.parametrize("name", ["multi-hop", "hmm"])
def test_replayed_history_counts_with_tracks_from_outside(name):
    model = segue.fit(dominated_corpus(4, others=40), name)
    station = model.station(seed=1)
    station.replay([Airing(None, 60, artist="Nobody feat. Star", title=f"b{i}") for i in range(4)])
    picks = station.next(25)
    assert not any("Star" in station.catalog.label(pick.track) for pick in picks)


def test_an_outside_version_of_a_song_keeps_the_song_off_the_air():
    model = segue.fit(dominated_corpus(4, others=40), "multi-hop")
    station = model.station()
    station.replay([Airing(None, artist="Star", title="hit 20 (Live at Leeds)")])
    tracks = station.catalog.indices([model.find("Star - hit 20"), model.find("Star - hit 21")])
    repeats = station.rotation.breaches(tracks) & int(Breach.SONG_REPEAT)
    assert repeats.astype(bool).tolist() == [True, False]


def test_the_window_runs_on_air_time():
    model = segue.fit(dominated_corpus(4, others=40), "multi-hop")
    station = model.station(rules=segue.Rules(track_gap=0, artist_gap=0))
    hit, other = model.find("Star - hit 20"), model.find("act1 - tune 1 1")
    for seconds, blocked in ((10_700, True), (10_900, False)):
        station.replay([Airing(hit), Airing(other, seconds)])
        assert bool(station.rotation.breaches(station.catalog.indices([hit]))[0]) is blocked


@pytest.mark.parametrize("corpus", ["yes_complete", "wfmu.csv.gz", "buried_treasure.csv"])
def test_no_breach_in_100_000_tracks_of_a_real_corpus(shared, corpus):
    playlist = segue.fit(segue.read(shared / "corpora" / corpus), "hmm").generate(100_000, seed=1)
    assert playlist.height == 100_000
    assert breaches(plays_of(playlist)) == []
