from collections import Counter
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.personal.world import NOW, event, heard, listener, track

WEIGHTS = {"played": 1, "skipped": -0.5, "liked": 3}
deeds = st.tuples(st.sampled_from(list(WEIGHTS)), st.integers(0, 5), st.integers(0, 4000))


def weights(events):
    return dict(listener(events, "hmm").top_artists(1000).iter_rows())


@given(st.lists(deeds, max_size=30), st.integers(0, 30))
def test_the_profile_follows_the_power_law_whether_loaded_or_heard(rows, loaded):
    totals = Counter()
    for kind, artist, days in rows:
        totals[f"folk {artist}"] += WEIGHTS[kind] * (1 + days / 30) ** -0.5
    events = [event(kind, track("folk", artist, 1), days) for kind, artist, days in rows]
    person = listener(events[:loaded], "hmm")
    for later in events[loaded:]:
        person.hear(later["kind"], "track", later["track_id"], time=later["time"])
    expected = {artist: total / (+totals).total() for artist, total in (+totals).items()}
    assert dict(person.top_artists().iter_rows()) == pytest.approx(expected, abs=1e-5)


def test_favourites_weigh_by_their_subject():
    found = weights(
        [
            event("played", track("folk", 0)),
            event("liked", track("folk", 1)),
            event("liked", subject="album", artist="Folk 2", album="Any"),
            event("liked", subject="artist", artist="FOLK 3"),
            event("banned", track("folk", 4)),
        ]
    )
    assert found == pytest.approx({f"folk {i}": w / 19 for i, w in enumerate([1, 3, 5, 10])})


def test_an_undated_event_has_the_median_age_and_a_future_one_has_none():
    ages = [0, 90, 3000, None, -500]
    found = weights([event("played", track("folk", i), days) for i, days in enumerate(ages)])
    assert found["folk 3"] / found["folk 0"] == pytest.approx((1 + 45 / 30) ** -0.5)
    assert found["folk 4"] == found["folk 0"]
    assert weights([event("played", track("folk", 0), None)]) == {"folk 0": 1}


def test_artists_that_the_catalog_lacks_are_shown_but_not_asked_of_the_model():
    names = ["The Strangers feat. folk 1", "strangers", "jazz 7 feat. Nobody", None, "-"]
    person = listener([event("played", f"x{i}", artist=name) for i, name in enumerate(names)])
    assert person.top_artists().rows() == [
        ("The Strangers", pytest.approx(2 / 3)),
        ("jazz 7", pytest.approx(1 / 3)),
    ]
    assert person.profile.weights.tolist() == [1]
    assert not listener([event("played", "x", artist="Strangers")]).has_history


def test_only_former_favourites_have_faded():
    once, still = heard("jazz", [2], days=400, each=1), heard("jazz", [3], days=400)
    events = heard("jazz", [1], days=400, each=5) + once + still + heard("jazz", [3], days=9)
    assert listener(events).faded().rows() == [("jazz 1", 5, date(2025, 4, 27))]


def test_an_old_export_has_not_all_faded():
    assert listener(heard("jazz", days=3000)).faded().is_empty()


def test_taste_over_time_shows_a_change_despite_a_stray_date():
    events = heard("jazz", [1], days=700, each=5) * 20 + heard("soul", [1], days=5, each=5) * 20
    rows = listener([*events, event("played", track("folk", 1), 20_000)]).over_time(4, 2)
    jazz = rows.filter(artist="jazz 1").sort("time")["weight"]
    assert rows["time"].min().year == 2024
    assert jazz[0] > 0.99 and jazz[-1] < 0.25


def test_no_events_give_empty_tables():
    person = listener([])
    tables = person.top_artists(), person.faded(), person.over_time(), person.tastes()
    assert [table.height for table in (*tables, person.history.outcomes)] == [0] * 5


@pytest.mark.parametrize("without", [(), ("genre",)])
def test_distinct_tastes_are_found_with_or_without_genres(without):
    tastes = listener(
        heard("jazz", range(30)) + heard("metal", range(10)), without=without
    ).tastes()
    styles = [{artist.split()[0] for artist in artists} for artists in tastes["artists"]]
    assert styles == [{"jazz"}, {"metal"}]
    assert tastes["share"].to_list() == pytest.approx([0.75, 0.25], abs=0.02)
    assert tastes["name"][0].startswith("jazz " if without else "jazz: ")


def test_one_taste_is_not_split():
    assert listener(heard("jazz", range(30))).tastes().height == 1


def test_outcomes_are_counted_for_each_model():
    kinds = ["played", "played", "played", "skipped"]
    events = [event(kind, f"t{i}", 9, model="blend") for i, kind in enumerate(kinds)]
    events += [event("skipped", "t0", 8, model="hmm"), event("played", "imported", 8)]
    events += [event("liked", "t1", 7), event("liked", "t1", 6), event("liked", "imported", 6)]
    assert listener(events).history.outcomes.rows() == [("blend", 4, 0.75, 0.25), ("hmm", 1, 0, 0)]


def test_times_without_a_zone_are_utc():
    naive = {**event("played", track("folk", 0)), "time": NOW.replace(tzinfo=None)}
    assert listener([naive]).over_time()["time"].to_list() == [NOW.date()]
