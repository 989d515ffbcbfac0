import json
import time

import pytest

from segue.radio.personal.event import Event
from tests.connectors.standins.jellyfin import Jellyfin


@pytest.fixture
def client(navidrome, sync, segue_cli, api, tmp_path):
    """Ivy leads to Juno, which the server has, and to strangers, which it has not."""
    rows = [
        f"{i},{artist},{title}"
        for i in range(24)
        for artist, title in (
            ("Ivy", "Song 0 of Ivy"),
            ("Juno", f"Song {i % 2} of Juno") if i % 3 else (f"Stranger {i}", "Hit"),
        )
    ]
    (tmp_path / "lists.csv").write_text("playlist,artist,title\n" + "\n".join(rows))
    segue_cli("import", tmp_path / "lists.csv")
    sync("subsonic", "--listener", "ada")
    return api()


def mix(client, id, n):
    reply = client.get(
        "/api/similar_tracks", params={"item_id": id, "n": n, "radius_similarity": True}
    )
    assert reply.status_code == 200, reply.text
    return reply.json()


def test_an_instant_mix(client, navidrome, library):
    library.listeners.record("ada", Event("banned", "artist", artist="Gale"))
    tracks = mix(client, "Ivy-0", 20)
    songs = {song["id"]: song for song in navidrome.songs if song["artist"] != "Gale"}
    ids = [track["item_id"] for track in tracks]
    assert len(set(ids)) == 20 and set(ids) <= set(songs) - {"Ivy-0"}
    assert all(t["author"] == songs[t["item_id"]]["artist"] and t["album"] == "" for t in tracks)
    assert [t["distance"] for t in tracks] == sorted({t["distance"] for t in tracks})
    assert len(mix(client, "Ivy-0", 10**6)) <= 53
    assert client.get("/api/similar_tracks?item_id=unknown").status_code == 404
    assert (
        client.get("/api/similar_tracks?item_id=Ivy-0", headers={"Authorization": ""}).status_code
        == 401
    )


def test_the_mix_follows_the_playlists(client):
    firsts = [mix(client, "Ivy-0", 1)[0]["author"] for _ in range(30)]
    assert firsts.count("Juno") > 10


def test_asking_again_from_each_track_makes_no_loop(client):
    played = ["Ivy-0"]
    for _ in range(25):
        played.append(mix(client, played[-1], 1)[0]["item_id"])
    assert len(set(played)) == len(played)


def test_a_path_has_the_ends_that_were_asked_for(client):
    ends = {"start_song_id": "Ivy-0", "end_song_id": "Cosmo-3", "count": 8, "max_steps": 8}
    ids = [track["item_id"] for track in client.get("/api/find_path", params=ends).json()["path"]]
    assert (ids[0], ids[-1], len(set(ids))) == ("Ivy-0", "Cosmo-3", 8)


def test_a_queue_that_is_topped_up_from_its_end_has_no_track_twice(client):
    queue = ["Ivy-0"]
    for _ in range(4):
        queue += [track["item_id"] for track in mix(client, queue[-1], 7)]
    assert len(set(queue)) == 29


@pytest.mark.parametrize(
    "named", [{"artist": "ar-Ivy"}, {"artist": "ivy"}, {"artist_id": "ar-Ivy"}]
)
def test_similar_artists(client, named):
    query = named | {"n": 3, "include_component_matches": False}
    found = client.get("/api/similar_artists", params=query).json()
    assert len(found) == 3
    assert (found[0]["artist"], found[0]["artist_id"]) == ("Juno", "ar-Juno")
    assert client.get("/api/similar_artists?artist=ar-Nobody").status_code == 404


def test_an_artist_radio_moves_on_and_keeps_bans(client, library):
    library.listeners.record("ada", Event("banned", "artist", artist="Gale"))
    ids = []
    for _ in range(3):
        found = client.get("/api/similar_artists?artist=ar-Ivy&n=3").json()
        assert len(found) == 3 and "Gale" not in [one["artist"] for one in found]
        for one in found:
            (match,) = one["component_matches"]
            own, theirs = (match[f"artist{i}_representative_songs"] for i in (1, 2))
            assert {song["author"] for song in theirs} == {one["artist"]}
            assert {song["author"] for song in own} <= {"Ivy"}
            ids += [song["item_id"] for song in own + theirs]
    assert len(set(ids)) == len(ids) >= 12


def test_an_artist_radio_without_its_own_artist_has_no_more_than_were_asked_for(client, library):
    library.listeners.record("ada", Event("banned", "artist", artist="Ivy"))
    for n in (1, 2, 3):
        assert len(client.get(f"/api/similar_artists?artist=ar-Ivy&n={n}").json()) == n


