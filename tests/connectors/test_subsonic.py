import json
from datetime import datetime

import pytest

from segue.radio.personal.event import Event
from segue.radio.plan import Plan
from tests.connectors.servers import SUPYSONIC_PASSWORD, as_ada
from tests.connectors.standins.base import HANG_UP, Reply
from tests.connectors.standins.navidrome import PASSWORD, song
from tests.waiting import until

ADA = ("subsonic", "--listener", "ada")
RADIO = (*ADA, "--playlist", "Radio", "-n", 20)


def owned(library):
    return set(library.catalog().tracks.filter(owned=True)["title"])


def titles_by_id(library):
    ids = library.snapshot().external_ids("subsonic").join(library.catalog().tracks, "track_id")
    return dict(ids.select("external_id", "title").rows())


def radio(navidrome):
    (playlist,) = (p for p in navidrome.lists.values() if p["name"] == "Radio")
    return playlist


def test_a_real_server_from_first_sync_to_audio(supysonic, music, sync, library, api, segue_cli):
    folder, tracks = music
    songs = as_ada(supysonic, "search3", query="", songCount=100)["searchResult3"]["song"]
    songs.sort(key=lambda song: song["track"])
    as_ada(supysonic, "createPlaylist", name="Mine", songId=[song["id"] for song in songs])
    as_ada(supysonic, "star", id=songs[0]["id"])

    assert sync(*RADIO) == {
        "tracks": 40,
        "playlists stored": 1,
        "new events": 1,
        "tracks written to Radio": 20,
    }
    assert set(library.catalog().tracks.select("artist", "title").rows()) == set(tracks.values())
    assert library.listeners.events("ada")["title"].to_list() == [songs[0]["title"]]

    def playlists():
        listed = as_ada(supysonic, "getPlaylists")["playlists"]["playlist"]
        return {p["name"]: (p["id"], p["songCount"]) for p in listed}

    first = playlists()
    sync(*ADA, "-n", 12)
    assert playlists() == {"Mine": first["Mine"], "Radio": (first["Radio"][0], 12)}
    assert library.playlists()["playlist"].to_list() == ["Mine"]

    path, (_, title) = next(iter(tracks.items()))
    track_id = library.catalog().tracks.filter(title=title)["track_id"][0]
    client = api()
    part = client.get("/api/v1/audio", params={"track_id": track_id}, headers={"Range": "bytes=9-"})
    assert (part.status_code, part.content) == (206, (folder / path).read_bytes()[9:])
    assert part.headers["content-range"].startswith("bytes 9-")

    stored = b"".join(file.read_bytes() for file in library.path.rglob("*") if file.is_file())
    shown = segue_cli("listener", "export", "ada").out + segue_cli("sync", "list").out
    assert supysonic in shown
    for secret in (SUPYSONIC_PASSWORD, SUPYSONIC_PASSWORD.encode().hex()):
        assert secret not in shown + str(part.headers) and secret.encode() not in stored


def test_short_pages_and_what_is_not_music(navidrome, sync, library):
    navidrome.page = 7
    navidrome.songs += [
        song("p", "Host", "Episode", type="podcast"),
        song("d", "Ivy & Juno", "Duet", artists=[{"name": "Ivy"}, {"name": "Juno"}]),
    ]
    counts = sync(*ADA)
    assert (counts["tracks"], counts["skipped: a podcast or audiobook"]) == (61, 1)
    catalog = library.catalog()
    assert not catalog.has("album")
    duet = catalog.tracks["title"].to_list().index("Duet")
    credits = catalog.credits
    credited = credits.artists[credits.offsets[duet] : credits.offsets[duet + 1]]
    assert catalog.names("artist").gather(credited).to_list() == ["Ivy", "Juno"]
    assert not any("p" in request.values for request in navidrome.requests)


def test_a_sync_that_finds_no_change_makes_none(navidrome, sync, library):
    navidrome.songs[0] |= {"playCount": 3, "played": "2026-05-01T10:00:00.123Z"}
    navidrome.starred = {"artist": [{"name": "Ivy", "starred": "2026-01-01T00:00:00Z"}]}
    sync(*ADA)
    before = library.stamp(), library.listeners.revision("ada")
    sync("all")
    assert (library.stamp(), library.listeners.revision("ada")) == before


