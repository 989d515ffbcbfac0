import random
from datetime import UTC, datetime

import polars as pl
import pytest

from segue.catalog.describing import Names
from segue.core.errors import NotFoundError, NotReadyError
from segue.formats.read import read_sources
from segue.library.library import Library
from segue.live import directory, log
from segue.live.stations import LiveStations
from segue.radio.personal.event import Event
from segue.radio.plan import Plan
from segue.radio.rules import Rules
from segue.radio.steering import Steering
from segue.server import limits
from tests.server.stock import TRACKS, breaches, playlists

# Keen on a few artists, and with no long rest for a track, so that the limits are what binds.
KEEN = Plan(Steering(near=["t0-0"], adventure=0), Rules(track_gap=0), seed=1)


class Client:
    """One station's client, and the clock that it lives by."""

    def __init__(self, library, plan=KEEN):
        self.library, self.now, self.heard = library, 1.8e9, []
        library.listeners.ensure("ann")
        self.restart()
        self.live.open("ann", plan, "fm")

    def restart(self):
        self.live = LiveStations(Library(self.library.path), lambda: self.now)

    def fetch(self, n=1):
        return self.live.next("ann", "fm", n).slots

    def queue(self):
        return self.live.queue("ann", "fm")

    def states(self):
        return [slot.state for slot in self.live.history("ann", "fm", 100)]

    def report(self, kind, slot, **details):
        event = Event(kind, track_id=slot.track_id, station_id="fm", time=None, **details)
        return self.live.report("ann", event)

    def air(self, slot, seconds=None):
        self.heard.append((slot.track_id, seconds or slot.seconds))
        self.now += seconds or slot.seconds

    def play(self, slot):
        receipt = self.report("played", slot)
        self.air(slot)
        return receipt


def test_the_audit_sees_each_rule_broken():
    others = [f"t{artist}-0" for artist in range(1, 20)]
    spaced = [t for song in range(5) for t in (f"t0-{song * 2}", *others[song * 3 : song * 3 + 3])]
    assert breaches(spaced[:-4]) == []
    assert breaches(spaced) == [(16, "artist limit")]
    assert breaches(["t0-0", *others, "t0-0"]) == [(20, "song repeat")]
    assert (2, "artist spacing") in breaches(["t0-0", "t1-0", "t0-1"])


@pytest.mark.parametrize("pace", [0, 0.6])
def test_a_client_that_only_fetches_hears_no_rule_broken(library, pace):
    client = Client(library)
    for _ in range(250):
        (slot,) = client.fetch()
        client.heard.append((slot.track_id, slot.seconds * (pace or 1)))
        client.now += slot.seconds * pace
    assert breaches(client.heard) == []
    assert library.listeners.events("ann").is_empty()


@pytest.mark.parametrize("seed", range(2))
def test_a_careless_client_hears_no_rule_broken(library, seed):
    """It fetches ahead, skips, cuts tracks short, pauses, and sees the server restart."""
    rng, client = random.Random(seed), Client(library)
    queue = client.fetch(5)
    for _ in range(220):
        slot, chance = queue.pop(0), rng.random()
        client.report("started", slot)
        if chance < 0.25:
            client.air(slot, 5)
            client.report("skipped", slot, seconds=5)
        else:
            client.air(slot, slot.seconds * 0.8)
            client.report("played", slot, seconds=slot.seconds * 0.8)
        client.now += 5 * 3600 * (rng.random() < 0.02)
        if rng.random() < 0.02:
            client.restart()
        queue += client.fetch()
    assert breaches(client.heard) == []


@pytest.mark.parametrize("seed", range(2))
def test_reservations_that_air_late_or_never_break_no_rule(library, seed):
    rng, client, held = random.Random(seed), Client(library), []
    client.play(*client.fetch())
    for turn in range(220):
        (slot,) = client.fetch()
        if rng.random() < 0.08:
            client.now += 2 * 3600
            held += [(turn + rng.randrange(1, 40), slot)] * (rng.random() < 0.7)
            continue
        client.play(slot)
        for due in [entry for entry in held if entry[0] <= turn]:
            held.remove(due)
            client.play(due[1])
    assert breaches(client.heard) == []


def test_a_reservation_expires_and_can_still_be_confirmed(library):
    client = Client(library)
    first, second = client.fetch(2)
    client.now += 3600 + first.seconds + 1
    assert client.queue() == [second]
    assert client.states() == ["expired", "reserved"]
    client.report("played", first)
    assert client.states() == ["played", "reserved"]


def test_confirming_a_track_expires_those_that_it_passed(library):
    client = Client(library)
    *_, third, _ = client.fetch(4)
    client.play(third)
    assert client.states() == ["expired", "expired", "played", "reserved"]


