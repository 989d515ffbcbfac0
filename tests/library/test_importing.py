import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segue.core.errors import InputError, NotFoundError
from segue.corpus.curation import Limits
from segue.formats.reading import MUSIC_FOLDER, Reading
from segue.library.library import Library
from segue.radio.personal.event import Event


def folder(source, *paths, **columns):
    """Files at "artist/album/title.mp3"."""
    artists, albums, titles = zip(*(path[:-4].split("/")[-3:] for path in paths), strict=True)
    locations = [f"{source}/{path}" for path in paths]
    tags = {"artist": artists, "album": albums, "title": titles, "location": locations}
    return Reading(source, MUSIC_FOLDER, tracks=pl.DataFrame(tags | columns))


def paths(source, *locations):
    return Reading(source, "M3U", plays=pl.DataFrame({"playlist": "list", "location": locations}))


def server(ids, titles):
    tracks = {"external_id": [f"subsonic:{i}" for i in ids], "artist": "A", "title": titles}
    return Reading("subsonic:home", "Subsonic", tracks=pl.DataFrame(tracks | {"owned": True}))


def id_of(library, title):
    return library.catalog().tracks.filter(title=title)["track_id"].item()


def test_importing_again_or_a_copy_adds_nothing(library, playlist, played):
    first, second = playlist("/a", "A - 1", "B - 2"), playlist("/b", "B - 2", "C - 3", album="X")
    library.add([first, second, first])
    stamp, version = library.stamp(), library.snapshot().corpus_version
    assert not library.add([first]).changed
    assert not library.add([second, first]).changed
    assert library.stamp() == stamp

    library.add([playlist("/copy/a", "A - 1", "B - 2")])
    assert library.snapshot().corpus_version == version
    assert played(library) == [["A - 1", "B - 2"], ["B - 2", "C - 3"]]


def test_a_changed_file_replaces_its_earlier_import(library, playlist, played):
    library.add([playlist("/a", "A - 1", "B - 2"), playlist("/b", "B - 2")])
    assert library.add([playlist("/a", "C - 3", "B - 2")]).new_tracks == 1
    assert played(library) == [["C - 3", "B - 2"], ["B - 2"]]
    assert len(library.catalog()) == 2


def test_an_id_resolves_after_merges_and_removals(library, playlist):
    library.add([playlist("/a", "A - One", isrc="USAAA0000001"), playlist("/b", "A - Uno")])
    issued = [id_of(library, "One"), id_of(library, "Uno")]
    library.add([playlist("/c", "A - Uno", isrc="USAAA0000001")])
    assert library.resolve([*issued, "other"]) == [issued[0], issued[0], "other"]

    library.add([playlist("/d", "A - Eins", isrc="USAAA0000001", track_id="mine")])
    assert library.resolve(issued) == ["mine", "mine"]
    library.remove("/a", "/c", "/d")
    assert set(library.resolve([*issued, "mine"])) == {id_of(library, "Uno")}


SOURCES = st.sampled_from(["/a", "/b", "/c"])
ENTRIES = st.lists(st.tuples(st.integers(1, 4), st.integers(1, 5)), max_size=3)


@settings(max_examples=6)
@given(st.lists(st.tuples(SOURCES, ENTRIES), min_size=3, max_size=6))
def test_the_corpus_depends_only_on_what_is_there_now(tmp_path_factory, playlist, steps):
    def shape(library):
        corpus = library.corpus()
        order = corpus.playlists["source"].arg_sort().to_numpy().astype(int)
        plays = corpus.select(order).plays.tolist()
        return len(corpus.listed), [plays.index(track) for track in plays]

    library, fresh = (Library(tmp_path_factory.mktemp("library")) for _ in range(2))
    latest, issued = {}, set()
    for source, entries in steps:
        names, codes = [f"A - {t}" for t, _ in entries], [f"USAAA000000{c}" for _, c in entries]
        latest[source] = playlist(source, *names, isrc=codes) if entries else Reading(source, "M3U")
        library.add([latest[source]])
        issued |= set(library.catalog().tracks["track_id"])
        resolved = library.resolve(issued)
        assert library.resolve(resolved) == resolved
    fresh.add(latest.values())
    assert shape(library) == shape(fresh)


def test_two_tables_that_use_one_id_for_two_tracks_do_not_mix(library, playlist, played):
    library.add([playlist("/a", "A - One", track_id="1")])
    summary = library.add([playlist("/b", "B - Two", track_id="1"), playlist("/c", "C - Three")])
    assert [failure.source for failure in summary.failures] == ["/b"]
    assert played(library) == [["A - One"], ["C - Three"]]
    assert not library.add([playlist("/a", "B - Two", track_id="1")]).failures


