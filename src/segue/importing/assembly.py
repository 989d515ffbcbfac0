"""From what was imported to one catalog and corpus."""

from functools import cached_property

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.catalog.linking import LINKS, NAMES
from segue.catalog.recognising import lead_names, track_ids
from segue.catalog.tables import as_indices, column, flattened, nested
from segue.core.arrays import Mask, offsets_of, row_numbers
from segue.corpus.corpus import Corpus
from segue.corpus.frames import merge
from segue.importing.albums import album_playlists
from segue.importing.contents import Contents, count_plays
from segue.importing.lasting_ids import aliases, followed, issued_to, places
from segue.importing.paths import file_title, names_agree
from segue.importing.pointers import follow
from segue.importing.precedence import believed_order, ranked_holdings, without_outdated
from segue.importing.privacy import owner, owners
from segue.importing.tables import NO_TABLES, Tables


class Assembly:
    def __init__(
        self, contents: Contents, before: Tables = NO_TABLES, left: pl.DataFrame | None = None
    ) -> None:
        """Tracks keep the ids that they had `before`. `left` has new rows for `former`."""
        self._contents, self._before = contents, before
        left = NO_TABLES["former"] if left is None else left
        self._moved = left.select("file", "moved_to").drop_nulls()
        self._pointers = follow(contents, _with_departures(before["former"], left))
        self._held = ranked_holdings(contents)
        self._places = places(contents.entries, self._held)

        entries = contents.entries
        self._links = entries.select(column(entries, name) for name in LINKS)
        self.ids = track_ids(entries, self._links, self._holders(), self._pointers.twins)
        """The `track_id` of each entry."""
        self._owned = self._marked(self._held.filter("owned")["entry"])
        self._present = self._is_present()

        order = believed_order(entries.height, self._held)
        self._order = order[self._present[order]]
        self.tracks, numbers = merge(self._described()[self._order], self.ids.gather(self._order))
        self.tracks = self.tracks.with_columns(
            pl.col("title").fill_null(file_title(pl.col("location")))
        )
        if self.tracks["location"].null_count() == self.tracks.height:
            self.tracks = self.tracks.drop("location")
        self._numbers = np.full(entries.height, -1, np.int32)
        self._numbers[self._order] = numbers

    @cached_property
    def corpus(self) -> Corpus:
        """Every imported playlist, in the order of `Contents.imported`, less deleted files."""
        imported = self._contents.imported
        offsets, entries = flattened(imported["entries"])
        if not self._present.all():
            kept = self._present[entries]
            lengths = np.bincount(row_numbers(offsets)[kept], minlength=imported.height)
            offsets, entries = offsets_of(lengths), entries[kept]
        playlists = imported.drop("entries")
        return Corpus(Catalog(self.tracks), offsets, self._numbers[entries], playlists)

    def tables(self) -> dict[str, pl.DataFrame]:
        """Every table of the library."""
        files = self._held.drop_nulls("file")
        audio = files.select(self.ids.gather(files["entry"]), location="file")
        numbers = pl.Series("track", self._numbers).replace(-1, None)
        return vars(self._contents) | {
            "tracks": self.tracks,
            "playlists": self._with_albums(self.playlists()),
            "uses": count_plays(self._contents.imported, len(numbers)).insert_column(0, numbers),
            "owners": owners(self._contents.imported),
            "aliases": self._aliases(audio),
            "external": self.external(),
            "audio": audio,
            "issued": self._places.with_columns(self.ids.gather(self._held["entry"])),
            "former": self._pointers.former,
        }

    def playlists(self) -> pl.DataFrame:
        """A row per playlist, with the numbers of its `tracks`."""
        corpus = self.corpus
        playlists = corpus.playlists.filter(np.diff(corpus.offsets) > 0)
        playlists = playlists.with_columns(tracks=nested(corpus.offsets, corpus.plays))
        if playlists["playlist"].is_duplicated().any():
            # The same playlist under the same name from a second source is a copy of the file.
            original = pl.col("source").first().over("playlist", "tracks", owner(playlists))
            playlists = playlists.filter(pl.col("source") == original)
        return playlists

    def unmatched(self) -> pl.DataFrame:
        """The `path`, names and `source` of each entry for which no audio was found."""
        entries = self._contents.entries
        audible = self.ids.gather(self._held.filter("audible")["entry"])
        lost = self._pointers.unmatched & ~self.ids.is_in(audible.implode()).to_numpy()
        users = self._contents.users(pl.Series(np.flatnonzero(lost), dtype=pl.Int32))
        return entries[users["entry"]].select(
            pl.col("location").alias("path"), "artist", "title", users["source"]
        )

    def copies(self) -> pl.DataFrame:
        """Each holding that is one track with another of its kind; the one that is played first.

        A file is a `copy` by its path, and any other holding by its names.
        """
        held = self._held.with_columns(self.ids.gather(self._held["entry"]))
        kind = pl.when(pl.col("file").is_null()).then("source")
        held = held.filter(pl.len().over("track_id", kind) > 1).sort(
            "track_id", maintain_order=True
        )
        entries = self._contents.entries[held["entry"]]
        album = "(" + column(entries, "album") + ")"
        names = pl.concat_str("artist", "title", separator=" - ", ignore_nulls=True)
        label = pl.concat_str(names, album, separator=" ", ignore_nulls=True)
        copies = entries.select(copy=pl.coalesce(held["file"], label)).to_series()
        return held.select("track_id", copies, "source")

    def external(self) -> pl.DataFrame:
        """The `external_id`s that services know each `track_id` by."""
        entries = self._contents.entries
        service = pl.col("external_id").str.extract("^([^:]+)")
        # A server's library is the word on its ids: a playlist synced earlier may have stale ones.
        return (
            entries.select(self.ids, column(entries, "external_id"), owned=pl.Series(self._owned))
            .drop_nulls()
            .filter(pl.col("owned") | ~pl.col("owned").any().over(service))
            .unique("external_id", keep="last", maintain_order=True)
            .drop("owned")
        )

    def _holders(self) -> pl.DataFrame:
        """For each entry, what its most believed holding says."""
        issued = issued_to(self._places, self._before["issued"], self._moved)
        held = self._held.select("entry", "source", "audible", issued=issued)
        every = pl.select(entry=pl.int_range(self._contents.entries.height, dtype=pl.Int32))
        first = held.unique("entry", keep="first")
        return every.join(first, on="entry", how="left", maintain_order="left").drop("entry")

    def _marked(self, entries: pl.Series) -> Mask:
        marked = np.zeros(self._contents.entries.height, bool)
        marked[entries.to_numpy()] = True
        return marked

    def _is_present(self) -> Mask:
        """A track that is known only as a deleted file is no track."""
        alive = ~self._pointers.deleted | self._marked(self._held["entry"])
        return alive if alive.all() else self.ids.is_in(self.ids.filter(alive).implode()).to_numpy()

    def _described(self) -> pl.DataFrame:
        entries = self._contents.entries.drop(*LINKS, "external_id", "depth", strict=False)
        nowhere, location = pl.Series(self._pointers.nowhere), pl.col("location")
        return without_outdated(entries, self.ids, self._held).with_columns(
            location=pl.when(~nowhere).then(location), owned=pl.Series(self._owned)
        )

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

    def _aliases(self, audio: pl.DataFrame) -> pl.DataFrame:
        linked = self._links.with_columns(self.ids)
        twins = self._pointers.twins
        pointing = np.flatnonzero(twins != np.arange(len(twins)))
        names = self._contents.entries.select("artist", "title")
        both = names[pointing].hstack(names[twins[pointing]].select(pl.all().name.suffix("_file")))
        # What a playlist wrongly calls a file is no name of that file's track.
        misnamed = self._marked(
            pl.Series(pointing).filter(both.select(~names_agree("_file"))[:, 0])
        )
        moved = self._before["audio"].with_columns(
            pl.col("location").replace(self._moved["file"], self._moved["moved_to"])
        )
        successors = [
            followed(moved, audio, "location"),
            linked.filter(misnamed).select(was=NAMES[0], now="track_id"),
        ]
        # A scrobble often credits only the first of a file's artists.
        audible = self._held.filter("audible")["entry"]
        leads = pl.DataFrame({"by_lead": lead_names(names[audible]), "track_id": self.ids[audible]})
        named = linked[self._order[~misnamed[self._order]]]
        linked = pl.concat([named, leads.drop_nulls()], how="diagonal")
        return aliases(self.tracks["track_id"], linked, self._before, pl.concat(successors))


def _with_departures(former: pl.DataFrame, left: pl.DataFrame) -> pl.DataFrame:
    """A file that had moved may have moved again, or have been deleted."""
    onward = former.with_columns(pl.col("moved_to").replace(left["file"], left["moved_to"]))
    return pl.concat([onward, left]).unique("file", keep="last", maintain_order=True)
