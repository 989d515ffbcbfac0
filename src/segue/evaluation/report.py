"""A report is a frame with a row per model. Each row says what data it was measured on."""

import hashlib
from importlib.metadata import version
from typing import Any

import numpy as np
import polars as pl

from segue.core.arrays import Mask, row_numbers
from segue.corpus.corpus import Corpus
from segue.corpus.splits import Split, places_of

COPIED_RUN = 5


def split_facts(split: Split) -> dict[str, Any]:
    positions, tested = split.positions(), int(split.held_out.sum())
    playlists = np.unique(row_numbers(split.test.offsets)[positions])
    return {
        "train_playlists": len(split.train),
        "test_playlists": len(split.test),
        "duplicate_playlists": split.duplicates,
        "undated_playlists": split.undated,
        "late_plays": split.late_plays,
        "tracks": len(split.train.listed),
        "unknown_plays": split.unknown_plays,
        "unknown_share": split.unknown_plays / (split.unknown_plays + tested),
        "transitions": len(positions),
        "transitions_per_playlist": len(positions) / len(playlists),
    }


def copied_share(split: Split) -> float:
    """The share of test positions that end a run of `COPIED_RUN` plays which training also has."""
    trained = _runs(split.train, np.ones(len(split.train.plays), np.bool_))
    copied = _runs(split.test, split.held_out).is_in(trained.implode())
    return int(copied.sum()) / len(split.positions())


def _runs(corpus: Corpus, last: Mask) -> pl.Series:
    """A 64-bit hash of each run of `COPIED_RUN` plays in a playlist that ends on one of `last`."""
    ends = np.flatnonzero(last & (places_of(corpus) >= COPIED_RUN))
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
