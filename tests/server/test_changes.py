"""The library changes under a running server: by upload, and by the command line."""

import gzip
import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from segue.library.library import Library
from segue.live.stations import LiveStations
from segue.radio.plan import Plan
from segue.radio.steering import Steering
from tests.server.stock import TRACKS, playlists, wait_until

HISTORY = json.dumps(
    [
        {"endTime": f"2024-05-01 10:{n}0", "artistName": "Band 7", "trackName": f"Song 7.{n}"}
        | {"msPlayed": 180_000}
        for n in range(3)
    ]
)
NEWCOMER = "playlist,artist,title\np,Newcomer,First\np,Band 0,Song 0.0\n"


def finished(client, reply):
    assert reply.status_code == 202, reply.text
    path = f"/jobs/{reply.json()['id']}"
    wait_until(lambda: client.get(path).json()["state"] in ("done", "failed"))
    return client.get(path).json()


def upload(client, name, text):
    return finished(client, client.post("/imports", params={"name": name}, content=text))


def test_an_empty_library_is_served_and_plays_once_the_owner_uploads(start_app, library_path):
    owner = start_app(Library(library_path))("owner")
    state = {"tracks": 0, "playable": False, "owned": False, "busy": False}
    assert owner.get("/me").json()["library"] == state
    assert owner.get("/search", params={"q": "a"}).json()["tracks"] == []
    refused = owner.post("/stations")
    assert (refused.status_code, "no playlists" in refused.json()["detail"]) == (409, True)

    job = upload(owner, "lists.csv", playlists(20).write_csv())
    assert (job["state"], "21 playlists" in job["notes"][0]) == ("done", True)
    assert owner.get("/me").json()["library"] == state | {"tracks": 720, "playable": True}
    owner.put("/stations/fm")
    assert len(owner.post("/stations/fm/next?n=5").json()["tracks"]) == 5


def test_a_listener_may_upload_a_history_but_not_playlists(ann, library):
    stamp = library.stamp()
    assert upload(ann, "StreamingHistory0.json", HISTORY)["state"] == "done"
    assert ann.get("/profile").json()["top_artists"] == [{"artist": "Band 7", "weight": 1}]
    assert "only the owner" in upload(ann, "lists.csv", NEWCOMER)["error"]
    assert "noise.bin" in upload(ann, "noise.bin", bytes(range(256)))["error"]
    assert ann.post("/refit").status_code == 403
    assert library.stamp() == stamp


def test_an_import_and_a_refit_drop_no_request(sign_in, ann):
    owner, heard = sign_in("owner"), []
    ann.put("/stations/fm", json={"near": ["t0-0"], "adventure": 0})

    def change():
        return [upload(owner, "new.csv", NEWCOMER), finished(owner, owner.post("/refit"))]

    with ThreadPoolExecutor(1) as pool:
        jobs = pool.submit(change)
        while not jobs.done():
            heard += ann.post("/stations/fm/next").raise_for_status().json()["tracks"]
            time.sleep(0.02)
    assert [job["state"] for job in jobs.result()] == ["done", "done"]
    assert [track["pick"] for track in heard] == list(range(1, len(heard) + 1))
    assert not any(track["relaxed"] for track in heard)
    assert ann.post("/stations", json={"artists": ["Newcomer"]}).status_code == 200


def test_a_long_write_by_another_process_delays_picks_but_nothing_else(ann, sign_in, library):
    ann.put("/stations/fm")
    ann.post("/stations/fm/next")
    bob = sign_in("bob")
    with ThreadPoolExecutor(1) as pool:
        with Library(library.path).database.transaction():
            waiting = pool.submit(ann.post, "/stations/fm/next")
            time.sleep(0.2)
            assert bob.get("/search").status_code == 200
            assert not waiting.done()
        assert waiting.result().json()["tracks"][0]["pick"] == 2


def test_a_station_made_in_python_is_listed_whatever_its_size(ann, library):
    LiveStations(library).open("ann", Plan(Steering(near=list(TRACKS)[:150])), "mpd")
    assert len(ann.get("/stations").json()["stations"][0]["settings"]["near"]) == 150
    assert ann.patch("/stations/mpd", json={"adventure": 1}).status_code == 200


def test_the_command_line_takes_effect_without_a_restart(sign_in, segue_cli, tmp_path):
    cat = sign_in()
    cat.headers["Authorization"] = f"Bearer {segue_cli('listener', 'add', 'cat').out.strip()}"
    cat.put("/stations/fm", json={"near": ["t0-0"]})

    def artists():
        return {track["artist"] for track in cat.post("/stations/fm/next?n=100").json()["tracks"]}

    assert "Band 0" in artists()
    assert segue_cli("listener", "ban", "cat", "--artist", "Band 0").status == 0
    assert "Band 0" not in artists()

    (tmp_path / "new.csv").write_text(NEWCOMER)
    assert segue_cli("import", tmp_path / "new.csv").status == 0
    wait_until(lambda: cat.get("/search", params={"q": "newcomer"}).json()["artists"])

    assert segue_cli("listener", "remove", "cat").status == 0
    assert cat.post("/stations/fm/next").status_code == 401
    namesake = sign_in("cat")
    assert namesake.get("/stations").json()["stations"] == []
    namesake.put("/stations/fm", json={"start": ["t0-0"]})
    assert namesake.post("/stations/fm/next").json()["tracks"][0]["artist"] == "Band 0"


