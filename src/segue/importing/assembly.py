"""From what was imported to one catalog and corpus."""

from functools import cached_property

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.catalog.linking import LINKS, identify
from segue.catalog.tables import as_indices, column, flattened, nested
from segue.core.arrays import Indices
from segue.corpus.corpus import Corpus
from segue.corpus.frames import merge
from segue.importing.albums import album_playlists
from segue.importing.contents import Contents
from segue.importing.paths import file_title, find_files
from segue.importing.privacy import owner, owners
from segue.importing.tables import Tables


class Assembly:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        entries, holdings = contents.entries, contents.holdings
        self._own_links = entries.select(column(entries, name) for name in LINKS)
        twins = _twins(contents)
        self._links = self._own_links[twins]
        self._ids = identify(entries["track_id"], self._links)

        # Where sources disagree, tags are believed first, then a server, then the oldest entry.
        # The latest music folder comes first, as it may be an earlier one that has moved.
        self._files = holdings.drop_nulls("file").with_columns(folder=pl.col("source").rle_id())
        trust = np.zeros(entries.height, np.int64)
        trust[holdings.filter("owned")["entry"].to_numpy()] = 1
        trust[self._files["entry"].to_numpy()] = 2 + self._files["folder"].to_numpy()
        self._owned = pl.Series(trust > 0)
        order = np.argsort(-trust, kind="stable")
        described = entries.drop(*LINKS, "external_id", "depth", strict=False)
        tracks, numbers = merge(
            described.with_columns(owned=self._owned)[order], self._ids.gather(order)
        )
        self._missing = tracks.select(
            pl.col("title").is_null() & pl.col("location").is_not_null() & ~pl.col("owned")
        ).to_series()
        self.tracks = tracks.with_columns(pl.col("title").fill_null(file_title(pl.col("location"))))
        if self.tracks["location"].null_count() == self.tracks.height:
            self.tracks = self.tracks.drop("location")
        self._numbers = np.empty(entries.height, np.int32)
        self._numbers[order] = numbers

    @cached_property
    def corpus(self) -> Corpus:
        """Every imported playlist, in the order of `Contents.imported`."""
        imported = self._contents.imported
        offsets, entries = flattened(imported["entries"])
        playlists = imported.drop("entries")
        return Corpus(Catalog(self.tracks), offsets, self._numbers[entries], playlists)

    def missing_files(self, playlists: pl.Expr) -> int:
        """How many tracks of these playlists are nothing but a path that matches no audio file."""
        if not self._missing.any():
            return 0
        entries = self._contents.imported.filter(playlists)["entries"]
        return int(self._missing.gather(np.unique(self._numbers[flattened(entries)[1]])).sum())

    def tables(self, before: Tables) -> dict[str, pl.DataFrame]:
        """Every table of the library."""
        files = self._files.sort("folder", descending=True, maintain_order=True)
        audio = files.select(self._ids.gather(files["entry"]), location="file")
        return vars(self._contents) | {
            "tracks": self.tracks,
            "playlists": self._with_albums(self.playlists()),
            "owners": owners(self._contents.imported),
            "aliases": self._aliases(before, audio),
            "external": self.external(),
            "audio": audio,
        }

    def playlists(self) -> pl.DataFrame:
        """A row per playlist, with the numbers of its `tracks`."""
        corpus = self.corpus
        playlists = corpus.playlists.with_columns(tracks=nested(corpus.offsets, corpus.plays))
        if playlists["playlist"].is_duplicated().any():
            # The same playlist under the same name from a second source is a copy of the file.
            original = pl.col("source").first().over("playlist", "tracks", owner(playlists))
            playlists = playlists.filter(pl.col("source") == original)
        return playlists

    def _with_albums(self, playlists: pl.DataFrame) -> pl.DataFrame:
        holdings = self._contents.holdings
        rows = as_indices(holdings["entry"])
        held = self._contents.entries[rows].with_columns(
            holdings["owned"], holdings["file"], track=self._numbers[rows]
        )
        shared = playlists.filter(owner(playlists).is_null())["tracks"]
        played = np.bincount(flattened(shared)[1], minlength=self.tracks.height) > 0
        albums = album_playlists(held, played)
        return pl.concat([playlists, albums], how="diagonal") if albums.height else playlists

    def external(self) -> pl.DataFrame:
        """The `external_id`s that services know each `track_id` by."""
        entries = self._contents.entries
        service = pl.col("external_id").str.extract("^([^:]+)")
        # A server's library is the word on its ids: a playlist synced earlier may have stale ones.
        return (
            entries.select(self._ids, column(entries, "external_id"), owned=self._owned)
            .drop_nulls()
            .filter(pl.col("owned") | ~pl.col("owned").any().over(service))
            .unique("external_id", keep="last", maintain_order=True)
            .drop("owned")
        )

    def _aliases(self, before: Tables, audio: pl.DataFrame) -> pl.DataFrame:
        """Every other name of a track, and every id that it has had."""
        ids = self.tracks["track_id"]
        # Links that a file lent to a playlist's entry come before those that the entry had.
        links = [*self._links, *self._own_links]
        current = pl.concat(
            pl.DataFrame({"alias": link, "track_id": track}).drop_nulls()
            for link, track in [(ids, ids), *((link, self._ids) for link in links)]
        ).unique("alias", keep="first", maintain_order=True)

        old_ids = before["tracks"].select(alias="track_id", track_id="track_id")
        old = pl.concat([old_ids, before["aliases"]])
        # A track that is gone lives on in whichever has one of its names, or else its file.
        successors = pl.concat(
            [
                current.select(was="alias", now="track_id"),
                _followed(old, current, "alias"),
                _followed(before["audio"], audio, "location"),
            ]
        ).unique("was", keep="first")
        moved = (
            old.join(current, on="alias", how="anti")
            .join(successors, left_on="track_id", right_on="was", how="left")
            .select("alias", track_id=pl.coalesce("now", "track_id"))
        )
        aliases = pl.concat([current, moved])
        return aliases.filter(pl.col("alias") != pl.col("track_id")).sort("alias")


def _followed(old: pl.DataFrame, new: pl.DataFrame, by: str) -> pl.DataFrame:
    joined = old.join(new, on=by, maintain_order="left")
    return joined.select(was="track_id", now="track_id_right")


def _twins(contents: Contents) -> Indices:
    """Each entry itself, or the holding that it points to by path, or by id if it has no name."""
    entries = contents.entries
    twins = np.arange(entries.height, dtype=np.int32)
    pairs = [find_files(entries, contents.holdings)]
    if "external_id" in entries:
        known = (
            entries.select("external_id", "title").with_row_index("entry").drop_nulls("external_id")
        )
        named = (
            known.drop_nulls()
            .select("external_id", twin="entry")
            .unique("external_id", keep="last")
        )
        pairs.insert(0, known.filter(pl.col("title").is_null()).join(named, on="external_id"))
    for pair in pairs:
        twins[pair["entry"].to_numpy()] = pair["twin"].to_numpy()
    return twins
