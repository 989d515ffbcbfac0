import gc
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.core.errors import NotFoundError
from segue.corpus.corpus import Corpus
from segue.models.registry import MODELS, fit_predictor
from segue.radio.personal.event import KINDS
from segue.radio.personal.listener import Listener
from segue.radio.steering import Steering
from tests.personal.world import (
    GENRES,
    NOW,
    aired,
    event,
    frame,
    heard,
    listener,
    model,
    plays,
    share,
    track,
)


@pytest.mark.parametrize("name", MODELS)
def test_every_model_follows_the_profile_and_the_seed(name):
    rows, again = (aired(listener(heard("jazz"), name).station(seed=1)) for _ in range(2))
    assert share(rows, "jazz") > (0.45 if name == "hmm" else 0.85)
    assert rows.equals(again)


def test_hmm_plays_only_the_playlists_that_the_profile_retrieves():
    person = listener(heard("jazz", [7]), "hmm")
    retrieved = plays().filter((pl.col("artist") == "jazz 7").any().over("playlist"))
    assert set(aired(person.station(seed=1), 150)["track_id"]) <= set(retrieved["track_id"])


def test_the_mix_has_all_three_kinds_and_names_them_truly():
    events = heard("jazz", range(20)) + heard("jazz", range(20, 27), days=800)
    rows = aired(listener(events).station(seed=2), 120)
    kinds = {
        "one of your artists": (pl.col("style") == "jazz") & (pl.col("number") < 20),
        "an artist you last heard in March 2024": (pl.col("style") == "jazz")
        & pl.col("number").is_between(20, 26),
        "new to you": (pl.col("style") != "jazz") | (pl.col("number") >= 27),
    }
    for (reason, kind), expected in zip(kinds.items(), [0.45, 0.08, 0.47], strict=True):
        assert rows.filter(kind)["reason"].str.starts_with(reason).all()
        assert rows.filter(kind).height / 120 == pytest.approx(expected, abs=0.05)


def test_adventure_brings_more_new_artists():
    person = listener(heard("jazz"))
    safe, usual, wild = (
        aired(person.station(Steering(adventure=adventure), seed=3), 60)["reason"]
        .str.starts_with("new")
        .mean()
        for adventure in (0, 0.3, 1)
    )
    assert safe + 0.15 < usual < wild - 0.15


def test_two_tastes_both_play_and_come_in_sets():
    rows = aired(listener(heard("jazz") + heard("metal")).station(seed=4), 400)
    assert min(share(rows, "jazz"), share(rows, "metal")) > 0.3
    assert (rows["style"] == rows["style"].shift()).mean() > 0.6  # Chance gives 0.5.


def test_four_tastes_come_in_sets_with_tags_and_few_playlists():
    corpus = Corpus.from_frame(plays()).select(np.arange(4))
    events = [event for genre in GENRES for event in heard(genre, range(10))]
    rows = aired(Listener(fit_predictor(corpus, "blend"), frame(events), NOW).station(seed=4), 600)
    assert min(share(rows, genre) for genre in GENRES) > 0.1
    assert (rows["style"] == rows["style"].shift()).mean() > 0.5  # Chance gives 0.25.


@pytest.mark.parametrize("name", ["blend", "hmm"])
def test_a_taste_makes_a_station(name):
    person = listener(heard("jazz", range(30)) + heard("metal", range(4)), name)
    assert share(aired(person.station(seed=5, taste=2)), "metal") > 0.6
    with pytest.raises(NotFoundError, match="no taste 3: the listener has 2"):
        person.station(taste=3)


@pytest.mark.parametrize("name", ["blend", "hmm"])
def test_a_new_listener_starts_from_named_artists(name):
    steering = Steering(artists=["soul 1", "soul 2"])
    assert share(aired(listener([], name).station(steering, seed=6), 40), "soul") > 0.7


def test_a_station_opened_with_no_history_follows_it_as_it_comes():
    person = listener([])
    station = person.station(seed=7)
    assert len(station.next(3)) == 3
    person.hear("liked", "artist", "Soul 3")
    assert share(aired(station, 40), "soul") > 0.8


@pytest.mark.parametrize("name", ["blend", "hmm"])
def test_steering_outranks_the_profile(name):
    person = listener(heard("jazz"), name)
    assert share(aired(person.station(Steering(allow={"genre": "folk"}), seed=8)), "folk") == 1
    rows = aired(person.station(Steering(start=[track("soul", 5)]), seed=8), 20)
    assert rows["track_id"][0] == track("soul", 5) and share(rows, "soul") > 0.4


