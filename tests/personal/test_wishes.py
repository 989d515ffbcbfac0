"""Favourites, unheard tracks, wildcards, folders, standing exclusions, guests and going on."""

import json
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

from segue.catalog.catalog import Catalog
from segue.core.errors import InputError, NotFoundError
from segue.library.library import Library
from segue.radio.filters import matching
from segue.radio.personal.event import Event
from segue.radio.personal.listener import Listener
from segue.radio.steering import Steering
from tests.audio_files import flac
from tests.personal.world import NOW, aired, event, frame, heard, listener, model, plays, track

SHELF = Catalog(
    pl.DataFrame(
        [
            ("a", "*NSYNC", "Pop", "Celebrity", "/music/Pop/NSYNC/1.mp3", "Pop"),
            ("b", "Björk feat. NSYNC Tribute", "Jóga (Live)", "Homogenic Live",
             "/music/Live/2.mp3", "Art Pop; Live"),
            ("c", "Live", "Lightning (1+1)", "Live", "C:\\Music\\Rock\\Live\\3.mp3", "Rock"),
            ("d", "Ester", "Live.mp3", None, "/music/Lively/Live.mp3", None),
        ],
        ["track_id", "artist", "title", "album", "location", "genre"],
        orient="row",
    )
)  # fmt: skip


@pytest.mark.parametrize(
    ("attribute", "name", "ids"),
    [
        ("album", "*live*", "bc"),
        ("album", "* Live", "b"),
        ("title", "*(1+1)", "c"),
        ("title", "joga*", "b"),
        ("track", "ester - *", "d"),
        ("genre", "*pop", "ab"),
        ("artist", "*NSYNC", "a"),
        ("artist", "*NSYNC*", "ab"),
        ("folder", "live", "bc"),
        ("folder", "/music/Live/", "b"),
        ("folder", "Rock\\Live", "c"),
        ("folder", "music/Live*", "bd"),
        ("folder", "/music", "abd"),
    ],
)
def test_wildcards_and_folders(attribute, name, ids):
    assert "".join(SHELF.tracks["track_id"].filter(matching(SHELF, attribute, [name]))) == ids


def test_a_pattern_that_fits_nothing_cannot_be_allowed():
    for attribute, name in (("folder", "/Live"), ("album", "*Dead*")):
        with pytest.raises(NotFoundError):
            matching(SHELF, attribute, [name])


def test_favourites_that_have_gone_unheard():
    liked = [track("jazz", artist) for artist in range(12)]
    events = [event("liked", id) for id in liked]
    events += [event("played", id, days=100) for id in liked[:3]]
    events += [event("played", id, days=400) for id in liked[:6]]
    person = listener([*events, event("played", liked[6], days=None), *heard("folk")])
    assert set(aired(person.station(Steering(favourites=True)), 12)["track_id"]) == set(liked)

    person.hear("skipped", "track", liked[3])
    person.hear("liked", "track", "soul-0-1")
    station = person.station(Steering(favourites=True, unheard_days=365))
    assert set(aired(station, 30)["track_id"]) == {*liked[4:], "soul-0-1"}


def test_a_short_history_counts_as_much_as_a_long_one():
    long = heard("jazz", each=7) * 20
    short = [*heard("metal", each=1), event("banned", subject="artist", artist="jazz 3")]
    rows = aired(Listener(model(), frame(long), NOW, [frame(short)]).station(seed=1), 300)
    assert 0.3 < (rows["style"] == "metal").mean() < 0.7
    assert 0.3 < (rows["style"] == "jazz").mean() < 0.7
    assert "jazz 3" not in rows["artist"]


@pytest.fixture
def library(library_path, tmp_path):
    live = pl.when(pl.col("track_id").str.contains("[0-3]$")).then(pl.lit("Live at Home"))
    plays().with_columns(album=live).write_csv(tmp_path / "plays.csv")
    library = Library(library_path)
    library.import_(tmp_path / "plays.csv")
    for name, genre in (("ann", "jazz"), ("bob", "metal")):
        library.listeners.add(name, [f"{genre} {number}" for number in range(2, 14)])
    return library


@pytest.fixture
def rows_of(segue_cli):
    def run(*arguments):
        status, out, err = segue_cli(*arguments, "--model", "hmm", "--seed", 1, "--format", "json")
        assert status == 0, err
        return pl.DataFrame(json.loads(out), infer_schema_length=None)

    return run


