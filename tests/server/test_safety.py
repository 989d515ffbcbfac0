import re
import wave
from pathlib import Path

import pytest

from segue.formats.read import read_sources
from segue.server import limits
from tests.server.stock import wait_until


def test_every_described_call_but_the_health_check_needs_a_token(sign_in, ann):
    stranger = sign_in()
    assert stranger.get(f"{stranger.origin}/openapi.json").status_code == 401
    paths = ann.get(f"{ann.origin}/openapi.json").json()["paths"]
    assert len(paths) > 20
    for path in paths.keys() - {"/healthz", "/1/validate-token"}:
        address = stranger.origin + re.sub("{.*}", "x", path)
        for method in paths[path]:
            for headers in ({}, {"Authorization": "Bearer wrong"}):
                assert stranger.request(method, address, headers=headers).status_code == 401, path
    assert stranger.get(f"{stranger.origin}/healthz").json() == {"ready": True}


def test_listeners_cannot_see_or_change_one_anothers_data(sign_in, ann):
    ann.put("/stations/fm")
    (track,) = ann.post("/stations/fm/next").json()["tracks"]
    ann.post("/events", json={"id": "ban", "kind": "banned", "track_id": "t59-9"})
    playlist = ann.post("/playlists", json={"name": "Mine", "track_ids": ["t0-0"]}).json()["id"]
    job = ann.post("/imports", params={"name": "a.txt"}, content=b"").json()["id"]
    before = ann.get("/export").json()

    for other in (sign_in("bob"), sign_in("owner")):
        event = {"id": "ban", "kind": "played", "track_id": track["track_id"]}
        for method, path, body in [
            *(("GET", f"/stations/fm{tail}", None) for tail in ("", "/queue", "/log")),
            *(("DELETE", f"/stations/fm{tail}", None) for tail in ("", "/queue")),
            *((method, f"/playlists/{playlist}", None) for method in ("GET", "DELETE")),
            ("POST", "/stations/fm/next", None),
            ("POST", "/stations/fm/requests", {"track_id": "t0-0"}),
            ("PATCH", "/stations/fm", {}),
            ("POST", "/events", event | {"station_id": "fm"}),
            ("DELETE", "/bans?id=ban", None),
            ("GET", f"/jobs/{job}", None),
        ]:
            assert other.request(method, path, json=body).status_code == 404, path
        for kind in ("stations", "events", "playlists", "jobs"):
            assert other.get(f"/{kind}").json() == {kind: []}
        assert other.post("/events", json=event).json()["new"]
        assert other.put("/stations/fm").json()["picks"] == 0
    assert ann.get("/export").json() == before


def test_a_token_is_traded_for_a_cookie_that_signing_out_ends(sign_in, library):
    owner, browser = sign_in("owner"), sign_in()
    cookie = browser.post("/session", headers=owner.headers).headers["set-cookie"]
    token = owner.headers["Authorization"].split()[1]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie and token not in cookie
    assert browser.get("/me").json()["owner"]
    stored = b"".join(file.read_bytes() for file in library.path.glob("library.sqlite*"))
    assert not any(secret.encode() in stored for secret in (token, *browser.cookies.values()))

    browser.delete("/session")
    assert browser.get("/me", headers={"Cookie": cookie.split(";")[0]}).status_code == 401
    assert owner.get("/me").status_code == 200


def test_a_listener_named_like_the_owner_is_not_the_owner(sign_in, library):
    client = sign_in()
    client.headers["Authorization"] = f"Bearer {library.listeners.add('owner')}"
    assert client.post("/refit").status_code == 403


def test_another_site_cannot_drive_it_from_a_browser(sign_in, ann):
    browser = sign_in()
    browser.post("/session", headers=ann.headers)
    for headers, status in [
        ({"Origin": browser.origin}, 200),
        ({"Origin": "https://proxy.example", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Host": "other.example"}, 400),
    ]:
        reply = browser.post("/stations", headers=headers)
        assert reply.status_code == status, headers
        assert "access-control-allow-origin" not in reply.headers
    policy = browser.get(f"{browser.origin}/").headers["content-security-policy"]
    assert "default-src 'self'" in policy and "frame-ancestors 'none'" in policy


@pytest.mark.parametrize("streamed", [False, True])
def test_a_body_past_the_limit_is_refused(ann, streamed):
    body = b" " * limits.BODY_BYTES + b"{}"
    headers = {"Content-Type": "application/json"}
    reply = ann.post("/stations", content=iter([body]) if streamed else body, headers=headers)
    assert reply.status_code == 413
    assert ann.post("/imports", params={"name": "a.txt"}, content=body).status_code == 202


def test_only_scanned_audio_is_served_and_it_can_be_sought(ann, library, tmp_path):
    song = tmp_path / "music" / "Tone Band - Hum.wav"
    song.parent.mkdir()
    with wave.open(str(song), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(range(256)) * 64)
    private = tmp_path / "private.wav"
    private.write_bytes(song.read_bytes())
    claim = tmp_path / "claim.csv"
    claim.write_text(f"playlist,track_id,artist,title,location\np,claim,A,B,{private}\n")
    library.add(read_sources([song.parent, claim]))

    def found():
        return [t for t in ann.get("/search", params={"q": "hum"}).json()["tracks"] if t["audio"]]

    (track,) = wait_until(found)
    address = ann.origin + track["audio_url"]
    assert (track["audio"], track["location"]) == ("file", str(song))
    assert ann.get(address).content == song.read_bytes()
    part = ann.get(address, headers={"Range": "bytes=100-199"})
    assert (part.status_code, part.headers["content-type"]) == (206, "audio/wav")
    assert part.content == song.read_bytes()[100:200]
    assert ann.get("/track", params={"track_id": "claim"}).json()["audio"] is None
    for track_id in ("claim", str(private), "../private.wav"):
        assert ann.get("/audio", params={"track_id": track_id}).status_code == 404
    song.unlink()
    assert "out of reach" in ann.get(address).json()["detail"]


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_a_link_is_followed_only_to_audio(ann, library, tmp_path, link):
    real, song = tmp_path / "kept elsewhere", tmp_path / "music" / "Tone Band - Hum.wav"
    with wave.open(str(real), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(16_000))
    song.parent.mkdir()
    link(song, real)
    library.import_(song.parent)
    (track_id,) = library.snapshot().audio_files
    assert ann.get("/audio", params={"track_id": track_id}).content == real.read_bytes()

    for encoding in ("utf-8", "utf-16"):
        (secret := tmp_path / encoding).write_text("password = hunter2", encoding)
        song.unlink()
        link(song, secret)
        assert ann.get("/audio", params={"track_id": track_id}).status_code == 404