def test_with_albums_and_no_playlists_genres_bring_new_artists():
    albums = (
        plays()
        .unique("track_id", maintain_order=True)
        .with_columns(playlist=pl.col("track_id").str.replace(r"-\d+$", ""))
    )
    person = Listener(fit_predictor(Corpus.from_frame(albums), "blend"), frame(heard("jazz")), NOW)
    rows = aired(person.station(seed=9), 60)
    assert share(rows, "jazz") == 1 and (rows["number"] >= 20).mean() > 0.35


def sittings(tracks, minutes=4, **fields):
    return [
        event("played", track_id, day - place * minutes / 1440, **fields)
        for day in range(10, 20)
        for place, track_id in enumerate(tracks)
    ]


def followers(person, first):
    rows = (aired(person.station(Steering(start=[first]), seed=s), 2)[1] for s in range(40))
    return pl.concat(rows)


def test_a_listeners_own_order_is_laid_over_the_model_for_them_alone():
    first, same_artist, then = track("folk", 5, 1), track("folk", 5, 2), track("metal", 9, 1)
    own = followers(listener(sittings([first, same_artist, then])), first).filter(track_id=then)
    assert own.height > 15
    assert own["reason"][0] == "you have played it after folk 5 - Song 1 of 5"
    for events in [], sittings([first, then], minutes=45), sittings([first, then], station_id="s"):
        assert then not in followers(listener(events), first)["track_id"]


def test_stations_in_threads_share_a_listener():
    person = listener(heard("jazz"))

    def listen(seed):
        station = person.station(seed=seed)
        for _ in range(60):
            person.hear("played", "track", aired(station, 1)["track_id"][0])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(listen, range(4)))
    assert person.top_artists(1000).height > 20
    assert person.profile.weights.sum() == pytest.approx(1)


def test_a_listener_is_small_and_a_closed_station_is_freed_at_once():
    events = frame(heard("jazz") + heard("soul"))
    Listener(model(), events, NOW).station().next(5)
    tracemalloc.start()
    station = Listener(model(), events, NOW).station(seed=0)
    station.next(5)
    size = sum(
        trace.size
        for trace in tracemalloc.take_snapshot().traces
        if trace.domain == np.lib.tracemalloc_domain
    )
    tracemalloc.stop()
    assert size < 150_000
    gone = weakref.ref(station)
    gc.disable()
    del station
    freed = gone() is None
    gc.enable()
    assert freed


def test_a_small_profile_never_needs_a_search_of_the_catalog(monkeypatch):
    monkeypatch.setattr(model(), "scores", None)
    station = listener(heard("jazz", range(9)) + heard("soul", [1], days=900)).station(seed=0)
    assert not any(pick.relaxed for pick in station.next(1000))


def test_a_steered_station_prefers_the_listeners_artists():
    steering = Steering(near=[track("jazz", 40)])
    liked, other = (
        (aired(person.station(steering, seed=0), 150).filter(style="jazz")["number"] < 12).mean()
        for person in (listener(heard("jazz", range(12))), listener([]))
    )
    assert liked > other


def test_a_ban_of_one_taste_hands_the_radio_to_another():
    person = listener(heard("jazz", range(40)) + heard("soul", range(9)))
    station = person.station(seed=0)
    station.next(5)
    person.hear("banned", "genre", "jazz")
    rows = aired(station, 40)
    assert share(rows, "soul") > 0.8
    assert rows["reason"].str.starts_with("one of your").sum() > 10


@given(
    st.lists(st.lists(st.integers(0, 11), max_size=6), max_size=4),
    st.lists(
        st.tuples(st.sampled_from(KINDS), st.integers(0, 13), st.sampled_from([None, 0, 900]))
    ),
    st.sampled_from(["hmm", "hierarchical"]),
    st.sampled_from([0, 0.3, 1]),
)
def test_any_tiny_library_and_history_fill_a_request(playlists, deeds, name, adventure):
    rows = [
        (
            str(p),
            f"t{t}",
            [None, "a", "b", "c feat. a", "d"][t % 5],
            f"s{t}",
            [None, "x", "y"][t % 3],
        )
        for p, playlist in enumerate([[0, 1], *playlists])
        for t in playlist
    ]
    schema = dict.fromkeys(["playlist", "track_id", "artist", "title", "genre"], pl.String)
    predictor = fit_predictor(Corpus.from_frame(pl.DataFrame(rows, schema, orient="row")), name)
    person = Listener(predictor, frame([event(k, f"t{t}", days) for k, t, days in deeds]), NOW)
    allowed = {row[1] for row in rows} - {f"t{t}" for kind, t, _ in deeds if kind == "banned"}
    picks = person.station(Steering(adventure=adventure), seed=0).next(15)
    assert len(picks) == (15 if allowed else 0)
    assert {person.catalog.tracks["track_id"][pick.track] for pick in picks} <= allowed
    assert (person.tastes().height > 0) == person.has_history
