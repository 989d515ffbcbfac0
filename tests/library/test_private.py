"""What is one listener's own shapes their radio, and no one else's."""

from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

from segue.core import progress
from segue.core.errors import NotFoundError
from segue.formats.reading import Reading
from segue.library.library import Library

MODEL = "multi-hop"


@pytest.fixture
def fill(playlist):
    """Only the second playlist has Secret, or has C after A. It covers all of an album."""

    def add(library, listener, private="yes"):
        album = {"artist": ["A", "C"], "title": ["1", "3"], "album": "Split", "owned": True}
        library.add(
            [
                Reading(
                    "/owned", "table", tracks=pl.DataFrame(album | {"album_artist": "V"})[::-1]
                ),
                playlist("/open", "A - 1", "B - 2", "D - 4"),
                playlist("/diary", "A - 1", "C - 3", "Secret - Song", playlist_private=private),
            ],
            listener,
        )
        return library

    return add


def scores(library, listener):
    return library.similar("A - 1", "track", model=MODEL, listener=listener)


def artists(library, listener):
    return set(library.browse(listener).search("")["artists"])


def test_one_listener_loses_nothing(library, fill, tmp_path):
    private, public = fill(library, "ann"), fill(Library(tmp_path / "public"), "ann", None)
    public.listeners.ensure("ann")
    for listener in ("ann", None):
        assert scores(private, listener).equals(scores(public, listener))
    assert private.stats() == public.stats()


def test_others_get_what_they_would_without_it(library, fill, tmp_path):
    fill(library, "ann")
    without = fill(Library(tmp_path / "without"), "ann")
    without.remove("/diary")
    for each in (library, without):
        each.listeners.add("bob")
    assert "Secret" in artists(library, "ann")
    assert artists(library, "bob") == {"A", "B", "C", "D"}
    for listener in ("bob", None):
        assert scores(library, listener).equals(scores(without, listener))
    secret = library.find("Secret - Song", MODEL, "ann")
    with pytest.raises(NotFoundError):
        library.browse("bob").track(secret)
    assert library.playlists()["private"].to_list() == [None, "ann"]


def test_naming_a_ban_or_a_favourite_tells_nothing_of_it(library, fill, monkeypatch):
    notes = []
    monkeypatch.setattr(progress, "note", notes.append)
    fill(library, "ann").listeners.add("bob", artists=["Secrit"])
    assert library.listeners.picked_artists("bob") == ["Secrit"]
    library.bans.add("bob", artist="Secrat", track="Secrat - Song")
    with pytest.raises(NotFoundError) as refusal:
        library.bans.add("bob", track="Song")
    assert len(notes) == 3
    assert "Secret" not in str([notes, refusal.value])
    assert library.bans.add("ann", track="Song")["name"].to_list() == ["Secret - Song"]


def test_one_imported_for_no_listener_is_the_server_owners(library, fill):
    fill(library, None).listeners.sole_token("ann", "owner")
    library.listeners.add("bob")
    assert ["Secret" in artists(library, name) for name in ("ann", "bob")] == [True, False]


def test_a_shared_copy_of_it_is_shared(library, playlist):
    library.listeners.add("bob")
    library.add([playlist("/a/mix", "A - 1", "B - 2", playlist_private="yes")], "ann")
    library.add([playlist("/b/mix", "A - 1", "B - 2")])
    assert artists(library, "bob") == {"A", "B"}


def test_it_is_erased_with_its_owner(library, fill):
    fill(library, "ann").fit(MODEL, memory="8GB")
    library.listeners.remove("ann")
    assert not list(library.path.glob("models/**/*.npy"))
    for path in library.path.glob("corpus/*.parquet"):
        assert "Secret" not in pl.read_parquet(path).write_json()
    library.listeners.add("ann")
    assert "Secret" not in artists(library, "ann")


def test_a_history_keeps_its_radio_when_a_small_playlist_comes(library, playlist):
    start = datetime.now(UTC) - timedelta(days=40)
    plays = [
        (f"{kind} {(day + n) % 8}", f"Song {day % 3}", start + timedelta(days=day, minutes=4 * n))
        for day, kind in enumerate(["Jazz", "Punk"] * 15)
        for n in range(8)
    ]
    events = pl.DataFrame(plays, ["artist", "title", "time"], orient="row")
    library.add([Reading("/history", "Last.fm", events=events)], "ann")
    tastes = library.listener("ann").tastes().height
    library.add([playlist("/small", *(f"Stranger {n} - Hit" for n in range(21)))])

    assert library.listener("ann").tastes().height == tastes == 2
    radio = library.radio("ann", 20, seed=1)
    assert radio["artist"].is_in(events["artist"].implode()).sum() >= 10
    assert library.browse("ann").search("stranger")["tracks"]
    library.listeners.add("bob")
    assert not library.browse("bob").search("jazz")["tracks"]
    assert len(library.catalog()) == 21

    library.remove("/history")
    assert not library.browse("ann").search("jazz")["tracks"]