def test_play_counts_top_the_history_up(navidrome, sync, library):
    first, scrobbled = navidrome.songs[:2]
    first |= {"playCount": 3, "played": "2026-05-01T10:00:00Z"}
    scrobbled |= {"playCount": 1, "played": "2026-05-02T10:03:20Z"}
    library.listeners.ensure("ada")
    names = {"artist": scrobbled["artist"], "title": scrobbled["title"]}
    library.listeners.record("ada", Event("played", **names, time=datetime(2026, 5, 2, 10)))
    assert sync(*ADA)["new events"] == 3
    first |= {"playCount": 5, "played": "2026-06-01T10:00:00Z"}
    assert sync(*ADA)["new events"] == 2
    times = library.listeners.events("ada").filter(title=first["title"])["time"]
    assert times.dt.month().to_list() == [None, None, None, 5, 6]


def test_history_and_bans_outlast_a_renumbering(navidrome, sync, library, segue_cli):
    navidrome.songs[0] |= {"playCount": 2, "played": "2026-05-01T10:00:00Z"}
    navidrome.starred = {"song": [navidrome.songs[1]], "album": [{"artist": "Ivy", "name": "A"}]}
    sync(*ADA)
    banned = navidrome.songs[2]
    segue_cli("listener", "ban", "ada", "--track", f"{banned['artist']} - {banned['title']}")
    events = library.listeners.events("ada")

    ids = [song["id"] for song in navidrome.songs]
    for track, id in zip(navidrome.songs, ids[1:] + ids[:1], strict=True):
        track["id"] = id
    gone = navidrome.songs.pop()
    sync(*ADA, "--playlist", "Radio", "-n", 58)

    assert library.listeners.events("ada").equals(events)
    assert titles_by_id(library) == {song["id"]: song["title"] for song in navidrome.songs}
    assert gone["title"] not in owned(library)
    assert set(radio(navidrome)["ids"]) <= {s["id"] for s in navidrome.songs} - {banned["id"]}


@pytest.mark.parametrize("shifted", [False, True])
def test_an_interrupted_sync_resumes(navidrome, sync, library, segue_cli, shifted):
    navidrome.page = 11
    navidrome.fail_after(3, "search3")
    assert segue_cli("sync", *ADA).status == 1
    navidrome.recover()
    if shifted:
        del navidrome.songs[0]
    sync(*ADA)
    assert owned(library) == {song["title"] for song in navidrome.songs}
    offsets = [request.get("songOffset") for request in navidrome.asked("search3")]
    assert offsets[:2] == ["30", "0" if shifted else "40"]


def test_a_server_that_ignores_offsets_or_lists_nothing(navidrome, sync, library, segue_cli):
    sync(*ADA)
    for songs, message in ((navidrome.songs[:5], "keeps changing"), ([], "lists no tracks")):
        navidrome.on_search3 = lambda request, songs=songs: {"searchResult3": {"song": songs}}
        status, _, err = segue_cli("sync", *ADA)
        assert status == 1 and message in err
        assert len(owned(library)) == 60


def test_playlists_follow_the_server(navidrome, sync, library):
    short = navidrome.add_playlist("Short", ["Ivy-0", "Juno-0"], owner="bo")
    sync(*ADA)
    navidrome.lists[short]["ids"].append("Gale-0")
    del navidrome.lists["pl-1"]
    assert sync(*ADA)["playlists removed"] == 1
    assert library.playlists().select("playlist", "tracks").rows() == [("Short", 3)]


def test_the_radio_keeps_to_the_servers_tracks(navidrome, sync, segue_cli, tmp_path):
    elsewhere = tmp_path / "elsewhere.csv"
    rows = (f"{i},Ivy,Song 0 of Ivy\n{i},Stranger {i},Hit" for i in range(30))
    elsewhere.write_text("playlist,artist,title\n" + "\n".join(rows))
    assert segue_cli("import", elsewhere).status == 0
    sync(*RADIO)
    assert len(set(radio(navidrome)["ids"])) == 20


@pytest.mark.parametrize("keeps_comments", [True, False])
def test_only_segues_own_playlist_is_overwritten(navidrome, sync, segue_cli, keeps_comments):
    navidrome.keeps_comments = keeps_comments
    sync(*RADIO)
    made = radio(navidrome)
    sync(*ADA, "-n", 5)
    assert radio(navidrome) is made and len(made["ids"]) == 5

    # A rebuilt server gives the same id to a person's playlist of the same name.
    made |= {"comment": "", "created": "2027-01-01T00:00:00Z", "ids": ["Ivy-0"]}
    status, _, err = segue_cli("sync", *ADA)
    assert status == 2 and "Segue did not make" in err
    assert made["ids"] == ["Ivy-0"]


