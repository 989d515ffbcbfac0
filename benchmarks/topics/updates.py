"""What a change costs the model, whether the way there matters, and a small machine's fit."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

import segue
from benchmarks import personal_files
from benchmarks.harness import Figure, corpus_path, real_corpus
from benchmarks.topics.startup import GENERATE, SEGUE, seconds
from segue.corpus.splits import Split, split_by_playlist
from segue.models.base import Predictor, playlist_starts
from segue.storage.models import SMALL_CHANGE

KNOWN = ("Wiz Khalifa - Black And Yellow", "Usher - More")
SEEDS = {"yes_complete": [1], "wfmu": [1, 2, 3], "buried_treasure": range(1, 21)}
POSITIONS, K = 50_000, 20
MEASURED_FIT = """
import sys
from benchmarks.harness import peak_gigabytes
from segue.cli.main import run
assert run(["fit", "--library", sys.argv[1]]) == 0
print(peak_gigabytes())
"""


def run() -> Iterator[Figure]:
    for measure in _one_playlist_more, _scrobbles, _small_machine:
        with tempfile.TemporaryDirectory() as folder:
            yield measure(Path(folder))
    for name, seeds in SEEDS.items():
        splits = (split_by_playlist(real_corpus(name), seed=seed) for seed in seeds)
        kept, full = np.mean(list(map(_both_ways, splits)), 0)
        title = f"{name}: MRR with the oldest weights that are kept, against a full fit"
        detail = f"{kept:.4f} against {full:.4f}"
        yield Figure(title, 100 * (kept / full - 1), "%", at_least=-1, detail=detail)


def _one_playlist_more(folder: Path) -> Figure:
    library = {"SEGUE_LIBRARY": str(folder / "library")}
    seconds([SEGUE, "import", corpus_path("yes_complete")], 1, **library)
    usual, changed = seconds([SEGUE, *GENERATE], **library), []
    for turn in range(5):
        new, path = f"Newcomer {turn} - Debut", folder / f"{turn}.m3u"
        entries = (f"#EXTINF:200,{name}\n{name}.mp3\n" for name in (KNOWN[0], new, KNOWN[1]))
        path.write_text("#EXTM3U\n" + "".join(entries))
        commands = ["import", path], ["generate", "--from", new, "-n", "30"]
        changed.append([seconds([SEGUE, *command], 1, **library) for command in commands])
    importing, generating = min(changed, key=sum)
    return Figure(
        "import 3 tracks into yes_complete and generate from the new one, over a usual generate",
        (importing + generating) / usual,
        at_most=4,
        detail=f"{importing:.2f} s and {generating:.2f} s against {usual:.2f} s",
    )


def _scrobbles(folder: Path) -> Figure:
    personal_files.write_history(folder / "history", 50_000)
    library = segue.Library(folder / "library")
    library.import_(folder / "history", listener="me")
    used = [library.predictor(listener="me")]
    for turn in range(50):
        names = {"artist_name": f"Artist {turn}", "track_name": "New"}
        library.scrobble("me", [{"listened_at": int(time.time()) + turn, "track_metadata": names}])
        used.append(library.predictor(listener="me"))
    title = "refits in 50 scrobbles, in a library with only a history of 50,000 plays"
    refits = len({predictor.learned.mixture.tobytes() for predictor in used}) - 1
    return Figure(title, refits, "", at_most=0, detail=f"{len(set(used)) - 1} counted again")


def _small_machine(folder: Path) -> Figure:
    """The plays are in playlists, which costs a fit more than a history would."""
    personal_files.write_music(folder / "music", 50_000)
    rng = np.random.default_rng(0)
    tracks = (rng.integers(50_000, size=(4000, 1)) + rng.integers(600, size=(4000, 25))) % 50_000
    plays = personal_files.described(tracks.ravel()).select("artist", "title", "album")
    plays.with_columns(playlist=pl.int_range(pl.len()) // 25).write_csv(folder / "playlists.csv")
    segue.Library(folder / "library").import_([folder / "music", folder / "playlists.csv"])
    command = [sys.executable, "-c", MEASURED_FIT, folder / "library"]
    for _ in range(2):  # The first may compile.
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    title = "peak memory to fit 50,000 tracks and 100,000 plays"
    return Figure(title, 1000 * float(output.splitlines()[-1]), "MB", at_most=512)


def _both_ways(split: Split) -> tuple[float, float]:
    train = split.train
    earlier = np.random.default_rng(0).random(len(train)) > SMALL_CHANGE
    old = segue.fit(train.select(np.flatnonzero(earlier)).played()).predictor
    return _mrr(old.recounted(train), split), _mrr(segue.fit(train).predictor, split)


def _mrr(predictor: Predictor, split: Split) -> float:
    plays, ends = split.plays_for(predictor.catalog), split.positions(POSITIONS)
    starts = playlist_starts(split.test.offsets, ends)
    best = predictor.top_many([plays[a:b] for a, b in zip(starts, ends, strict=True)], K)
    hits = np.array([tracks for tracks, _ in best]) == plays[ends, None]
    return float((hits / np.arange(1, K + 1)).sum(1).mean())
