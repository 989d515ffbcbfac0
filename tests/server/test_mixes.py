"""Mixes over HTTP, and their renewal by the server."""

from dataclasses import replace

from segue.storage.mixes import StoredMixes
from tests.server.stock import TRACKS, wait_until


def ids(mix):
    return {track["track_id"] for track in mix["tracks"]}


def test_a_mix_is_made_renewed_and_removed_by_its_listener_alone(sign_in, ann):
    (made,) = ann.post("/mixes", json={"name": "Jazz", "genre": ["Jazz"], "n": 12}).json()["mixes"]
    url = f"/mixes/{made['id']}"
    first, second = ann.get(url).json(), ann.post(f"{url}/refresh").json()
    assert len(ids(first) | ids(second)) == 24
    assert {TRACKS[id]["genre"] for id in ids(second)} == {"Jazz"}
    assert second["settings"]["allow"] == {"genre": ["Jazz"]}

    for other in (sign_in("bob"), sign_in("owner")):
        assert other.get("/mixes").json()["mixes"] == []
        replies = other.get(url), other.post(f"{url}/refresh"), other.delete(url)
        assert {reply.status_code for reply in replies} == {404}
    assert ann.delete(url).status_code == 204
    assert ann.get("/mixes").json() == {"mixes": [], "places": ["player"]}


def test_only_the_owner_may_name_a_file(sign_in, ann, tmp_path):
    body = {"name": "Evening", "file": str(tmp_path / "evening.m3u8")}
    assert ann.post("/mixes", json=body).status_code == 403
    assert not (tmp_path / "evening.m3u8").exists()
    assert sign_in("owner").post("/mixes", json=body).status_code == 200
    assert (tmp_path / "evening.m3u8").read_text().count("#EXTINF") == 30


def test_the_server_renews_a_mix_when_it_is_due(library, sign_in, tmp_path):
    later = library.mixes.add("Later")
    due = library.mixes.add("Due", file=tmp_path / "due.m3u")
    before = (tmp_path / "due.m3u").read_text()
    StoredMixes(library.database).update(replace(due, due=0))
    wait_until(lambda: library.mixes.named("Due").edition == 2)
    assert (tmp_path / "due.m3u").read_text() != before
    assert library.mixes.named("Later") == later


def test_wishes_over_http(sign_in, ann):
    ban = {"id": "1", "kind": "banned", "subject": "filter", "name": "album=*.1"}
    assert ann.post("/events", json=ban | {"name": "nonsense"}).status_code == 422
    assert ann.post("/events", json=ban).status_code == 200
    assert ann.get("/bans").json()["events"][0]["title"] == "album=*.1"
    first = ann.post("/generate", json={}).json()
    assert all(TRACKS[id]["album"].endswith(".0") for id in ids(first))
    assert not ids(ann.post("/generate", json={"after": sorted(ids(first))}).json()) & ids(first)

    together = ids(sign_in("owner").post("/generate", json={"guests": ["ann"]}).json())
    assert all(TRACKS[id]["album"].endswith(".0") for id in together)
    for path in ("/generate", "/stations", "/mixes", "/wishlist"):
        assert ann.post(path, json={"name": "Us", "guests": ["owner"]}).status_code == 403
