"""What the server makes of a player's actions, with no browser."""

from itertools import count

import pytest

from segue.formats.read import read_sources
from segue.library.library import Library
from segue.live.player.wording import worded
from segue.live.records import Slot
from tests.server.player.music import OWNED, SECONDS, write_music


class Tab:
    def __init__(self, client, name="one"):
        self.client, self._name, self._numbers = client, name, count(1)

    def do(self, kind=None, **details):
        self.sent = [{"tab": self._name, "number": next(self._numbers), "kind": kind, **details}]
        return self.send(self.sent if kind else [])

    def send(self, actions):
        reply = self.client.post("/player", json={"actions": actions})
        assert reply.is_success, reply.text
        return reply.json()

    def find(self, name):
        return self.client.get("/search", params={"q": name}).json()["tracks"][0]["track_id"]

    def tune(self, **steering):
        return self.do("tune", name="Test radio", steering=steering, now=True)

    def hear(self, track, *heard):
        progress = {"position": heard[-1][1], "duration": SECONDS, "heard": heard}
        return self.do("progress", **named(track), **progress)

    def leave(self, track, how, next=None):
        return self.do("leave", **named(track), how=how, next=next and named(next))

    def ban(self, track, subject):
        return self.do("ban", **named(track), subject=subject, name=track.get(subject, "it"))

    def events(self):
        events = self.client.get("/events").json()["events"][::-1]
        return [(event["kind"], event["title"], event["seconds"]) for event in events]


def named(track):
    return {"pick": track["pick"], "track_id": track["track_id"]}


@pytest.fixture
def tab(api_of, library):
    return Tab(api_of(library))


@pytest.fixture
def player(tab):
    return tab.tune(start=[tab.find("miles davis so what")])


def test_the_event_follows_from_what_was_heard(tab, player):
    cases = [
        ("ended", [[0, 30]], ("played", 30)),
        ("ended", [[0, 2], [29, 30]], ("skipped", 3)),
        ("skipped", [[0, 12], [5, 20]], ("skipped", 20)),
        ("skipped", [[0, 29]], ("played", 29)),
        ("dropped", [[0, 20]], ("played", 20)),
        ("dropped", [[0, 5]], None),
        ("skipped", [], None),
    ]
    expected = []
    for how, heard, event in cases:
        track = player["current"]
        if heard:
            tab.hear(track, *heard)
        player = tab.leave(track, how, player["queue"][0])
        expected += [(event[0], track["title"], event[1])] if event else []
        assert tab.events() == expected


def test_an_action_that_is_repeated_or_late_never_hits_the_next_track(tab, player):
    track, following = player["current"], player["queue"][0]
    tab.hear(track, [0, 30])
    tab.leave(track, "ended", following)
    tab.send(tab.sent)
    player = Tab(tab.client, "two").leave(track, "skipped", player["queue"][1])
    assert player["current"]["pick"] == following["pick"]
    assert tab.events() == [("played", "So What", 30)]


def test_a_late_report_puts_the_event_right(tab, player):
    tab.hear(player["current"], [0, 4])
    Tab(tab.client, "two").leave(player["current"], "skipped")
    tab.hear(player["current"], [0, 6])
    assert tab.events() == [("skipped", "So What", 6)]


def test_a_pick_that_was_withdrawn_as_it_began_still_counts(tab, player):
    following = player["queue"][0]
    assert following not in tab.do("adjust", adventure=0.9)["queue"]
    player = tab.leave(player["current"], "ended", following)
    assert named(player["current"]) == named(following)
    assert following["track_id"] not in [track["track_id"] for track in player["queue"]]


def test_a_restart_keeps_the_track_its_position_and_its_like(tab, player, api_of, library):
    tab.hear(player["current"], [0, 12])
    for _ in range(2):
        before = tab.do("like", **named(player["current"]), liked=True)
    after = Tab(api_of(Library(library.path))).do()
    assert after["position"] == 12 and after["current"]["liked"]
    assert after["queue"] == before["queue"] and tab.events() == [("liked", "So What", None)]


