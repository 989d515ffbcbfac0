"""Every recording can be played, and the file that plays is the one that is described."""

import random
from contextlib import ExitStack
from pathlib import Path

import polars as pl
import pytest

from segue.formats.reading import Reading
from segue.library.library import Library

ISRC = "USAAA0000001"


def file(title, artist="A", **tags):
    return {"artist": artist, "title": title, **tags}


APART = {
    "recording ids": [file("Song", mbid=n) for n in range(3)],
    "lengths": [file("Song", seconds=4), file("Song", seconds=9)],
    "places on an album": [file("Song", album="X", number=n) for n in (1, 4)],
    "intros": [file("Intro", album=album, number=1) for album in "XYZ"],
    "movements": [file("II. Adagio molto", album=f"Symphony {n}", number=2) for n in (5, 7)],
    "untitled": [file("[untitled]", album="X")] * 3,
    "unknown": [file("Track 1", "Unknown", album="Unknown Album", number=1)] * 2,
    "an ISRC on an album": [file(f"Song {n}", isrc=ISRC) for n in range(5)],
    "an ISRC on two songs": [file("One", isrc=ISRC), file("Two", isrc=ISRC)],
    "an ISRC of two artists": [file("One", isrc=ISRC), file("Two", "B", isrc=ISRC)],
}
COPIES = {
    "a best-of": [file("Song", album="X", number=3), file("Song", album="Best Of", number=9)],
    "a remaster": [file("Song", isrc=ISRC), file("Song (2011 Remaster)", isrc="USAAA1100001")],
    "a longer fade": [file("Song", seconds=4), file("Song", seconds=5)],
    "one id": [file("Intro", album="X", mbid=1), file("Intro", album="Box", mbid=1)],
    "two rips": [file("Intro", album="X", number=1)] * 2,
    "one tagged with an id": [file("Song", mbid=1), file("Song")],
}


@pytest.mark.parametrize("case", [*APART, *COPIES])
def test_which_files_are_one_track(library, music, song, streams, case):
    files = (APART | COPIES)[case]
    for n, tags in enumerate(files):
        song(music / f"folder {n}" / f"file {n}.mp3", **tags)
    lines = library.import_(music).lines()
    assert len(streams(library)) == (len(files) if case in APART else 1)
    assert any(line.startswith("2 files gave 1 track") for line in lines) == (case in COPIES)


def test_the_copies_can_be_listed(library, music, song, streams, segue_cli):
    first, second = (song(music / f"{album}.mp3", "A", "Song", album=album) for album in "XY")
    song(music / "other.mp3", "A", "Other")
    assert f"  {first} = {second}" in library.import_(music).lines()
    rows = pl.read_csv(segue_cli("files", "copies", "--format", "csv").out.encode())
    assert rows["copy"].to_list() == [str(first), str(second)]
    assert rows["track_id"].to_list() == [streams(library)[first]] * 2


def test_a_copy_plays_while_the_described_file_is_out_of_reach(library, music, song, streams):
    first, second = (song(music / f"{album}.mp3", "A", "Song", album=album) for album in "XY")
    library.import_(music)
    track = {"track_id": streams(library)[first]}
    first.unlink()
    assert library.audio.open(track, "", {}, ExitStack()) == second


def test_an_entry_goes_to_the_file_that_fits_it_best(library, music, song, listed, tmp_path):
    x, y = (song(music / f"{album}.mp3", "A", "Intro", album=album) for album in "XY")
    short, long = (song(music / f"{n}.mp3", "A", "Song", seconds=n) for n in (4, 30))
    table = tmp_path / "list.csv"
    table.write_text(
        "artist,title,album,duration\nA,Intro,Y,\nA,Song,,29\nA,Intro,X (Deluxe),\nA,Song,,5\n"
    )
    library.import_([table, music])
    assert listed(library) == list(map(str, [y, long, x, short]))


def test_a_server_and_a_catalog_keep_namesakes_apart_too(library):
    intros = pl.DataFrame({"artist": "A", "title": "Intro", "album": ["X", "Y"], "owned": True})
    songs = intros.with_columns(external_id=pl.Series(["subsonic:1", "subsonic:2"]))
    catalog = intros.with_columns(category=pl.Series(["x", "y"]))
    for reading in (
        Reading("/c.csv", "table", tracks=catalog),
        Reading("subsonic", "", tracks=songs),
    ):
        library.add([reading])
        tracks = library.catalog().tracks.sort("album")
        assert tracks.select("album", "category").rows() == [("X", "x"), ("Y", "y")]
    assert library.snapshot().external_ids("subsonic")["track_id"].equals(tracks["track_id"])


def test_ids_stay_with_their_files_as_namesakes_come_and_go(library, music, song, streams):
    issued = {}
    for album in "MZA":
        song(music / f"{album}.mp3", "A", "Intro", album=album)
        library.import_(music)
        assert issued.items() < (issued := streams(library)).items()
    first = music / "M.mp3"
    first.unlink()
    library.import_(music)
    assert library.resolve([issued[first]]) == [issued.pop(first)]
    assert streams(library) == issued

    history = pl.DataFrame({"kind": "played", "artist": ["A"], "title": "Intro"})
    library.add([Reading("/history", "Last.fm", events=history)], "ann")
    assert library.listeners.events("ann")["track_id"].item() in issued.values()


