"""What the owner does without a terminal: folders, questions, undoing and listeners."""

import io
import re
import zipfile

import polars as pl
import pytest

from segue.formats.reading import Reading
from segue.library.library import Library
from segue.library.reports import without_commands
from tests.audio_files import flac
from tests.server.test_changes import finished

HISTORY = "played_at,artist,title\n03/04/2024 10:00,A,One\n05/04/2024 10:00,B,Two\n"
OPTION = re.compile(r"--[a-z]|`segue")


@pytest.fixture
def library(library_path, monkeypatch):
    """Empty, and never fitted: these tests need no model."""
    monkeypatch.setattr(Library, "keep_up", lambda library: None)
    monkeypatch.setattr("segue.server.service.Service.ready", True)
    return Library(library_path)


@pytest.fixture
def owner(sign_in):
    return sign_in("owner")


@pytest.fixture
def music(tmp_path):
    for name in ("b/One", "b/Two", "A/Three", ".hidden/Four"):
        file = tmp_path / "music" / f"{name}.flac"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(flac("ARTIST=Band", f"TITLE={file.stem}"))
    (tmp_path / "music" / "mix.m3u").write_text("b/One.flac\nA/Three.flac\n")
    return tmp_path / "music"


def scan(owner, path, **options):
    return finished(owner, owner.post("/imports/folder", json={"path": str(path), **options}))


def imports(owner):
    rows = owner.get("/imports").json()["imports"]
    return {row["source"]: (row["tracks"], row["playlists"], row["events"]) for row in rows}


def test_only_the_owner_may_look_or_manage(ann, music):
    calls = [
        ("GET", "/folders"),
        ("GET", "/imports"),
        ("GET", "/advice"),
        ("GET", "/listeners"),
        ("DELETE", "/imports?source=demo"),
        *(("POST", path) for path in ("/imports/folder", "/imports/rescan", "/imports/related")),
        *(("POST", path) for path in ("/listeners", "/listeners/token")),
    ]
    assert {ann.request(*call, json={"path": str(music)}).status_code for call in calls} == {403}


def test_folders_are_listed_and_bad_paths_explained(owner, music):
    folder = owner.get("/folders", params={"path": f"{music}/b/.."}).json()
    assert (folder["path"], folder["parent"]) == (str(music), str(music.parent))
    assert [place["name"] for place in folder["folders"]] == ["A", "b"]
    assert owner.get("/folders", params={"path": str(music / "b")}).json()["audio_files"] == 2
    for path, cause in {
        f"{music}/none": "no such file",
        f"{music}/mix.m3u": "not a directory",
        "music": "whole path",
        "/a\0b": "no path",
    }.items():
        assert cause in owner.get("/folders", params={"path": path}).json()["detail"]
    assert owner.post("/imports/folder", json={"path": owner.origin}).status_code == 422


def test_a_folder_is_scanned_rescanned_and_undone(owner, music):
    assert owner.get("/advice").json()["step"] == "add_music"
    assert scan(owner, music)["state"] == "done"
    assert imports(owner) == {str(music): (3, 1, 0)}
    assert owner.get("/advice").json()["step"] == "sync_related"
    (music / "b" / "Two.flac").unlink()
    finished(owner, owner.post("/imports/rescan", params={"source": str(music)}))
    assert imports(owner) == {str(music): (2, 1, 0)}
    assert finished(owner, owner.delete("/imports", params={"source": str(music.parent)}))["error"]
    undone = finished(owner, owner.delete("/imports", params={"source": str(music)}))
    assert undone["notes"] == ["Removed 1 playlist and 2 listed tracks."]
    assert imports(owner) == {} and (music / "b" / "One.flac").exists()


def test_each_import_is_undone_alone(library, music, tmp_path):
    (lists := tmp_path / "lists").mkdir()
    for file in (lists / "a.csv", lists / "b.csv", tmp_path / "c.csv", tmp_path / "d.csv"):
        file.write_text(f"playlist,artist,title\n{file.stem},A,One\n{file.stem},B,Two\n")
    library.import_([music, lists, tmp_path / "c.csv", tmp_path / "d.csv"])
    plays = pl.DataFrame({"playlist": "subsonic:playlist", "artist": ["A", "B"], "title": "X"})
    library.add([Reading(f"subsonic:playlist/{n}", "subsonic", plays) for n in (1, 2)])
    (tmp_path / "heard.csv").write_text(HISTORY)
    for listener in ("owner", "ann"):
        library.import_(tmp_path / "heard.csv", listener, date_format="day-first")
    left = library.imports("owner")
    names = {imported.source.removeprefix(f"{tmp_path}/") for imported in left}
    assert names == {"music", "lists", "c.csv", "d.csv", "heard.csv", "subsonic:playlist"}
    while left:
        library.undo_import(left.pop().source, "owner")
        assert library.imports("owner") == left
    assert library.listeners.events("ann").height == 2


def test_a_file_in_a_folder_asks_and_takes_an_answer(owner, music, library):
    (music / "heard.csv").write_text(HISTORY)
    job = scan(owner, music)
    (question,) = job["questions"]
    assert job["state"] == "done" and not OPTION.search(str(job))
    answers = {answer["label"]: answer["options"] for answer in question["answers"]}
    scan(owner, question["source"], **answers["3 April 2024"])
    assert [time.month for time in library.listeners.events("owner")["time"]] == [4, 4]


def test_an_answer_holds_for_its_own_file_of_a_zip(owner, library):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("sound.csv", "playlist,artist,title\nmix,A,One\nmix,B,Two\n")
        archive.writestr("odd.csv", "playlist,by whom,title,title\nodd,C,Three,3\n")

    def send(**query):
        reply = owner.post("/imports", params={"name": "a.zip", **query}, content=packed.getvalue())
        return finished(owner, reply)

    job = send()
    assert job["questions"]
    while job["questions"]:
        (question,) = job["questions"]
        job = send(only=question["source"], **question["answers"][0]["options"])
        assert "sound.csv" not in str(job) and not OPTION.search(str(job))
    assert imports(owner) == {"uploads/a.zip": (0, 2, 0)}


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("a --b.csv: read as cp1252; see --encoding", "a --b.csv: read as cp1252"),
        ("no column; it has 'a'. Name it with --column a=NAME", "no column; it has 'a'"),
        ("2 copies; `segue files copies` lists them all", "2 copies"),
        ("a RAR archive; unpack it first", "a RAR archive; unpack it first"),
    ],
)
def test_advice_for_a_terminal_is_left_out(line, shown):
    assert without_commands(line) == shown


def test_a_listener_is_added_and_a_new_token_ends_the_old(owner, sign_in, library):
    def name_of(invitation):
        login = {"Authorization": f"Bearer {invitation.json()['token']}"}
        me = sign_in().get("/me", headers=login).json()
        return me.get("name"), me.get("owner")

    first = owner.post("/listeners", json={"name": "bo"})
    assert name_of(first) == ("bo", False)
    assert owner.post("/listeners", json={"name": "bo"}).status_code == 422
    assert name_of(owner.post("/listeners/token", json={"name": "bo"})) == ("bo", False)
    assert name_of(first) == (None, None)
    assert library.listeners.default() == "owner"  # Or the next start would sign in as bo.
    assert owner.post("/listeners/token", json={"name": "owner"}).status_code == 422
    assert [row["name"] for row in owner.get("/listeners").json()["listeners"]] == ["bo", "owner"]