def test_a_path_survives_a_like_the_slider_and_a_ban(tab, player):
    end = tab.find("otis redding dock of the bay")
    path = tab.do("travel", track_id=end)["queue"]
    tab.do("like", **named(player["current"]), liked=True)
    assert tab.do("adjust", adventure=1)["queue"] == path and path[-1]["track_id"] == end
    player, passed = tab.ban(path[3], "artist"), []
    while player["station"]["destination"]:
        player = tab.leave(player["current"], "skipped", player["queue"][0])
        passed.append(player["current"])
    assert len(passed) == 10 and passed[-1]["track_id"] == end
    assert path[3]["artist"] not in [track["artist"] for track in passed]


def test_a_ban_that_empties_the_station_moves_on_and_says_so(tab):
    player = tab.ban(tab.tune(allow={"genre": ["jazz"]})["current"], "genre")
    assert player["notice"] == "Test radio has nothing left to play."
    assert "jazz" not in [track["genre"] for track in [player["current"], *player["queue"]]]
    assert tab.client.get("/player/history").json()["tracks"][0]["genre"] != "jazz"
    for genre in ("jazz", "metal"):
        refused = tab.tune(allow={"genre": [genre]})
        assert "has nothing to play" in refused["notice"]
        assert (refused["current"], refused["queue"]) == (player["current"], player["queue"])


def test_a_ban_from_elsewhere_takes_the_track_off(tab, player, library):
    library.bans.add("ann", artist="Miles Davis")
    assert tab.do()["current"]["artist"] != "Miles Davis"
    player = tab.tune(artists=["Miles Davis"])
    assert player["station"]["name"] == "Music like Miles Davis" and "banned" in player["notice"]


def test_the_walk_offers_only_what_can_play(tab, player):
    query = {"track_id": player["current"]["track_id"], "n": 100}
    walk = tab.client.get("/player/walk", params=query).json()
    assert {genre["name"] for genre in walk["genres"]} == set(OWNED) - {"jazz"}
    assert {track["audio"] for track in walk["tracks"]} == {"file"}


def test_a_running_radio_turns_to_music_that_is_imported(api_of, tmp_path):
    library = Library(tmp_path / "fresh")
    library.import_demo()
    tab = Tab(api_of(library))
    assert tab.tune(artists=["Toto"])["current"]["audio"] is None
    (tmp_path / "music").mkdir()
    write_music(tmp_path / "music")
    library.add(read_sources([tmp_path / "music"]))
    library.keep_up()
    player = tab.do()
    assert {track["audio"] for track in [player["current"], *player["queue"]]} == {"file"}


def test_a_tab_cannot_act_for_the_listener_who_signed_in_after_it(tab):
    playlist = {"name": "Mine", "track_ids": [tab.find("so what")]}
    reply = tab.client.post("/playlists", json=playlist, headers={"Segue-Listener": "bo"})
    assert reply.status_code == 412 and tab.client.get("/playlists").json() == {"playlists": []}


@pytest.mark.parametrize(
    ("reason", "words"),
    [
        ("shares 1,204 playlists with A - B (relaxed: artist limit)", "Goes with A – B"),
        ("new to you; its artist follows A in 1 playlist", "New to you; goes well after A"),
        ("new to you; follows Lost - Track in 2 playlists", "New to you"),
        ("on the same album as Lost - Track", ""),
    ],
)
def test_reasons_are_for_listeners_and_name_no_unplayed_track(reason, words):
    lost = Slot(**dict.fromkeys(Slot._fields) | {"artist": "Lost", "title": "Track"})
    assert worded(reason, [lost]) == words


def test_a_player_that_has_played_nothing_has_an_empty_history(ann):
    assert ann.get("/player/history").json()["tracks"] == []