def test_a_play_is_not_misled_by_a_code_that_many_songs_have(library, music, song, streams):
    for title in ("One", "Two", "Three"):
        last = song(music / f"{title}.mp3", "A", title, isrc=ISRC)
        library.import_(music)
    history = pl.DataFrame({"kind": "played", "artist": ["A"], "title": "Three", "isrc": ISRC})
    library.add([Reading("/history", "Last.fm", events=history)], "ann")
    assert library.listeners.events("ann")["track_id"].item() == streams(library)[last]


@pytest.mark.parametrize(
    ("tagged", "written", "same"),
    [
        ("Calvin Harris, Dua Lipa", "Calvin Harris", True),
        ("Calvin Harris", "Calvin Harris & Dua Lipa", True),
        ("Calvin Harris/Dua Lipa", "Dua Lipa, Calvin Harris", True),
        ("Calvin Harris {Ft. Dua Lipa}", "Calvin Harris", True),
        ("Calvin Harris, Dua Lipa", "Calvin Harris, Rihanna", False),
        ("Earth, Wind & Fire", "Earth", False),
        ("AC/DC", "DC", False),
    ],
)
def test_a_credit_may_name_more_or_fewer_artists(library, music, song, tagged, written, same):
    song(music / "1.mp3", tagged, "One Kiss")
    (music / "list.m3u").write_text(f"#EXTM3U\n#EXTINF:4,{written} - One Kiss\nC:\\x\\y.mp3\n")
    library.import_(music)
    assert len(library.catalog()) == (1 if same else 2)


def test_a_scrobble_finds_a_file_by_its_first_artist(library, music, song, streams):
    file = song(music / "1.mp3", "Calvin Harris, Dua Lipa", "One Kiss")
    history = pl.DataFrame({"kind": "played", "artist": ["Calvin Harris"], "title": "One Kiss"})
    library.add([Reading("/history", "Last.fm", events=history)], "ann")
    library.import_(music)
    assert library.listeners.events("ann")["track_id"].item() == streams(library)[file]


def random_recordings(rng):
    """The tags of each copy of each recording. Namesakes differ in one way that must suffice."""
    recordings = []
    for n in range(14):
        title = rng.choice(["Intro", "Allegro", "[untitled]", "Track 1", "Song", "Other", None])
        stock = title not in ("Song", "Other")
        tags = file(title, rng.choice(["A", "Unknown"]), isrc=rng.choice([None, ISRC]))
        recordings.append(tags | {"stock": stock, "n": n})
    ways = {}
    for tags in recordings:
        n, stock = tags.pop("n"), tags.pop("stock")
        choices = ["mbid", "seconds", "number", *["album"] * stock]
        way = ways.setdefault((tags["artist"], tags["title"]), rng.choice(choices))
        tags |= {
            "mbid": {"mbid": n},
            "seconds": {"seconds": 2 + 5 * n},
            "number": {"album": "X", "number": n + 1},
            "album": {"album": f"Album {n}", "number": 1},
        }[way]
        # A copy that has no title, or a stock one and no place, cannot be known for a copy.
        may_copy = tags["title"] and not (stock and way == "seconds")
        yield [tags] * (rng.choice([1, 2]) if may_copy else 1)


@pytest.mark.parametrize("seed", range(4))
def test_each_recording_streams_as_described_in_any_order_of_imports(tmp_path, song, streams, seed):
    rng = random.Random(seed)
    roots, truth = [tmp_path / name for name in ("one", "two", "three")], {}
    for number, copies in enumerate(random_recordings(rng)):
        for tags in copies:
            path = rng.choice(roots) / f"d{len(truth)}" / f"f{len(truth)}.mp3"
            truth[song(path, **tags)] = number, tags
    playlist = tmp_path / "all.m3u"
    playlist.write_text("\n".join(map(str, truth)))

    for turn in range(2):
        library, issued = Library(tmp_path / f"library {turn}"), {}
        for source in rng.sample([*roots, playlist], 4):
            library.import_(source)
            now = {truth[path][0]: track for path, track in streams(library).items()}
            assert issued.items() <= (issued := now).items()
        assert len(issued) == len(library.catalog()) == 14
        for track in library.catalog().tracks.iter_rows(named=True):
            path = Path(track["location"])
            tags = truth[path][1]
            assert track["title"] == (tags["title"] or path.stem)
            assert track["duration"] == pytest.approx(tags.get("seconds", 4), abs=0.5)
            assert track.get("album") == tags.get("album")
        played = library.catalog().tracks["track_id"].gather(library.corpus().playlist(0))
        assert played.to_list() == [issued[number] for number, _ in truth.values()]