def test_a_history_alone_makes_a_radio_that_no_one_else_hears(start_app, library_path):
    sign_in = start_app(Library(library_path))
    ann, bob = sign_in("ann"), sign_in("bob")
    upload(ann, "StreamingHistory0.json", HISTORY)
    assert ann.get("/me").json()["has_history"]
    ann.put("/stations/fm")
    (track,) = ann.post("/stations/fm/next").json()["tracks"]
    liked = {"id": "a", "kind": "liked", "track_id": track["track_id"]}
    assert (track["artist"], ann.post("/events", json=liked).status_code) == ("Band 7", 200)
    assert bob.get("/search").json()["tracks"] == []
    assert not bob.get("/me").json()["library"]["playable"]


@pytest.mark.parametrize("damaged", ["manifest.json", "model.starts.*.npy"])
def test_a_refit_repairs_a_damaged_model(ann, sign_in, library, damaged):
    owner = sign_in("owner")
    next(library.path.glob(f"models/blend/{damaged}")).write_text("rot")
    assert finished(owner, owner.post("/refit"))["state"] == "done"
    assert len(Library(library.path).generate(3)) == 3
    assert len(ann.post("/generate", json={"n": 3}).json()["tracks"]) == 3


def test_a_backup_made_while_the_server_writes_restores(ann, segue_cli, tmp_path):
    ann.put("/stations/fm")

    def listen():
        (track,) = ann.post("/stations/fm/next").json()["tracks"]
        event = {"id": str(track["pick"]), "kind": "played", "pick": track["pick"]}
        ann.post("/events", json=event | {"station_id": "fm"}).raise_for_status()

    listen()
    with ThreadPoolExecutor(1) as pool:
        backup = pool.submit(segue_cli, "backup", tmp_path / "copy")
        while not backup.done():
            listen()
    assert backup.result().status == 0

    restored = Library(tmp_path / "copy")
    assert restored.database.query("PRAGMA integrity_check") == [("ok",)]
    heard = restored.listeners.events("ann")["track_id"].to_list()
    slots = restored.stations.history("ann", "fm", 1_000)
    assert heard and heard == [slot.track_id for slot in slots if slot.state == "played"]
    assert restored.stations.next("ann", "fm").slots[0].pick == len(slots) + 1


def test_the_page_does_not_ask_for_a_history_that_it_has(start_app, library_path):
    owner = start_app(Library(library_path))("owner")
    upload(owner, "StreamingHistory0.json", HISTORY)
    upload(owner, "small.csv", NEWCOMER)
    me = owner.get("/me").json()
    assert (me["has_history"], me["library"]["tracks"]) == (True, 5)


def test_a_private_playlist_is_hidden_from_a_new_listener_at_once(start_app, library_path):
    sign_in = start_app(Library(library_path))
    owner = sign_in("owner")
    upload(owner, "open.csv", NEWCOMER)
    names = [("Newcomer", "First"), ("Secret", "Song")]
    diary = {
        "extension": {"https://musicbrainz.org/doc/jspf#playlist": {"public": False}},
        "track": [{"creator": artist, "title": title} for artist, title in names],
    }
    upload(owner, "diary.jspf", json.dumps({"playlist": diary}))
    first, secret = (
        owner.get("/search", params={"q": q}).json()["tracks"][0]["track_id"] for q, _ in names
    )

    def replies(client):
        return [
            client.get("/search").text,
            client.get("/similar", params={"track_id": first}).text,
            client.get("/track", params={"track_id": secret}).text,
            client.post("/generate", json={"start": [first], "n": 3}).text,
        ]

    assert not any("Secret" in reply for reply in replies(sign_in("bob")))
    assert all("Secret" in reply for reply in replies(owner))


def test_an_upload_does_not_replace_an_earlier_one_unasked(start_app, library_path):
    library = Library(library_path)
    sign_in = start_app(library)
    owner, ann = sign_in("owner"), sign_in("ann")
    for text in ("A - 1\nB - 2\n", "C - 3\nD - 4\n", "C - 3\nD - 4\n"):
        upload(owner, "mix.txt", text)
    finished(ann, ann.post("/imports?name=mix.txt&replace=true", content=HISTORY))
    assert library.playlists()["source"].to_list() == ["uploads/mix.txt", "uploads/2/mix.txt"]
    finished(owner, owner.post("/imports?name=mix.txt&replace=true", content="E - 5\nF - 6\n"))
    assert sorted(library.catalog().tracks["artist"]) == list("CDEF")


def test_an_upload_that_needs_too_much_memory_is_stopped(ann, library):
    header = "artist,title,time" + "".join(f",c{n}" for n in range(150))
    wide = gzip.compress(
        f"{header}\n".encode() + (b"A,B,1700000000" + b"," * 150 + b"\n") * 700_000
    )
    assert "more memory than the limit" in upload(ann, "wide.csv.gz", wide)["error"]
    long = gzip.compress(b"#EXTM3U\n" + b"a.mp3\n" * 800_000)
    assert "over 750,000 rows" in upload(ann, "long.m3u.gz", long)["error"]
    assert library.listeners.events("ann").is_empty()