def test_a_renamed_radio_is_kept(navidrome, sync):
    sync(*RADIO)
    kept = radio(navidrome)
    kept["name"], ids = "That good one", kept["ids"]
    sync(*ADA)
    assert kept["ids"] is ids and radio(navidrome) is not kept


def test_a_lost_reply_makes_no_second_playlist(navidrome, sync, segue_cli):
    navidrome.interfere = lambda r: "create" in r.path and navidrome.answer(r) and HANG_UP
    assert segue_cli("sync", *RADIO).status == 1
    navidrome.recover()
    sync(*RADIO)
    assert len(radio(navidrome)["ids"]) == 20


def test_logins(navidrome, sync, segue_cli, monkeypatch):
    monkeypatch.setenv("SEGUE_SUBSONIC_PASSWORD", "wrong")
    assert segue_cli("sync", *ADA)[::2] == (
        1,
        "Added the listener ada.\nerror: Subsonic: Wrong username or password (code 40)\n",
    )
    assert len(navidrome.requests) == 1
    monkeypatch.delenv("SEGUE_SUBSONIC_PASSWORD")
    status, _, err = segue_cli("sync", *ADA)
    assert status == 2 and "set SEGUE_SUBSONIC_PASSWORD" in err

    monkeypatch.setenv("SEGUE_SUBSONIC_API_KEY", "key")
    assert "takes no API key" in segue_cli("sync", *ADA).err
    with monkeypatch.context() as both:
        both.setenv("SEGUE_SUBSONIC_PASSWORD", PASSWORD)
        assert sync(*ADA)["tracks"] == 60

    navidrome.api_keys["key"] = "ada"
    assert sync(*ADA)["tracks"] == 60
    assert "not that of bo" in segue_cli("sync", "subsonic", "--listener", "bo").err

    with_login = navidrome.address.replace("//", f"//ada:{PASSWORD.split()[1]}@")
    status, _, err = segue_cli("sync", *ADA, "--url", with_login)
    assert status == 2 and "no login" in err and "sesame" not in err


def test_audio_passes_through_and_errors_do_not(navidrome, sync, library, api):
    sync(*ADA)
    track = {"track_id": library.catalog().tracks.filter(title="Song 0 of Ivy")["track_id"][0]}
    client = api()
    reply = client.get("/api/v1/audio", params=track)
    assert reply.content == b"Song 0 of Ivy" and "set-cookie" not in reply.headers
    page = Reply(b"<script>", headers={"Content-Type": "text/html"})
    navidrome.interfere = lambda request: "stream" in request.path and page
    assert client.get("/api/v1/audio", params=track).status_code == 502
    navidrome.recover()
    navidrome.songs.clear()
    assert client.get("/api/v1/audio", params=track).status_code == 502


def test_remembered_syncs(navidrome, listenbrainz, sync, segue_cli, library):
    assert segue_cli("sync", "all").status == 2
    sync(*ADA)
    sync("listenbrainz", "--listener", "ada", "--user", "ada")
    listenbrainz.fail_after(0, "listens")
    navidrome.songs.append(song("new", "Ivy", "New"))
    status, _, err = segue_cli("sync", "all")
    assert status == 1 and "error: listenbrainz for ada" in err
    assert "New" in owned(library)

    assert segue_cli("sync", "forget", "listenbrainz", "--listener", "ada").status == 0
    assert segue_cli("sync", "forget", "listenbrainz", "--listener", "ada").status == 2
    listed = json.loads(segue_cli("sync", "list", "--format", "json").out)
    assert [job["service"] for job in listed] == ["subsonic"]
    library.listeners.remove("ada")
    assert segue_cli("sync", "list", "--format", "json").out.strip() == "[]"


def test_a_private_playlist_is_its_owners_and_anothers_is_not_read(navidrome, sync, library):
    ids = [song["id"] for song in navidrome.songs[:3]]
    navidrome.add_playlist("Hers", ids, public=False)
    navidrome.add_playlist("His", ids, owner="bob", public=False)
    navidrome.add_playlist("His, shared", ids, owner="bob")
    sync("subsonic", "--listener", "ada")
    whose = dict(library.playlists().select("playlist", "private").rows())
    assert whose == {"All": None, "Hers": "ada", "His, shared": None}


def audio(client, library, title):
    track_id = library.catalog().tracks.filter(title=title)["track_id"][0]
    return client.get("/api/v1/audio", params={"track_id": track_id})


