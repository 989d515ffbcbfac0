"""A report is a frame with a row per model. Each row says what data it was measured on."""

import hashlib
from importlib.metadata import version
from typing import Any

import numpy as np
import polars as pl

from segue.corpus.corpus import Corpus
from segue.corpus.splits import Split

COPIED_RUN = 5


def split_facts(split: Split) -> dict[str, Any]:
    return {
        "train_playlists": len(split.train),
        "test_playlists": len(split.test),
        "duplicate_playlists": split.duplicates,
        "undated_playlists": split.undated,
        "tracks": len(split.train.listed),
        "unknown_plays": split.unknown_plays,
        "unknown_share": split.unknown_plays / (split.unknown_plays + len(split.test.plays)),
        "transitions": len(split.positions()),
    }


def copied_share(split: Split) -> float:
    """The share of test positions that end a run of `COPIED_RUN` plays which training also has."""
    copied = _runs(split.test).is_in(_runs(split.train).implode())
    return int(copied.sum()) / len(split.positions())


def _runs(corpus: Corpus) -> pl.Series:
    """A 64-bit hash of each run of `COPIED_RUN` plays within a playlist."""
    places = np.arange(len(corpus.plays))
    ends = places[
        places - np.repeat(corpus.offsets[:-1], np.diff(corpus.offsets)) >= COPIED_RUN - 1
    ]
    return pl.DataFrame(
        {str(back): corpus.plays[ends - back] for back in range(COPIED_RUN)}
    ).hash_rows()


def data_facts(*corpora: Corpus) -> dict[str, str]:
    """The hash is of the playlists' track ids in order, whatever file or format they came from."""
    digest = hashlib.sha256()
    for corpus in corpora:
        tracks = corpus.played()
        track_ids = tracks.listed.tracks["track_id"]
        numbers = track_ids.rank("ordinal").to_numpy()[tracks.plays]
        digest.update(track_ids.sort().str.join("\0").item().encode())
        digest.update(numbers.astype("<i4").tobytes() + corpus.offsets.astype("<i8").tobytes())
    return {"data_hash": digest.hexdigest()[:16], "segue_version": version("segue")}


def report(rows: list[dict[str, Any]]) -> pl.DataFrame:
    """A measure that no model gives is still a column of numbers."""
    frame = pl.DataFrame(rows, infer_schema_length=None)
    return frame.cast({name: pl.Float64 for name, kind in frame.schema.items() if kind == pl.Null})
