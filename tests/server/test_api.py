import json

import pytest

from segue.formats.read import read_upload
from tests.server.stock import TRACKS, breaches


def station(client, **settings):
    reply = client.post("/stations", json=settings)
    assert reply.status_code == 200, reply.text
    return f"/stations/{reply.json()['id']}"


def fetch(client, path, n=1):
    reply = client.post(f"{path}/next", params={"n": n})
    assert reply.status_code == 200, reply.text
    return reply.json()["tracks"]


def send(client, id, kind, **details):
    reply = client.post("/events", json={"id": id, "kind": kind, **details})
    assert reply.status_code == 200, reply.text
    return reply.json()


def ids(tracks):
    return [track["track_id"] for track in tracks]


def test_a_new_listener_gets_a_station_that_keeps_the_rules(ann):
    path = station(ann)
    tracks = fetch(ann, path, 100) + fetch(ann, path)
    assert len(tracks) == 101
    assert breaches(ids(tracks)) == []
    first = tracks[0]
    assert first.items() >= TRACKS[first["track_id"]].items()
    assert (first["pick"], first["relaxed"], first["audio"]) == (1, [], None)
    assert first["reason"]


def test_stations_start_from_a_track_an_artist_or_a_genre(ann):
    assert ids(fetch(ann, station(ann, start=["t4-2"]))) == ["t4-2"]
    assert fetch(ann, station(ann, artists=["band 17"]))[0]["artist"] == "Band 17"
    jazz = fetch(ann, station(ann, allow={"genre": ["jazz"]}), 30)
    assert {track["genre"] for track in jazz} == {"Jazz"}


def test_steering_changes_only_what_is_given_and_keeps_the_history(ann):
    created = ann.put("/stations/fm", json={"start": ["t0-0"], "rules": {"artist_gap": 5}})
    fetch(ann, "/stations/fm", 4)
    changes = {"start": ["t8-1"], "adventure": 0.9, "rules": {"album_run": 1}}
    settings = ann.patch("/stations/fm", json=changes).json()["settings"]
    before = created.json()["settings"]
    assert settings == before | changes | {"rules": before["rules"] | {"album_run": 1}}
    assert ann.delete("/stations/fm/queue", params={"after": 1}).status_code == 204
    fetch(ann, "/stations/fm")
    assert ids(ann.get("/stations/fm/queue").json()["tracks"]) == ["t0-0", "t8-1"]
    assert [each["id"] for each in ann.get("/stations").json()["stations"]] == ["fm"]
    assert ann.delete("/stations/fm").status_code == 204
    assert ann.post("/stations/fm/next").status_code == 404


def test_a_repeated_event_counts_once_and_events_come_newest_first(ann):
    assert send(ann, "a", "played", track_id="t1-1")["new"]
    assert send(ann, "b", "liked", track_id="t2-1")["new"]
    assert not send(ann, "a", "skipped", track_id="t3-1")["new"]
    events = ann.get("/events").json()["events"]
    assert [(e["id"], e["kind"], e["artist"]) for e in events] == [
        ("b", "liked", "Band 2"),
        ("a", "played", "Band 1"),
    ]
    assert len(ann.get("/events", params={"limit": 1}).json()["events"]) == 1


def test_the_log_shows_what_became_of_each_pick(ann):
    ann.put("/stations/fm")
    fetch(ann, "/stations/fm", 4)
    ann.post("/stations/fm/requests", json={"artist": "Caller", "title": "Wish", "seconds": 99})
    send(ann, "a", "skipped", station_id="fm", pick=2, seconds=7)
    send(ann, "b", "started", station_id="fm", pick=3)
    log = ann.get("/stations/fm/log").json()["tracks"]
    assert [e["state"] for e in log] == ["expired", "skipped", "started", "reserved", "reserved"]
    assert (log[1]["seconds"], log[4]["seconds"], log[4]["requested"]) == (7, 99, True)
    assert [event["id"] for event in ann.get("/events").json()["events"]] == ["a"]


def test_a_ban_clears_the_queue_and_holds_everywhere_until_lifted(ann):
    ann.put("/stations/fm", json={"start": ["t3-0", "t0-0"]})
    fetch(ann, "/stations/fm", 3)
    receipt = send(ann, "x", "banned", track_id="t0-0", subject="artist", station_id="fm")
    assert receipt["withdrawn"] == [2, 3]

    def artists_offered():
        made = ann.post("/generate", json={"near": ["t3-0"], "n": 100, "seed": 1}).json()["tracks"]
        similar = ann.get("/similar", params={"track_id": "t3-0"}).json()
        return [
            {track["artist"] for track in tracks}
            for tracks in (fetch(ann, "/stations/fm", 100), made, similar["tracks"])
        ] + [{artist["name"] for artist in similar["artists"]}]

    assert all("Band 0" not in artists for artists in artists_offered())
    assert [ban["artist"] for ban in ann.get("/bans").json()["events"]] == ["Band 0"]
    assert ann.delete("/bans", params={"id": "x"}).status_code == 204
    assert all("Band 0" in artists for artists in artists_offered())


def test_a_shortfall_is_explained(ann):
    path = station(ann, allow={"genre": ["Folk"]})
    send(ann, "x", "banned", subject="genre", name="Folk")
    reply = ann.post(f"{path}/next").json()
    assert reply["tracks"] == []
    assert "bans" in reply["shortfall"]


