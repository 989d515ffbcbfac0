"""Mixes on real servers, and that no sync learns from what Segue made."""

import json

import pytest

from segue.core.errors import InputError, NotReadyError
from tests.connectors import servers


def titles(mix):
    return [names.title for names, _ in mix.picks]


def on_supysonic(address):
    listed = servers.as_ada(address, "getPlaylists")["playlists"].get("playlist", [])
    whole = [servers.as_ada(address, "getPlaylist", id=p["id"])["playlist"] for p in listed]
    return {p["name"]: (p["id"], [song["title"] for song in p.get("entry", [])]) for p in whole}


def test_a_mix_on_supysonic_is_renewed_in_place_and_never_learned(
    supysonic, sync, segue_cli, library
):
    sync("subsonic", "--listener", "ada")
    assert segue_cli("mix", "add", "Früh & late", "-n", 10).status == 0
    first_id, first = on_supysonic(supysonic)["Früh & late"]
    assert first == titles(library.mixes.named("Früh & late", "ada"))

    assert segue_cli("mix", "refresh").status == 0
    ((second_id, second),) = on_supysonic(supysonic).values()
    assert second_id == first_id
    assert len(set(first + second)) == 20
    sync("subsonic", "--listener", "ada")
    assert library.playlists().is_empty()

    songs = servers.as_ada(supysonic, "getPlaylist", id=first_id)["playlist"]["entry"]
    servers.as_ada(
        supysonic, "createPlaylist", name="Mine", songId=[songs[3]["id"], songs[0]["id"]]
    )
    assert "Segue did not make" in segue_cli("mix", "add", "Mine").err
    assert segue_cli("mix", "remove", "Früh & late", "--delete").status == 0
    assert list(on_supysonic(supysonic)) == ["Mine"]
    assert library.mixes.find() == []


def test_a_mix_on_mpd_is_renewed_and_never_learned(mpd, music, sync, segue_cli, library):
    own = list(music[1])[:5]
    for file in own:
        mpd.user.playlistadd("Mine", file)
    sync("mpd")
    assert segue_cli("mix", "add", "Daily", "-n", 10).status == 0
    first = mpd.user.listplaylist("Daily")
    assert [music[1][file][1] for file in first] == titles(library.mixes.named("Daily"))
    mpd.user.rename("Daily", "Kept")

    assert segue_cli("mix", "refresh").status == 0
    assert len({*first, *mpd.user.listplaylist("Daily")}) == 20
    mpd.user.playlistmove("Daily", 0, 5)
    mpd.user.playlistmove("Daily", 2, 8)
    sync("mpd")
    assert library.playlists()["playlist"].to_list() == ["Mine"]

    library.import_([mpd.playlists / "Daily.m3u", mpd.playlists / "Mine.m3u"])
    assert library.playlists()["playlist"].to_list() == ["Mine", "Mine"]

    assert "Segue did not make" in segue_cli("mix", "add", "Mine").err
    assert mpd.user.listplaylist("Mine") == own
    assert segue_cli("mix", "remove", "Daily", "--delete").status == 0
    assert {playlist["playlist"] for playlist in mpd.user.listplaylists()} == {"Kept", "Mine"}


def test_a_file_from_an_mpd_library_plays_on_mpd(mpd, sync, segue_cli, library):
    library.import_demo()
    sync("mpd")
    assert segue_cli("generate", "-n", 12, "-o", mpd.playlists / "evening.m3u").status == 0
    mpd.user.load("evening")
    assert len(mpd.user.playlistinfo()) == 12
    assert "skipped: a playlist that Segue made" in sync("mpd")

    rows = json.loads(
        segue_cli("generate", "-n", 4, "--allow", "folder=björk", "--format=json").out
    )
    assert [row["location"].partition("/")[0] for row in rows] == ["Björk"] * 4


def test_a_generated_file_that_the_server_imported_is_not_learned(
    navidrome, sync, library, tmp_path
):
    sync("subsonic", "--listener", "ada")
    rows = library.generate(20, seed=1)
    library.write(rows, tmp_path / "evening.m3u8")
    ids = [library.snapshot().ids_on("subsonic").ids[track] for track in rows["track_id"]]
    navidrome.add_playlist(
        "evening", ids[:7] + ids[8:], comment="Auto-imported from 'evening.m3u8'"
    )
    navidrome.add_playlist("Reordered", ids[::-1])
    sync("subsonic", "--listener", "ada")
    assert set(library.playlists()["playlist"]) == {"All", "Reordered"}

    # A person's playlist stays theirs when Segue comes up with the same order.
    library.write(rows.reverse(), tmp_path / "night.m3u8")
    sync("subsonic", "--listener", "ada")
    assert set(library.playlists()["playlist"]) == {"All", "Reordered"}


def test_a_mix_that_fails_stays_as_it_was_and_stops_no_other(
    navidrome, sync, segue_cli, library, monkeypatch
):
    sync("subsonic", "--listener", "ada")
    remote, local = library.mixes.add("A", "ada", n=5), library.mixes.add("B", "ada", on="player")
    monkeypatch.setenv("SEGUE_SUBSONIC_PASSWORD", "changed")
    status, _, err = segue_cli("mix", "refresh")
    assert (status, "A for ada: Subsonic" in err) == (1, True)
    failed, renewed = library.mixes.of("ada")
    assert (failed.picks, "Wrong username" in failed.trouble) == (remote.picks, True)
    assert failed.due < remote.due
    assert renewed.picks != local.picks


def test_a_listener_cannot_write_with_another_account(navidrome, sync, library, api):
    sync("subsonic", "--user", "ada")
    client = api()
    assert client.get("/api/v1/mixes").json()["places"] == ["player"]
    assert client.post("/api/v1/mixes", json={"name": "A", "on": "subsonic"}).status_code == 409
    assert len(navidrome.lists) == 1

    library.mixes.add("A", "ada")
    library.listeners.ensure("bob")
    with pytest.raises(NotReadyError, match="another mix goes to"):
        library.mixes.add("A", "bob")
    with pytest.raises(InputError, match="segue sync mpd"):
        library.mixes.add("A", "bob", on="mpd")


def test_a_mix_holds_only_what_its_account_is_shown(navidrome, sync, library):
    shown = {song["id"] for song in navidrome.songs[:20]}
    navidrome.hidden = {"ada": {song["id"] for song in navidrome.songs} - shown}
    for name in ("ada", "bo"):
        sync("subsonic", "--listener", name)
    assert len(library.mixes.add("Daily", "ada").picks) == 20
    assert set(list(navidrome.lists.values())[-1]["ids"]) == shown