def test_an_event_finds_its_reservation_without_a_station(library):
    client = Client(library)
    (slot,) = client.fetch()
    client.live.report("ann", Event("played", track_id=slot.track_id))
    assert client.states() == ["played"]
    assert library.listeners.events("ann").select("station_id", "model").rows() == [("fm", "blend")]


def test_a_skip_may_follow_the_play_of_the_same_pick(library):
    client = Client(library)
    (slot,) = client.fetch()
    client.report("played", slot)
    client.report("skipped", slot, seconds=9)
    assert [(s.state, s.heard) for s in client.live.history("ann", "fm", 9)] == [("skipped", 9)]


def test_outside_requests_count_even_when_the_catalog_lacks_them(library):
    client = Client(library)
    for number in range(4):
        client.live.request("ann", "fm", artist="Someone feat. Band 0", title=f"New {number}")
    assert "Band 0" not in {slot.artist for slot in client.fetch(40)}


def test_a_track_that_airs_unannounced_recalls_the_queue_that_it_clashes_with(library):
    client = Client(library)
    queue = client.fetch(3)
    other = next(
        t for t in TRACKS if TRACKS[t]["artist"] == queue[1].artist and t != queue[1].track_id
    )
    receipt = client.live.report("ann", Event("played", track_id=other, station_id="fm"))
    assert receipt.withdrawn == [2, 3]
    assert client.queue() == queue[:1]


def test_withdrawn_picks_are_forgotten_and_the_start_is_offered_again(library):
    client = Client(library, Plan(Steering(start=["t5-1", "t7-1"])))
    client.play(client.fetch(3)[0])
    client.live.withdraw("ann", "fm")
    assert [(slot.pick, slot.track_id) for slot in client.fetch()] == [(4, "t7-1")]


def test_a_station_goes_on_after_restarts_and_refits(library, tmp_path):
    client = Client(library, Plan(Steering(start=["t0-0", "t3-0"], adventure=0), seed=1))
    heard = []
    for turn in range(30):
        heard += [slot.track_id for slot in client.fetch(1 + turn % 4)]
        if turn == 15:
            playlists(40, seed=9).reverse().write_csv(tmp_path / "more.csv")
            before = client.live.models.get()
            library.add(read_sources([tmp_path / "more.csv"]))
            client.live.models.refresh()
            assert client.live.models.get() is not before
        else:
            client.restart()
            client.live.open("ann", client.live.summary("ann", "fm").plan, "fm")
    assert heard[:2] == ["t0-0", "t3-0"]
    assert breaches(heard) == []


def test_a_station_outlives_the_tracks_that_it_started_from(library, tmp_path):
    extra = {"playlist": "x", "track_id": ["x", "t0-0"], "artist": ["Zed", "Band 0"]}
    pl.DataFrame(extra | {"title": ["Gone", "Song 0.0"]}).write_csv(tmp_path / "x.csv")
    library.add(read_sources([tmp_path / "x.csv"]))
    client = Client(library, Plan(Steering(start=["x"], artists=["Zed"])))
    client.fetch(2)
    library.remove(str(tmp_path / "x.csv"))
    client.live.models.refresh()
    assert len(client.fetch(5)) == 5


def test_two_processes_can_share_a_station(library):
    clients = Client(library), Client(library)
    slots = [slot for turn in range(80) for slot in clients[turn % 3 == 0].fetch()]
    assert [slot.pick for slot in slots] == list(range(1, 81))
    assert breaches([slot.track_id for slot in slots]) == []


def test_a_ban_from_another_process_clears_the_queue_and_holds(library):
    client = Client(library)
    queue = client.fetch(5)
    library.listeners.record("ann", Event("banned", "artist", artist=queue[2].artist))
    assert client.queue() == queue[:2]
    assert queue[2].artist not in {slot.artist for slot in client.fetch(100)}


def test_the_stored_log_is_bounded(library, monkeypatch):
    monkeypatch.setattr(log, "KEPT", 120)
    client = Client(library)
    for _ in range(3):
        client.fetch(100)
    assert [slot.pick for slot in client.live.history("ann", "fm", 999)] == list(range(181, 301))


def test_stations_are_limited_and_leave_with_their_listener(library, monkeypatch):
    monkeypatch.setattr(directory, "MOST_STATIONS", 1)
    client = Client(library)
    client.fetch(2)
    with pytest.raises(NotReadyError, match="delete one"):
        client.live.open("ann", Plan())
    exported = library.listeners.export("ann")
    assert (len(exported["stations"]), len(exported["slots"])) == (1, 2)
    library.listeners.remove("ann")
    assert library.database.query("SELECT count(*) FROM slots") == [(0,)]
    with pytest.raises(NotFoundError):
        client.fetch()


