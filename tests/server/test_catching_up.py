"""A listener in memory takes in new events one by one, and ends as if read anew."""

import random
from datetime import UTC, datetime, timedelta

import pytest
from polars.testing import assert_frame_equal

from segue.library.library import Library
from segue.radio.personal.event import Event
from segue.radio.plan import Plan
from tests.server.stock import TRACKS

NOW = datetime.now(UTC)
PLANS = [Plan.of(seed=1), Plan.of(seed=2, start=["t3-3"]), Plan.of(seed=3, unheard_days=30)]


class Life:
    """Ann's doings, drawn at random: mostly lately, and in no order of time."""

    def __init__(self, library, seed):
        self.library, self.rng = library, random.Random(seed)
        library.listeners.ensure("ann")

    def time(self):
        return NOW - timedelta(hours=self.rng.choice([2, 2, 60, 20_000]) * self.rng.random())

    def names(self):
        if self.rng.random() < 0.15:
            return {"artist": f"Stranger {self.rng.randrange(4)}", "title": "Unknown"}
        track = TRACKS[f"t{self.rng.randrange(25)}-{self.rng.randrange(4)}"]
        return {"artist": track["artist"], "title": track["title"]}

    def scrobble(self):
        listens = [
            {
                "listened_at": int(self.time().timestamp()),
                "track_metadata": {"artist_name": names["artist"], "track_name": names["title"]},
            }
            for names in [self.names() for _ in range(self.rng.choice([1, 1, 70]))]
        ]
        self.library.scrobble("ann", listens)

    def record(self):
        kind = self.rng.choice(["played", "skipped", "liked", "banned"])
        time = self.rng.choice([self.time(), None])
        self.library.listeners.record("ann", Event(kind, **self.names(), time=time))

    def hear_the_radio(self):
        stations = self.library.stations
        for slot in stations.next("ann", stations.open("ann", Plan(), "fm"), 3).slots:
            kind, time = self.rng.choice(["played", "skipped"]), self.time()
            stations.report("ann", Event(kind, station_id="fm", pick=slot.pick, time=time))
        stations.report("ann", Event("liked", track_id=slot.track_id, time=self.time()))

    def like_an_artist(self):
        event = Event("liked", "artist", artist=self.names()["artist"], time=self.time())
        self.library.stations.report("ann", event)

    def go_on(self):
        doings = self.scrobble, self.scrobble, self.record, self.hear_the_radio, self.like_an_artist
        self.rng.choice(doings)()


def assert_as_if_read_anew(library):
    fresh = Library(library.path)
    anew = fresh.profile("ann", 100)
    for name, table in library.profile("ann", 100).items():
        assert_frame_equal(table, anew[name], check_row_order=False)
    for plan in PLANS:
        assert library.station(plan, "ann").next(20) == fresh.station(plan, "ann").next(20)


@pytest.mark.parametrize(("seed", "room"), [(0, 10_000), (1, 10_000), (2, 100)])
def test_events_as_they_come_give_what_a_full_reading_gives(library, monkeypatch, seed, room):
    for module in ("storage.listeners.store", "radio.personal.memory"):
        monkeypatch.setattr(f"segue.{module}.MOST_RECENT", room)
    life = Life(library, seed)
    library.listener("ann")
    monkeypatch.setattr(library.listeners, "recent", None)  # Nothing may be read twice.
    for _ in range(4):
        for _ in range(5):
            life.go_on()
            library.listener("ann")
        assert_as_if_read_anew(library)


def test_what_is_taken_back_is_forgotten(library):
    life = Life(library, 3)
    life.scrobble()
    library.bans.add("ann", genre="Rock")
    library.listener("ann")
    library.bans.lift("ann", genre="Rock")
    life.record()
    assert_as_if_read_anew(library)
    library.remove("scrobbles")
    life.record()
    assert_as_if_read_anew(library)


def test_a_live_station_takes_up_a_scrobble(library):
    library.listeners.ensure("ann")
    plan = Plan.of(unheard_days=1, allow={"track": ["t1-1", "t2-2"]})
    library.stations.next("ann", library.stations.open("ann", plan, "fm"))
    heard = {"artist_name": "Band 1", "track_name": "Song 1.1"}
    library.scrobble("ann", [{"listened_at": int(NOW.timestamp()), "track_metadata": heard}])
    assert {slot.track_id for slot in library.stations.next("ann", "fm", 4).slots} == {"t2-2"}
