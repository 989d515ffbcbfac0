import pytest

from segue.connectors import playlists
from segue.radio.personal.event import Event
from tests.connectors.servers import ARTISTS
from tests.connectors.standins.deezer import QUOTA, TOKEN, USER, error

IVY = ("deezer", "--artist", "ivy")
ADA = ("deezer", "--listener", "ada")


@pytest.fixture
def deezer(deezer):
    deezer.add_playlist(1, "Evening", ARTISTS * 4)
    deezer.add_playlist(2, "100% Ivy", ["Ivy"] * 40)
    deezer.add_playlist(3, "Like Ivy", [f"Other {i}" for i in range(35)])
    deezer.add_playlist(4, "Unrelated", [f"Stranger {i}" for i in range(35)])
    return deezer


def stored(library):
    return dict(library.playlists().select("playlist", "tracks").rows())


def fetched(deezer):
    return {int(request.path.split("/")[2]) for request in deezer.asked("/playlist/")}


def test_an_artists_playlists_pass_through_the_filter(deezer, sync, library):
    deezer.first_reply_with(QUOTA, error(700, "Service busy"))
    counts = sync(*IVY)
    assert stored(library) == {"Evening": 40, "Like Ivy": 35}
    assert (counts["playlists found"], counts["rejected: fewer than 7 artists"]) == (3, 1)
    corpus = library.corpus()
    first = corpus.tracks["title"].gather(corpus.playlist(0)).to_list()
    assert first == [f"Evening {i}" for i in range(40)]
    assert not deezer.asked("elsewhere")


def test_later_runs_fetch_only_what_changed(deezer, sync, library):
    sync(*IVY)
    deezer.recover()
    deezer.playlists[1][1].pop()
    assert sync("deezer")["playlists unchanged"] == 2
    assert fetched(deezer) == {1} and stored(library)["Evening"] == 39

    del deezer.playlists[3][1][5:]
    sync("deezer")
    assert list(stored(library)) == ["Evening"]
    sync("deezer", "--limit", "min_minutes=10", "--limit", "min_artists=5")
    assert stored(library) == {"Evening": 39, "Like Ivy": 5}


def test_an_interrupted_run_keeps_what_it_fetched(deezer, sync, library, segue_cli, monkeypatch):
    monkeypatch.setattr(playlists, "BATCH", 2)
    deezer.add_playlist(5, "More", ARTISTS * 4)
    deezer.interfere = lambda request: "/playlist/3" in request.path and QUOTA
    status, _, err = segue_cli("sync", *IVY)
    assert status == 1 and "Quota limit exceeded (code 4)" in err
    assert list(stored(library)) == ["Evening", "More"]
    deezer.recover()
    sync(*IVY)
    assert fetched(deezer) == {3} and len(stored(library)) == 3


def test_a_playlist_that_went_private_is_passed_over(deezer, sync, library):
    deezer.interfere = lambda request: "/playlist/1" in request.path and error(800, "no data")
    sync(*IVY)
    assert list(stored(library)) == ["Like Ivy"]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ({"error": {"type": "Exception", "message": "An error"}}, "Deezer: An error"),
        ({"error": "Not Found"}, "Deezer: Not Found"),
        ({"data": [], "next": "http://127.0.0.1/?index=0"}, "do not advance"),
        ({"data": [{"name": "Ivy"}]}, "lacks 'id'"),
    ],
)
def test_errors_inside_http_200(deezer, segue_cli, reply, message):
    deezer.interfere = lambda request: reply
    status, _, err = segue_cli("sync", *IVY)
    assert status == 1 and message in err and err.count("\n") == 1


def test_favourites_and_history_lead_to_playlists(deezer, sync, library, monkeypatch):
    track = deezer.track("Gale", "Loved")
    deezer.favourites["tracks"] = [track | {"time_add": 1_700_000_000}]
    deezer.favourites["artists"] = [deezer.artist("Stranger 1") | {"time_add": 1_700_000_000}]
    deezer.favourites["albums"] = [track["album"] | {"artist": track["artist"], "time_add": 0}]
    deezer.history = [track | {"timestamp": 1_700_000_000 + 300 * i} for i in range(40)]
    library.listeners.ensure("ada")
    library.listeners.record("ada", Event("banned", "artist", artist="stranger 1"))

    assert sync(*ADA, "--user", USER)["new events"] == 3
    assert list(stored(library)) == ["Evening"]
    monkeypatch.setenv("SEGUE_DEEZER_TOKEN", TOKEN)
    assert sync(*ADA)["new events"] == 40
    assert "new events" not in sync(*ADA)
    with_token = {r.path.split("/")[1] for r in deezer.requests if r.get("access_token")}
    assert with_token == {"user"}

    sync("deezer", "--listener", "bo", "--artist", "Ivy")
    assert library.listeners.events("bo").is_empty()


def test_an_expired_token_stops_only_the_history(deezer, segue_cli, library, monkeypatch):
    deezer.favourites["artists"] = [deezer.artist("Gale")]
    monkeypatch.setenv("SEGUE_DEEZER_TOKEN", "3xpired")
    status, out, err = segue_cli("sync", *ADA, "--user", USER)
    assert status == 1 and "renew" in err and "3xpired" not in out + err
    assert list(stored(library)) == ["Evening"]


def test_with_no_artist_it_says_what_to_give(deezer, segue_cli):
    status, _, err = segue_cli("sync", *ADA)
    assert status == 2 and "--artist" in err
    assert segue_cli("sync", *IVY, "--limit", "loudness=11").status == 2
    assert not deezer.requests


def test_previews(deezer, sync, library, api, segue_cli, tmp_path):
    (tmp_path / "list.csv").write_text("playlist,artist,title\n1,Band,Hit\n1,Band,Rarity\n")
    segue_cli("import", tmp_path / "list.csv")
    deezer.track("Band", "Hit (Live)"), deezer.track("Band", "HIT")

    def play(title):
        track_id = library.catalog().tracks.filter(title=title)["track_id"][0]
        return api().get("/api/v1/audio", params={"track_id": track_id})

    assert play("Hit").status_code == 404 and not deezer.requests
    # Neither a sync nor another listener's choice is hers.
    sync(*IVY, "--listener", "ada"), sync(*IVY, "--listener", "bob", "--previews")
    deezer.recover()
    assert play("Evening 3").status_code == 404 and not deezer.requests
    assert "--listener" in segue_cli("sync", *IVY, "--previews").err

    sync("deezer", "--listener", "ada", "--previews")
    assert play("Evening 3").content == play("Evening 3").content == b"Evening 3"
    assert len({request.get("hdnea") for request in deezer.asked("/preview/")}) == 2
    assert play("Hit").content == b"HIT"
    deezer.finds_by_fields = True
    assert play("Hit").content == b"HIT"
    assert play("Rarity").status_code == 404

    sync("deezer", "--listener", "ada", "--no-previews")
    deezer.recover()
    assert play("Evening 3").status_code == 404 and not deezer.requests


def test_a_preview_elsewhere_is_not_fetched(deezer, navidrome, sync, library, api):
    sync(*IVY, "--listener", "ada", "--previews")
    deezer.tracks[1000]["preview"] = f"{navidrome.address}/private"
    track_id = library.catalog().tracks.filter(title="Evening 0")["track_id"][0]
    assert api().get("/api/v1/audio", params={"track_id": track_id}).status_code == 502
    assert not navidrome.requests