def test_a_waiting_request_keeps_its_artist_off_the_air(library):
    client = Client(library)
    request = client.live.request("ann", "fm", artist="Band 3 feat. Band 0", title="Duet")
    for _ in range(12):
        (slot,) = client.fetch()
        assert slot.artist not in ("Band 0", "Band 3")
        client.play(slot)
    client.live.report("ann", Event("played", station_id="fm", pick=request.pick, time=None))
    assert {"Band 0", "Band 3"} & {slot.artist for slot in client.fetch(40)}


def test_a_request_can_go_next_and_says_what_it_breaks(library):
    client = Client(library)
    first, second, third = client.fetch(3)
    client.play(first)
    names = Names(artist=third.artist, title=f"{third.title} (Live)")
    last = client.live.admit("ann", "fm", names, None, next=False)
    assert last.notice == "This song was already queued, as pick 3."
    assert "song repeat" in last.slot.relaxed and last.withdrawn == []
    client.live.withdraw("ann", "fm", [last.slot.pick])
    urgent = client.live.admit("ann", "fm", Names(third.track_id), None, next=True)
    assert (urgent.slot.relaxed, urgent.withdrawn) == ("", [3])
    assert [slot.pick for slot in client.queue()] == [urgent.slot.pick, second.pick]


def test_a_broadcast_teaches_no_profile_and_counts_a_retry_once(library):
    client = Client(library, Plan(broadcast=True, seed=1))
    for turn in range(30):
        (slot,) = client.fetch()
        assert "your artists" not in slot.reason
        assert client.report("played", slot, id=f"{turn}").new
    assert not client.live.report(
        "ann", Event("played", track_id="t0-0", station_id="fm", id="3")
    ).new
    assert client.states() == ["played"] * 30
    assert library.listeners.events("ann").is_empty()


def test_the_log_keeps_the_time_that_was_sent(library):
    client = Client(library)
    (slot,) = client.fetch()
    began = datetime.fromtimestamp(client.now - 90, UTC)
    client.live.report("ann", Event("started", station_id="fm", pick=slot.pick, time=began))
    assert client.live.history("ann", "fm")[0].confirmed == client.now - 90


def test_the_queue_loses_a_track_that_is_filtered_out_or_removed(library, tmp_path):
    extra = {"playlist": "x", "track_id": ["x", "t0-0"], "artist": ["Zed", "Band 0"]}
    pl.DataFrame(extra | {"title": ["Gone", "Song 0.0"]}).write_csv(tmp_path / "x.csv")
    library.add(read_sources([tmp_path / "x.csv"]))
    client = Client(library, Plan(Steering(start=["t5-1", "x", "t7-1"])))
    queue = client.fetch(3)
    client.live.steer("ann", "fm", exclude={"artist": ["Band 7"]})
    assert client.queue() == queue[:2]
    library.remove(str(tmp_path / "x.csv"))
    assert client.queue() == queue[:1]


def test_a_new_start_replaces_the_old_one(library):
    client = Client(library, Plan(Steering(start=["t0-0"]), seed=1))
    client.fetch(12)
    client.live.steer("ann", "fm", artists=["Band 1"])
    slots = client.fetch(12)
    assert slots[0].artist == "Band 1"
    assert [TRACKS[slot.track_id]["genre"] for slot in slots].count("Jazz") >= 11


def test_a_banned_start_is_told_of_once(library):
    client = Client(library, Plan(Steering(start=["t0-0"])))
    library.listeners.record("ann", Event("banned", "artist", artist="Band 0"))
    assert client.live.next("ann", "fm").notice.startswith("Band 0 - Song 0.0 is banned")
    assert client.live.next("ann", "fm").notice is None


def test_a_live_station_keeps_its_dayparts_and_shifts_its_hours(library):
    dayparts = [{"hours": "9-11", "allow": {"genre": ["Jazz"]}}]
    client, aired = Client(library, Plan.of(dayparts=dayparts, broadcast=True, seed=1)), []
    for turn in range(460):
        (slot,) = client.fetch()
        client.report("started", slot)
        aired.append((int(client.now // 3600), slot.track_id))
        client.air(slot)
        if turn % 150 == 0:
            client.restart()
    assert {TRACKS[track]["genre"] for hour, track in aired if 9 <= hour % 24 < 11} == {"Jazz"}
    assert not {(hour + 24, track) for hour, track in aired} & set(aired)
    assert breaches(client.heard) == []


def test_minutes_cannot_get_round_the_limit_on_tracks(ann, monkeypatch):
    monkeypatch.setattr(limits, "PLAYLIST_TRACKS", 50)
    assert len(ann.post("/generate", json={"minutes": 120}).json()["tracks"]) < 50
    for recipe in ({}, {"to": "t1-1"}):
        refused = ann.post("/generate", json={"minutes": 600} | recipe)
        assert refused.is_client_error and "more than 50 tracks" in refused.text