def test_accounts_that_are_shown_different_libraries(navidrome, sync, library, api):
    ids = [song["id"] for song in navidrome.songs]
    navidrome.lists.clear()
    navidrome.hidden = {"ada": {"Juno-0"}, "bo": {id for id in ids if id.startswith("Ivy")}}
    sync(*ADA)
    assert sync("subsonic", "--listener", "bo")["tracks"] == 54
    assert len(owned(library)) == 60
    before = library.stamp()
    sync("all")
    assert library.stamp() == before

    client = api()
    assert audio(client, library, "Song 1 of Juno").content == b"Song 1 of Juno"
    assert navidrome.asked("stream")[-1].get("u") == "ada"
    assert audio(client, library, "Song 0 of Juno").status_code == 404
    client.headers["Authorization"] = f"Bearer {library.listeners.add('guest')}"
    statuses = [audio(client, library, f"Song 0 of {a}").status_code for a in ("Ivy", "Gale")]
    assert statuses == [404, 200]

    navidrome.songs = [song for song in navidrome.songs if song["id"] != "Gale-0"]
    sync("all")
    assert len(owned(library)) == 59


def test_a_station_passes_over_what_is_hidden_from_its_listener(navidrome, sync, library):
    hidden = {song["id"] for song in navidrome.songs if song["id"].startswith("Ivy")}
    navidrome.lists.clear()
    navidrome.hidden = {"ada": set(), "bo": hidden}
    sync(*ADA)
    sync("subsonic", "--listener", "bo")

    def artists(who):
        station = library.stations.open(who, Plan.of(artists=["Ivy"], seed=1))
        return {slot.artist for slot in library.stations.next(who, station, 40).slots}

    assert artists("ada") - artists("bo") == {"Ivy"}


def test_a_playlist_file_of_a_servers_songs_says_that_it_cannot_play(
    navidrome, sync, segue_cli, tmp_path
):
    sync(*ADA)
    for name, warned in (("evening.m3u8", True), ("evening.csv", False)):
        outcome = segue_cli("generate", "-n", 3, "-o", tmp_path / name)
        assert ("No player can open" in outcome.err) == warned


def test_a_renumbered_server_is_synced_again_when_a_track_is_played(navidrome, sync, library, api):
    sync(*ADA)
    for track in navidrome.songs:
        track["id"] = f"new-{track['id']}"
    client = api()
    until(lambda: audio(client, library, "Song 0 of Ivy").content == b"Song 0 of Ivy")


def test_smart_playlists_are_not_learned(navidrome, sync, library):
    marks = {
        "Evaluated": {"owner": "bo", "readonly": True, "validUntil": "2027-01-01T00:00:00Z"},
        "Never opened": {"readonly": True},
        "Only another's": {"owner": "bo", "readonly": True},
    }
    for name, mark in marks.items():
        navidrome.lists[navidrome.add_playlist(name, ["Ivy-0", "Juno-0"])] |= mark
    sync(*ADA)
    assert set(library.playlists()["playlist"]) == {"All", "Only another's"}


def test_removing_a_star_removes_its_like_alone(navidrome, sync, library):
    first, second, third = navidrome.songs[:3]
    library.listeners.ensure("ada")
    library.listeners.record("ada", Event("liked", artist=third["artist"], title=third["title"]))
    navidrome.starred = {"song": [first, second, third], "artist": [{"name": "Ivy"}]}
    sync(*ADA)
    assert library.listeners.events("ada").height == 4
    navidrome.starred = {"song": [second]}
    sync(*ADA)
    assert set(library.listeners.events("ada")["title"]) == {second["title"], third["title"]}
    navidrome.starred = {}
    sync(*ADA)
    assert library.listeners.events("ada")["title"].to_list() == [third["title"]]


@pytest.mark.parametrize("bare_plays", [0, 2])
def test_a_scrobble_without_the_subtitle_counts_once(navidrome, sync, library, bare_plays):
    played = {"playCount": 1, "played": "2026-05-02T10:03:20Z"}
    navidrome.songs.append(song("s", "Ivy", "Rain (Night (2) Take)", **played))
    if bare_plays:
        navidrome.songs.append(song("b", "Ivy", "Rain", playCount=bare_plays))
    library.listeners.ensure("ada")
    times = [datetime(2026, 5, 2 + day, 10) for day in range(1 + bare_plays)]
    library.listeners.record(
        "ada", *(Event("played", artist="Ivy", title="Rain", time=t) for t in times)
    )
    sync(*ADA)
    assert library.listeners.events("ada").height == 1 + bare_plays
    navidrome.songs[60] |= {"playCount": 2, "played": "2026-06-01T10:00:00Z"}
    assert sync(*ADA)["new events"] == 1