@pytest.mark.parametrize("folder_first", [True, False])
def test_paths_resolve_against_the_music_folder(library, folder_first):
    music = folder("/music", "Björk/Post/Army of Me.mp3", "A/Hits/01.mp3", "B/Hits/01.mp3")
    written = {
        "/music/A/Hits/01.mp3": "A - 01",
        "D:\\My Music\\BJÖRK\\Post\\Army of Me.mp3": "Björk - Army of Me",
        "/Users/x/Bjo\u0308rk/Post/Army of Me.mp3": "Björk - Army of Me",
        "/mnt/Bj%C3%B6rk/Post/Army%20of%20Me.mp3": "Björk - Army of Me",
        "Macintosh HD:Music:B:Hits:01.mp3": "B - 01",
        "..\\music\\B\\Hits\\01.mp3": "B - 01",
        "A/Hits/01.mp3": "A - 01",
        "Post/Army of Me.mp3": "Björk - Army of Me",
        "Hits/01.mp3": "01",
        "/other/Cover/Post/Army of Me.mp3": "Army of Me",
    }
    readings = [music, paths("/lists/x.m3u", *written), paths("/music/B/Hits/x.m3u", "01.mp3")]
    for reading in readings if folder_first else readings[::-1]:
        library.add([reading])
    corpus = library.corpus()
    found = {s: corpus.playlist(p) for p, s in enumerate(corpus.playlists["source"])}
    assert list(map(corpus.listed.label, found["/lists/x.m3u"])) == list(written.values())
    assert corpus.listed.label(found["/music/B/Hits/x.m3u"][0]) == "B - 01"


def test_a_folder_that_has_moved_is_played_from_its_new_place(library, played):
    library.add([folder("/old", "A/X/1.mp3"), paths("/x.m3u", "C:\\A\\X\\1.mp3")])
    library.add([folder("/new", "A/X/1.mp3")])
    assert library.catalog().tracks["location"].to_list() == ["/new/A/X/1.mp3"]
    assert library.snapshot()["audio"]["location"][0] == "/new/A/X/1.mp3"
    assert played(library) == [["A - 1"]]


def test_a_retagged_file_keeps_its_history(library):
    library.add([folder("/music", "A/X/Typo.mp3")])
    library.listeners.add("ann")
    library.listeners.record("ann", Event("banned", track_id=id_of(library, "Typo")))
    library.add([folder("/music", "A/X/Typo.mp3", title="Right")])
    assert library.listeners.events("ann")["track_id"].item() == id_of(library, "Right")


def test_albums_are_weak_playlists_only_where_playlists_leave_a_gap(library, playlist, played):
    files = "A/X/b.mp3", "A/X/a.mp3", "A/X/CD 2/c.mp3", "B/Y/d.mp3"
    tags = {"artist": list("AAAB"), "album": list("XXXY"), "disc_number": [1, 1, 2, 1]}
    library.add([folder("/m", *files, **tags, track_number=[1, 2, 1, 1]), playlist("/p", "b - D")])
    assert played(library) == [["B - d"], ["A - b", "A - a", "A - c"]]
    assert library.corpus().weights.tolist() == pytest.approx([1, 0.1])
    assert library.playlists()["playlist"].to_list() == ["p"]


def test_a_server_may_renumber_its_tracks(library):
    library.add([server([1, 2], ["One", "Two"])])
    one, two = id_of(library, "One"), id_of(library, "Two")
    library.add([server([2, 3], ["One", "Two"])])
    assert library.snapshot().external_ids("subsonic").rows() == [(one, "2"), (two, "3")]
    assert library.resolve([one, two]) == [one, two]
    assert library.catalog().tracks["owned"].all()


def test_curation_judges_only_the_new_playlists(library, playlist, played):
    library.add([playlist("/own", "A - 1")])
    readings = [playlist("/short", "Z - 9"), playlist("/long", "A - 1", "B - 2")]
    summary = library.add(readings, curated=Limits(min_minutes=5, min_artists=1))
    assert played(library) == [["A - 1"], ["A - 1", "B - 2"]]
    assert "rejected 1 playlist: shorter than 5 minutes" in summary.lines()
    assert len(library.catalog()) == 2


def test_removal(library, playlist):
    names = {"/x/mix": "A - 1", "/y/mix": "B - 2", "/y/other": "C - 3", "/yy/last": "D - 4"}
    library.add([playlist(source, name) for source, name in names.items()])
    with pytest.raises(InputError, match="2 sources have a playlist named 'mix'"):
        library.remove("mix")
    with pytest.raises(NotFoundError, match="'nothing'"):
        library.remove("other", "nothing")
    with pytest.raises(InputError):
        library.remove("")
    assert library.remove("MIX", source="/x/mix").playlists == 1
    assert library.remove("/y").playlists == 2
    assert library.catalog().tracks["artist"].to_list() == ["D"]


def test_a_model_is_refitted_with_its_settings_and_only_when_stale(library, playlist):
    with pytest.raises(InputError, match="segue import"):
        library.predictor("hierarchical")
    assert not library.path.exists()
    library.add([playlist("/a", "A - 1", "B - 2", mood=["up", "down"])])
    fitted = library.fit("hierarchical", layers=["mood"]).predictor
    history = pl.DataFrame({"kind": "played", "artist": ["Z"], "title": "Private"})
    library.add([Reading("/history", "Last.fm", events=history)], "ann")
    assert library.predictor("hierarchical") is fitted

    Library(library.path).add([playlist("/b", "B - 2", "C - 3")])
    refitted = library.predictor("hierarchical")
    assert (len(refitted.catalog), list(refitted.layers)) == (3, ["mood", "track"])


def test_the_summary_names_a_playlist_file_that_has_gone(library, playlist, tmp_path):
    read, kept, gone = (playlist(str(tmp_path / name), f"A - {name}") for name in "abc")
    (tmp_path / "b").touch()
    assert not library.add([read, kept, gone]).notes
    (note,) = library.add([read]).notes
    assert note.startswith(f"1 file imported earlier, such as {tmp_path / 'c'},")


def test_a_listener_is_told_that_playlists_are_shared(library, playlist):
    assert "shared" in library.add([playlist("/a", "A - 1")], "ann").notes[0]