def test_the_other_calls_of_the_jellyfin_plugin(client):
    assert client.get("http://localhost//api/active_tasks").json() == {}
    stranger = {"Authorization": ""}
    assert client.get("http://localhost//api/active_tasks", headers=stranger).status_code == 401
    named = {"title": "song 0 of ivy", "artist": "Ivy"}
    assert len(client.get("/api/similar_tracks", params=named | {"n": 4}).json()) == 4
    assert client.get("/api/search_tracks", params=named).json()[0]["item_id"] == "Ivy-0"
    assert client.get("/api/search_tracks?search_query=Stranger").json() == []
    assert client.get("/api/max_distance?item_id=Ivy-0").json()["max_distance"] == 1


def test_jellyfin_gets_its_own_ids_from_the_seeds_library(
    client, navidrome, sync, api, library, monkeypatch
):
    monkeypatch.setenv("SEGUE_JELLYFIN_API_KEY", "key")
    with Jellyfin(navidrome.songs[:50]) as jellyfin:
        assert sync("jellyfin", "--url", jellyfin.address) == {"tracks": 50}
    assert set(library.catalog().tracks["duration"].drop_nulls()) == {200}
    ids = {track["item_id"] for track in mix(api(), "00000000-0000-0000-0000-000000000008", 10)}
    assert len(ids) == 10 and ids < {item["Id"] for item in jellyfin.items[:30]}
    found = api().get("/api/similar_artists", params={"artist_id": b"Ivy".hex()}).json()
    assert found and all(one["artist_id"] == one["artist"].encode().hex() for one in found)


def listen(title, time=1_700_000_000):
    return {"listened_at": time, "track_metadata": {"artist_name": "Ivy", "track_name": title}}


def test_a_scrobbler_feeds_its_listeners_history(api, library):
    client, token = api(), library.listeners.add("bo")
    client.headers["Authorization"] = f"Token {token}"
    valid = {"code": 200, "message": "Token valid.", "valid": True, "user_name": "bo"}
    assert client.get("/1/validate-token").json() == valid
    for kind, payload in (
        ("playing_now", [listen("Playing", None)]),
        ("single", [listen("One")]),
        ("import", [listen("One"), listen("Two", 1_700_000_300)]),
    ):
        reply = client.post("/1/submit-listens", json={"listen_type": kind, "payload": payload})
        assert (reply.status_code, reply.json()) == (200, {"status": "ok"})
    assert library.listeners.events("bo")["title"].to_list() == ["One", "Two"]
    assert library.listeners.events("ada").is_empty() and not len(library.catalog())

    client.headers["Authorization"] = "Token wrong"
    assert client.get("/1/validate-token").json()["valid"] is False
    assert client.get("/1/validate-token", params={"token": token}).json() == valid
    reply = client.post(
        "/1/submit-listens", json={"listen_type": "single", "payload": [listen("x")]}
    )
    assert (reply.status_code, reply.json()["code"]) == (401, 401)


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Content-Type": "application/x-www-form-urlencoded"},
        {"Origin": "chrome-extension://abc", "Sec-Fetch-Site": "cross-site"},
        {"Origin": "moz-extension://abc"},
    ],
)
def test_a_listen_is_taken_as_real_scrobblers_send_it(api, library, headers):
    body = {"listen_type": "single", "payload": [listen("One", int(time.time()) + 3600)]}
    assert api().post("/1/submit-listens", content=json.dumps(body), headers=headers).is_success
    assert library.listeners.events("ada")["title"].to_list() == ["One"]


def test_another_site_cannot_scrobble_with_the_cookie(api, library):
    client = api()
    client.post("/api/v1/session")
    del client.headers["Authorization"]
    body = {"listen_type": "single", "payload": [listen("One")]}
    for more in ({}, {"Authorization": "Basic YTpi"}, {"Authorization": "Token wrong"}):
        headers = {"Origin": "https://other.example", **more}
        assert client.post("/1/submit-listens", json=body, headers=headers).status_code in (
            401,
            403,
        )
    assert library.listeners.events("ada").is_empty()
    assert client.post("/1/submit-listens", json=body).is_success


@pytest.mark.parametrize(
    "payload",
    [
        [],
        [listen(" ")],
        [listen("x", None)],
        [listen("x", 10**12)],
        [listen("x"), listen("y", int(time.time()) + 30 * 86_400)],
        [listen("x")] * 1001,
    ],
)
def test_a_bad_submission_is_refused_whole(api, library, payload):
    reply = api().post("/1/submit-listens", json={"listen_type": "import", "payload": payload})
    assert (reply.status_code, reply.json()["code"]) == (400, 400)
    assert library.listeners.events("ada").is_empty()
