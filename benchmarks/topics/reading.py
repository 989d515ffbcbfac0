"""Reading: the Million Playlist Dataset against JSON libraries, and growth with the input."""

import multiprocessing
import struct
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.harness import Figure, best_time, speedup
from benchmarks.slice_rivals import as_corpus, by_msgspec, by_polars
from segue.core.threads import in_threads
from segue.formats.options import ReadOptions
from segue.formats.read import read_sources
from segue.importing.read import read_corpus

SLICES = 24


def write_slices(folder: Path, slices: int) -> None:
    """Indented and sized as the data set's own: 1,000 playlists and 66,000 plays in each.

    Popularity is skewed so that, as there, a slice has about 35,000 different tracks.
    """
    rng = np.random.default_rng(0)
    fields = {
        "pos": "%d",
        "artist_name": '"Artist %d"',
        "track_uri": '"spotify:track:%022d"',
        "artist_uri": '"spotify:artist:%022d"',
        "track_name": '"The Title Of %d"',
        "album_uri": '"spotify:album:%022d"',
        "duration_ms": "%d",
        "album_name": '"An Album Called %d"',
    }
    lines = ", \n".join(f'{" " * 20}"{key}": {value}' for key, value in fields.items())
    play = f"{' ' * 16}{{\n{lines}\n{' ' * 16}}}"
    for first in range(0, slices * 1_000, 1_000):
        playlists = []
        for pid in range(first, first + 1_000):
            tracks = (200 * 11_000 ** rng.random(rng.integers(5, 128)) ** 1.5).astype(int).tolist()
            plays = ", \n".join(
                play % (i, t // 8, t, t // 8, t, t // 3, 120_000 + t % 200_000, t // 3)
                for i, t in enumerate(tracks)
            )
            about = f'"name": "Mix", "pid": {pid}, "modified_at": 1493424000, "num_followers": 1'
            playlists.append(f'{{{about}, "tracks": [\n{plays}\n]}}')
        text = f'{{"info": {{"version": "v1"}}, "playlists": [{", ".join(playlists)}]}}'
        (folder / f"mpd.slice.{first}-{first + 999}.json").write_text(text)


def against_libraries(folder: Path) -> Iterator[Figure]:
    """The scanner earns its place by saving a fifth of the time: 1.25 times as fast."""
    paths = sorted(folder.iterdir(), key=lambda path: (len(path.name), path))
    plays = read_corpus(folder).plays
    ours = best_time(lambda: read_corpus(folder))
    # msgspec holds the GIL, so it gets a process for each core.
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as processes:
        rivals = {
            "Polars": lambda: as_corpus(in_threads(by_polars, paths)),
            "msgspec": lambda: as_corpus(processes.map(by_msgspec, paths)),
        }
        for name, read in rivals.items():
            assert np.array_equal(read().plays, plays)
            title = f"{SLICES} Million Playlist slices, against {name} on all cores"
            yield speedup(title, ours, best_time(read, 2), 1.25)


def write_history(folder: Path, plays: int) -> None:
    """One file in the layout of Spotify's extended history."""
    times = np.datetime_as_string(np.datetime64("2015-01-01", "s") + 200 * np.arange(plays))
    rows = (
        f'{{"ts":"{at}Z","platform":"android","ms_played":{i % 200_000},"ip_addr":"192.0.2.1",'
        f'"master_metadata_track_name":"Title {i % 30_000}","reason_end":"trackdone",'
        f'"master_metadata_album_artist_name":"Artist {i % 3_000}","skipped":false,'
        f'"master_metadata_album_album_name":"Album {i % 6_000}","incognito_mode":false}}'
        for i, at in enumerate(times)
    )
    (folder / "history.json").write_text("[" + ",\n".join(rows) + "]")


def write_playlists(folder: Path, files: int) -> None:
    for i in range(files):
        entries = (f"#EXTINF:200,Artist {j % 99} - Title {j}\n{j}.mp3\n" for j in range(i, i + 25))
        (folder / f"{i}.m3u").write_text("#EXTM3U\n" + "".join(entries))


def write_music(folder: Path, files: int) -> None:
    """FLAC files that have their tags and no audio, a hundred to a folder."""
    stream = bytes(10) + (44_100 << 44 | 1 << 41 | 15 << 36 | 200 * 44_100).to_bytes(8) + bytes(16)
    for i in range(files):
        tags = [f"ARTIST=Artist {i // 50}", f"TITLE=Title {i}", f"ALBUM=Album {i // 10}"]
        block = struct.pack("<II", 0, len(tags))
        block += b"".join(struct.pack("<I", len(tag)) + tag.encode() for tag in tags)
        path = folder / str(i // 100) / f"{i}.flac"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(b"fLaC\0\0\0\x22" + stream + b"\x84" + len(block).to_bytes(3) + block)


def growth(name: str, write: Callable[[Path, int], None], size: int) -> Iterator[Figure]:
    """Ten times the input should take about ten times as long."""
    seconds = []
    for count in (size // 10, size):
        with tempfile.TemporaryDirectory() as temporary:
            write(Path(temporary), count)
            start = time.perf_counter()
            readings = list(read_sources(temporary))
            seconds.append(time.perf_counter() - start)
            if write is write_music and count == size:
                files = readings[0].tracks.select("location", "size", "modified").iter_rows()
                options = ReadOptions(known_files={path: rest for path, *rest in files})
                again = best_time(lambda: list(read_sources(temporary, options)), 1)  # noqa: B023
                yield speedup(
                    f"rescan of {size:,} unchanged files, against the first", again, seconds[1]
                )
    detail = f"{seconds[1]:.3g} s against {seconds[0]:.3g} s"
    yield Figure(
        f"{size:,} {name}, against a tenth", seconds[1] / seconds[0], at_most=13, detail=detail
    )


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as temporary:
        write_slices(Path(temporary), SLICES)
        yield from against_libraries(Path(temporary))
    yield from growth("plays of history", write_history, 1_000_000)
    yield from growth("M3U files", write_playlists, 10_000)
    yield from growth("tagged files", write_music, 100_000)