def test_a_standing_exclusion_holds_until_it_is_lifted(library, segue_cli, rows_of):
    assert segue_cli("listener", "ban", "ann", "--filter", "album=*Live*").status == 0
    library.bans.add("ann", filter=["ALBUM = *live*", "album=Live"])
    assert library.bans.of("ann").rows() == [("filter", "album=*Live*"), ("filter", "album=Live")]
    assert rows_of("radio", "--listener", "ann")["album"].is_null().all()
    assert rows_of("radio", "--listener", "bob", "--with", "ann")["album"].is_null().all()

    assert library.bans.lift("ann", filter="album=*live*").height == 1
    assert rows_of("radio", "--listener", "ann")["album"].is_not_null().any()
    for mistake in ("albun=*Live*", "Live"):
        with pytest.raises(InputError):
            library.bans.add("ann", filter=mistake)


def test_a_live_station_takes_up_a_guests_ban_and_outlasts_them(library):
    stations = library.stations
    id = stations.open("ann", library.plan(guests="bob", model="hmm", seed=1))

    def genres():
        slots = stations.next("ann", id, 60).slots
        return {slot.track_id.partition("-")[0] for slot in slots}

    assert {"jazz", "metal"} <= genres()
    library.bans.add("bob", genre="jazz")
    assert "jazz" not in genres()
    library.listeners.remove("bob")
    assert "jazz" in genres()
    with pytest.raises(NotFoundError, match="bob"):
        library.radio("ann", guests=["bob"])


def test_personal_filters_on_the_command_line(library, segue_cli, rows_of):
    assert "no favourites yet" in segue_cli("radio", "--listener", "ann", "--favourites").err
    library.listeners.record(
        "ann",
        Event("liked", "album", artist="soul 5", album="Live at Home"),
        Event("played", track_id="soul-5-0", time=datetime.now(UTC) - timedelta(days=300)),
    )
    rows = rows_of("radio", "--listener", "ann", "--favourites", "--unheard", 365, "-n", 3)
    assert set(rows["track_id"]) == {"soul-5-1", "soul-5-2", "soul-5-3"}


def test_going_on_from_a_file_of_names(library, segue_cli, tmp_path):
    before = library.generate(25, genre="folk", seed=1)
    library.write(before, tmp_path / "evening.m3u8")
    out = segue_cli("generate", "--from", tmp_path / "evening.m3u8", "--seed", 1, "--format=json")
    rows = pl.DataFrame(json.loads(out.out))
    assert not set(rows["track_id"]) & set(before["track_id"])
    assert (rows["genre"] == "folk").mean() > 0.8
    assert "nowhere.m3u" in segue_cli("generate", "--from", "nowhere.m3u").err


def test_going_on_from_a_file_of_paths(library_path, tmp_path):
    for name in "abcdef":
        (folder := tmp_path / "music" / name).mkdir(parents=True)
        (folder / "1.flac").write_bytes(flac(f"ARTIST={name.upper()}", f"TITLE=Song {name}"))
    library = Library(library_path)
    library.import_(tmp_path / "music")
    (tmp_path / "evening.m3u").write_text("music/a/1.flac\n/sd/Music/b/1.flac\nmusic/z/1.flac\n")
    rows = library.generate(4, after=tmp_path / "evening.m3u", model="hmm")
    assert sorted(rows["artist"]) == list("CDEF")


def test_the_wishlist_has_what_would_follow_the_listeners_music(library, segue_cli, tmp_path):
    assert "no track is owned" in segue_cli("wishlist").err
    tracks = plays().drop("playlist").unique("track_id", maintain_order=True)
    owned = tracks.filter(pl.col("track_id").str.ends_with("-0"))
    owned.write_csv(tmp_path / "owned.csv")
    library.import_(tmp_path / "owned.csv", catalog=True)
    first = library.wishlist(library.plan(), 20, "ann")
    library.bans.add("ann", artist=first["artist"][0])
    rows = pl.DataFrame(json.loads(segue_cli("wishlist", "--listener", "ann", "--format=json").out))
    assert rows.height == 20 and not set(rows["track_id"]) & set(owned["track_id"])
    assert (rows["genre"] == "jazz").mean() > 0.8
    assert first["artist"][0] not in rows["artist"]
