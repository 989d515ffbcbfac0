import uuid
from contextlib import ExitStack

import pytest

from benchmarks.personal_files import silence, write_mp3
from segue.library.library import Library


@pytest.fixture
def library(library_path):
    return Library(library_path)


@pytest.fixture
def music(tmp_path):
    return tmp_path / "Music"


@pytest.fixture(scope="session")
def song():
    """Write a tagged file. `mbid` is any number."""

    def write(path, artist=None, title=None, seconds=4, mbid=None, **tags):
        if mbid is not None:
            tags["custom"] = f"MusicBrainz Track Id\0{uuid.UUID(int=mbid * 7919 + 1)}"
        tags |= {"artist": artist, "title": title}
        known = {name: value for name, value in tags.items() if value is not None}
        return write_mp3(path, silence(seconds), **known)

    return write


@pytest.fixture(scope="session")
def streams():
    """The id of each file that is streamed. It must be the file that the track describes."""

    def by_file(library):
        found = {}
        for track in library.catalog().tracks.filter("owned").iter_rows(named=True):
            file = library.audio.open(track, "", {}, ExitStack())
            assert str(file) == track["location"]
            found[file] = track["track_id"]
        return found

    return by_file


@pytest.fixture(scope="session")
def listed():
    """One column of the tracks of the only imported playlist."""

    def values(library, column="location"):
        corpus = library.corpus()
        (playlist,) = corpus.playlists["source"].is_not_null().arg_true()
        return corpus.listed.tracks[column].gather(corpus.playlist(playlist)).to_list()

    return values
