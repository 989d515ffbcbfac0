"""The corpus as one audience meets it: less others' private playlists, and with their history."""

from collections.abc import Callable
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from segue.catalog.tables import flattened, nested
from segue.core.arrays import Mask
from segue.corpus.corpus import Corpus
from segue.importing.privacy import owner
from segue.storage.snapshot import Snapshot


class Audience(NamedTuple):
    """All who learn from the same things, and so have one model. By default, the public."""

    owners: tuple[str, ...] = ()
    """Whose private playlists count."""
    listener: str | None = None
    """Whose history counts."""
    history: str = ""
    """A version of that history."""


class View(Snapshot):
    """Its `tracks` and `playlists` are the audience's. Its other tables are the whole library's."""

    def __init__(
        self, whole: Snapshot, audience: Audience, history: Callable[[], Corpus | None]
    ) -> None:
        super().__init__(whole.folder, whole.files)
        self._whole, self._audience, self._history = whole, audience, history
        if audience != Audience():
            whose = repr((audience.owners, audience.listener))
            self.private_key = sha256(whose.encode()).hexdigest()[:16]

    @property
    def is_empty(self) -> bool:
        return self._audience.listener is None and self._whole.is_empty

    @property
    def corpus_version(self) -> str:
        return f"{super().corpus_version} {self._audience.history}".strip()

    def copy_table(self, name: str, target: Path) -> None:
        self._read(name).write_parquet(target)

    def _read(self, name: str) -> pl.DataFrame:
        return self._own[name] if name in ("tracks", "playlists") else self._whole[name]

    @cached_property
    def _own(self) -> dict[str, pl.DataFrame]:
        tracks, playlists = self._whole["tracks"], self._whole._read("playlists")
        tracks, playlists = _visible(tracks, playlists, self._audience.owners)
        if history := self._history():
            tracks, playlists = _with_history(tracks, playlists, history)
        return {"tracks": tracks, "playlists": playlists}


def _visible(
    tracks: pl.DataFrame, playlists: pl.DataFrame, owners: tuple[str, ...]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Without others' private playlists, and the tracks that only those have brought."""

    def played_by(chosen: pl.DataFrame) -> Mask:
        return np.bincount(flattened(chosen["tracks"])[1], minlength=tracks.height) > 0

    hidden = ~owner(playlists).is_in(pl.Series(owners, dtype=pl.String).implode()).fill_null(True)
    visible = playlists.filter(~hidden)
    kept = played_by(visible) | ~played_by(playlists.filter(hidden)) | tracks["owned"].to_numpy()

    # Album order stands in only where no playlist has all of an album's tracks.
    real = visible["source"].is_not_null()
    offsets, plays = flattened(visible["tracks"])
    unplayed = np.flatnonzero(~played_by(visible.filter(real))[plays])
    needed = real.to_numpy() | (np.diff(unplayed.searchsorted(offsets)) > 0)

    numbers = np.cumsum(kept, dtype=np.int32) - 1
    visible = visible.with_columns(tracks=nested(offsets, numbers[plays])).filter(needed)
    return tracks.filter(kept), visible


def _with_history(
    tracks: pl.DataFrame, playlists: pl.DataFrame, history: Corpus
) -> tuple[pl.DataFrame, pl.DataFrame]:
    heard = history.listed.tracks
    new = heard.join(tracks, on="track_id", how="anti", maintain_order="left")
    tracks = pl.concat([tracks, new], how="diagonal_relaxed", rechunk=True)
    numbered = tracks.select("track_id", number=pl.int_range(pl.len(), dtype=pl.Int32))
    numbers = heard.join(numbered, on="track_id", maintain_order="left")["number"].to_numpy()
    sittings = history.playlists.with_columns(
        source=pl.lit("history"), tracks=nested(history.offsets, numbers[history.plays])
    )
    return tracks, pl.concat([playlists, sittings], how="diagonal_relaxed", rechunk=True)
