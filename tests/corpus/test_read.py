"""`segue.read`, an import and `Corpus.from_frame` find the same music in the same data."""

from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

import segue
from segue.core.errors import InputError
from segue.corpus.columns import COLUMN_OF
from segue.formats.read import read_sources
from segue.library.library import Library


def mp3(artist, title):
    frames = {b"TPE1": b"\0" + artist.encode(), b"TIT2": b"\0" + title.encode()}
    tag = b"".join(key + len(body).to_bytes(4) + b"\0\0" + body for key, body in frames.items())
    return b"ID3\3\0\0" + len(tag).to_bytes(4) + tag + bytes(200)


def imported(folder, sources):
    library = Library(folder / "library")
    assert not library.add(read_sources(sources)).failures
    corpus = library.corpus()
    return corpus.select(np.flatnonzero(corpus.playlists["source"].is_not_null()))


def music(corpus):
    tracks = corpus.tracks.select("track_id", "artist", "title")
    return tracks.rows(), [tracks[corpus.playlist(p)].rows() for p in range(len(corpus))]


def test_relative_paths_name_the_audio_files_beside_them(tmp_path):
    folder = tmp_path / "music"
    folder.mkdir()
    names = [("Can", "Spoon"), ("Neu!", "Isi"), ("Faust", "Jennifer")]
    for number, name in enumerate(names):
        (folder / f"{number}.mp3").write_bytes(mp3(*name))
    (folder / "mix.m3u").write_text("2.mp3\n./0.mp3\n1.mp3\n")
    corpus = segue.read(folder)
    assert corpus.tracks.select("artist", "title").rows() == names
    assert corpus.plays.tolist() == [2, 0, 1]
    assert music(corpus) == music(imported(tmp_path, folder))


@pytest.mark.parametrize("seed", range(8))
def test_read_and_import_agree(tmp_path, seed):
    rng = np.random.default_rng(seed)
    folder = tmp_path / "music"
    (folder / "lists").mkdir(parents=True)
    names = [(f"Band {n % 4}", f"Song {n}") for n in range(12)]
    for n in rng.permutation(12)[:6]:
        (folder / f"{n}.mp3").write_bytes(mp3(*names[n]))

    def entry(n):
        forms = [f"../{n}.mp3", f"{folder}/{n}.mp3", f"D:\\Music\\{n}.mp3"]
        return rng.choice(["", "#EXTINF:200,{} - {}\n".format(*names[n])]) + rng.choice(forms)

    def row(n):
        artist, title = names[n]
        spelled = rng.choice([artist, artist.upper(), f"{artist} feat. Guest"])
        return f"show {rng.integers(3)},{rng.choice(['', f'id{n}'])},{spelled},{title}"

    for number in range(3):
        lines = map(entry, rng.integers(12, size=6))
        (folder / "lists" / f"{number}.m3u").write_text("\n".join(["#EXTM3U", *lines]))
        lines = map(row, rng.integers(12, size=8))
        table = "\n".join(["playlist,track_id,artist,title", *lines])
        (folder / f"{number}.csv").write_text(table)
    (folder / "copy.csv").write_text(table)
    sources = [[folder, folder / "0.csv"][i] for i in rng.permutation(2)]

    corpus = segue.read(sources)
    assert music(corpus) == music(imported(tmp_path, sources))
    assert corpus.playlists["playlist"].is_unique().all()


def test_tables_that_give_one_id_to_different_tracks_are_refused(tmp_path):
    (tmp_path / "a.csv").write_text("playlist,track_id,artist,title\nx,1,Can,Spoon\n")
    (tmp_path / "b.csv").write_text("playlist,track_id,artist,title\ny,1,Neu!,Isi\n")
    with pytest.raises(InputError, match=r"b\.csv: it gives the track_id '1' to 'Isi'"):
        segue.read(tmp_path)


def test_a_corpus_keeps_years_as_numbers_and_services_ids(tmp_path):
    table = "playlist,artist,title,year,external_id\nx,Can,Spoon,1972,deezer:1\n"
    (tmp_path / "a.csv").write_text(table)
    tracks = segue.read(tmp_path).tracks.drop("track_id")
    assert tracks.rows() == [("Can", "Spoon", 1972, "deezer:1")]


def both(tmp_path, columns):
    frame = pl.DataFrame(columns)
    frame.write_parquet(tmp_path / "plays.parquet")
    frames = frame, pd.DataFrame(columns)
    return [segue.read(tmp_path / "plays.parquet"), *map(segue.Corpus.from_frame, frames)]


@pytest.mark.parametrize(
    "stamp",
    [
        int,
        lambda s: s * 1000,
        lambda s: datetime.fromtimestamp(s, UTC),
        lambda s: datetime.fromtimestamp(s, UTC).isoformat(),
    ],
)
def test_sessions_of_items_go_in_order_of_time(tmp_path, stamp):
    times = [stamp(1_700_000_000 + seconds) for seconds in (60, 90_000, 0, 90_000, 30)]
    columns = {"session_id": [7, 8, 7, 8, 7], "item_id": list("abcde"), "timestamp": times}
    for corpus in both(tmp_path, columns):
        assert "".join(corpus.tracks["track_id"].gather(corpus.plays)) == "ceabd"
        assert corpus.playlists["date"].to_list() == [date(2023, 11, 14), date(2023, 11, 15)]
        assert corpus.tracks.columns == ["track_id", "artist", "title"]


def test_a_show_that_runs_past_midnight_keeps_its_order(tmp_path):
    columns = {"playlist": "x", "track_id": ["a", "b"], "date": "2024-03-01"}
    for corpus in both(tmp_path, columns | {"time": ["23:58", "00:02"]}):
        assert corpus.plays.tolist() == [0, 1] and corpus.tracks["track_id"][0] == "a"


@pytest.mark.parametrize("column", ["playlist", "artist", "title", "album", "curator", "position"])
def test_files_and_frames_take_the_same_names(tmp_path, column):
    columns = {"playlist": ["x", "x"], "artist": ["A", "B"], "title": ["1", "2"]}
    columns |= {"album": ["L", "M"], "curator": ["me", "me"], "position": [2, 1]}
    for alias in (alias for alias, ours in COLUMN_OF.items() if ours == column):
        renamed = {alias.title() if name == column else name: v for name, v in columns.items()}
        for corpus in both(tmp_path, renamed):
            played = corpus.tracks["artist", "title", "album"][corpus.plays]
            assert played.rows() == [("B", "2", "M"), ("A", "1", "L")]
            assert corpus.playlists["playlist", "curator"].rows() == [("x", "me")]