def test_picking_first_artists_makes_a_profile_that_the_radio_follows(ann):
    assert not ann.get("/me").json()["has_history"]
    for name in ("Band 1", "Band 4"):
        send(ann, name, "liked", subject="artist", name=name)
    assert ann.get("/me").json()["has_history"]
    profile = ann.get("/profile").json()
    assert {row["artist"] for row in profile["top_artists"]} == {"Band 1", "Band 4"}
    points = ann.get("/profile/timeline").json()["points"]
    assert sum(point["weight"] for point in points) == pytest.approx(1)
    for settings in ({}, {"taste": profile["tastes"][0]["taste"]}):
        genres = [track["genre"] for track in fetch(ann, station(ann, seed=1, **settings), 20)]
        assert genres.count("Jazz") > 12


def test_search_finds_partly_typed_names_and_offers_the_most_played(ann):
    assert ids(ann.get("/search", params={"q": "song 41.7"}).json()["tracks"])[0] == "t41-7"
    assert ann.get("/search", params={"q": "ja"}).json()["genres"] == ["Jazz"]
    popular = ann.get("/search", params={"limit": 3}).json()
    assert set(popular["artists"]) == {"Band 0", "Band 1", "Band 2"}
    assert ann.get("/track", params={"track_id": "t2-3"}).json()["title"] == "Song 2.3"


def test_neighbours_come_at_three_levels(ann):
    near = ann.get("/similar", params={"track_id": "t1-0", "n": 2}).json()
    assert (near["artist"], near["genre"], len(near["tracks"])) == ("Band 1", "Jazz", 2)
    assert {genre["name"] for genre in near["genres"]} == {"Rock", "Folk"}
    by_name = ann.get("/similar", params={"artist": "band 1", "n": 2}).json()
    assert by_name["artists"] == near["artists"]


def test_a_path_ends_where_it_was_asked_to(ann):
    path = ids(ann.get("/path", params={"from": "t0-0", "to": "t1-0", "n": 8}).json()["tracks"])
    assert (path[0], path[-1], len(path)) == ("t0-0", "t1-0", 8)
    live = station(ann, start=["t0-0"])
    fetch(ann, live)
    reserved = ann.post(f"{live}/path", json={"to": "t1-0", "n": 6}).json()["tracks"]
    assert (reserved[0]["pick"], reserved[-1]["track_id"], len(reserved)) == (2, "t1-0", 6)


@pytest.mark.parametrize("format", ["m3u", "xspf", "jspf", "csv", "json"])
def test_a_saved_playlist_downloads_as_a_file_that_reads_back(ann, format):
    name = 'Été "mix"\r\n<b>/..'
    saved = ann.post("/playlists", json={"name": name, "track_ids": ["t1-1", "t0-3"]}).json()
    assert [(p["name"], p["length"]) for p in ann.get("/playlists").json()["playlists"]] == [
        (name, 2)
    ]
    reply = ann.get(f"/playlists/{saved['id']}/file", params={"format": format})
    assert "%22mix%22%0D%0A" in reply.headers["content-disposition"]
    (reading,) = read_upload(f"a.{format}", reply.content)
    assert reading.plays["title"].to_list() == ["Song 1.1", "Song 0.3"]
    assert ann.delete(f"/playlists/{saved['id']}").status_code == 204
    assert ann.get(f"/playlists/{saved['id']}").status_code == 404


def test_bad_requests_get_one_line_that_names_the_cause(ann):
    ann.put("/stations/fm")
    fetch(ann, "/stations/fm")
    played = {"id": "a", "kind": "played"}
    for path, body, status, cause in [
        ("/stations", {"start": ["nope"]}, 404, "nope"),
        ("/stations", {"artists": ["Nobody At All"]}, 404, "Nobody At All"),
        ("/stations", {"alow": {}}, 422, "alow"),
        ("/stations", {"allow": {"mood": ["x"]}}, 422, "mood"),
        ("/stations", {"adventure": float("nan")}, 422, "adventure"),
        ("/stations", {"name": "\ud800"}, 422, "name"),
        ("/stations", {"taste": 4}, 404, "taste"),
        ("/stations/fm/next?n=101", None, 422, "100"),
        ("/stations/fm/requests", {}, 422, "track_id"),
        ("/generate", {"n": 5, "minutes": 5}, 422, "not both"),
        ("/events", played | {"track_id": "nope"}, 404, "nope"),
        ("/events", played, 422, "track_id"),
        ("/events", played | {"station_id": "fm", "pick": 9}, 404, "pick 9"),
        ("/events", played | {"station_id": "fm", "pick": 1, "track_id": "x"}, 422, "pick 1"),
        ("/events", played | {"subject": "genre", "name": "Rock"}, 422, "only a track"),
        ("/events", {"id": "a", "kind": "loved", "track_id": "t0-0"}, 422, "kind"),
    ]:
        headers = {"Content-Type": "application/json"}
        reply = ann.post(path, content=json.dumps(body), headers=headers)
        assert (reply.status_code, cause in reply.json()["detail"]) == (status, True), reply.text
    assert "Content-Type" in ann.post("/stations", content='{"start": []}').json()["detail"]
    assert ann.get("/events").json()["events"] == []
