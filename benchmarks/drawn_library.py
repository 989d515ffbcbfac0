"""A drawn collection in a real library, which is given more data step by step."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import segue
from benchmarks.drawn_collection import PICKS, Collection


class DrawnLibrary:
    def __init__(self, collection: Collection, folder: Path) -> None:
        self.collection, self.folder = collection, folder
        self.library = segue.Library(folder / "library")
        self._listed = collection.tracks.with_columns(
            location=pl.format("/music/{}.mp3", pl.int_range(pl.len()))
        )
        self.add("tracks", self._listed, catalog=True)

    def add(self, name: str, table: pl.DataFrame, **options: Any) -> Path:
        """A table that is added under an earlier one's name replaces it."""
        path = self.folder / f"{name}.csv"
        table.write_csv(path)
        self.library.import_(path, **options)
        return path

    def add_playlists(self, count: int) -> int:
        """Returns how many there were to add."""
        playlists = self.collection.playlists(count)
        if playlists:
            self.add("playlists", self.collection.plays(playlists))
        return len(playlists)

    def numbers(self) -> np.ndarray:
        """Each of the collection's tracks' number in the library."""
        tracks = self.library.catalog().tracks.with_row_index("number")
        found = self._listed.join(tracks, on="location", how="left", maintain_order="left")
        # A copy was merged into an earlier track of its artist's.
        return found["number"].fill_null(strategy="forward").to_numpy().astype(np.int32)

    def judge(
        self, model: segue.Model | None = None, listener: str | None = None
    ) -> tuple[float, float]:
        """The closeness and the variety of its radio: the library's own, or else a `model`'s."""
        collection, numbers = self.collection, self.numbers()
        ids = self.library.catalog().tracks["track_id"]
        whose = dict(zip(ids.gather(numbers), collection.whose, strict=True))
        picks = []
        for seed, start in enumerate(ids.gather(numbers[collection.starts])):
            wish = {"n": PICKS + 1, "start": [start], "seed": seed, "owned": True}
            rows = (
                model.generate(**wish)
                if model
                else self.library.generate(**wish, listener=listener)
            )
            picks.append(np.array([whose[track] for track in rows["track_id"][1:]]))
        return collection.judge(collection.starts, picks)
