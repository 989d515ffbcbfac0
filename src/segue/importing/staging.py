"""Gather readings into contents, in batches, since one small file costs as much as many."""

from dataclasses import replace
from itertools import groupby

import numpy as np
import polars as pl

from segue.catalog.identity import ARTIST_SEPARATOR
from segue.catalog.linking import IDENTIFYING, LINKS, tidied
from segue.catalog.tables import column, first_known, number_rows, plain_name
from segue.corpus.frames import PLAYLIST_COLUMNS, has_dated_plays
from segue.formats.reading import MUSIC_FOLDER, Failure, Reading, Skip
from segue.importing.addresses import without_secrets
from segue.importing.clashes import clashes
from segue.importing.contents import Contents
from segue.importing.paths import anchored, inside

_ROWS_IN_A_BATCH = 2_000_000
_READINGS_IN_A_BATCH = 2_000
_OF_HOLDINGS = {"owned": pl.Boolean(), "size": pl.Int64(), "modified": pl.Int64()}
_TYPES = {
    **dict.fromkeys(("duration", "seconds", "weight"), pl.Float64()),
    **dict.fromkeys(("disc_number", "track_number"), pl.Int64()),
    "date": pl.Date(),
    "time": pl.Datetime("us", "UTC"),
}
"""Every other column is kept as text, so that those of any two sources fit together."""

_RESERVED = {"position", "reading", "entry", "depth", "owned", *LINKS}
_TELLING = ("album", "disc_number", "track_number", "duration")
"""What tells namesakes apart, where they have no ids."""
_NAMING = ("track_id", "title", "location", "external_id", "mbid", "isrc")


class Staging:
    def __init__(self, timed: bool = False) -> None:
        self._timed = timed
        """Whether playlists keep the `times` of their plays, for which a library has no use."""
        self.nameless: list[tuple[str, Skip]] = []
        """Rows that were left out, by source."""
        self._unchanged: list[str] = []
        self._formats: dict[str, str] = {}
        self._waiting: dict[str, Reading] = {}
        self._rows = 0
        self._parts: list[Contents] = []

    @property
    def sources(self) -> pl.Series:
        return pl.Series(list(self._formats), dtype=pl.String)

    @property
    def folders(self) -> list[str]:
        return [source for source, format in self._formats.items() if format == MUSIC_FOLDER]

    def __contains__(self, source: str) -> bool:
        return source in self._formats

    def add(self, reading: Reading) -> None:
        if reading.source in self:  # A file may be named as itself, and by its folder.
            return
        self._formats[reading.source] = reading.format
        self._unchanged += reading.unchanged
        self._waiting[reading.source] = reading
        self._rows += reading.plays.height + reading.tracks.height
        if self._rows >= _ROWS_IN_A_BATCH or len(self._waiting) >= _READINGS_IN_A_BATCH:
            self._flush()

    def files(self, before: Contents) -> pl.DataFrame:
        """The audio files that were found, changed or not."""
        self._flush()
        unchanged = before.files().filter(pl.col("file").is_in(self._unchanged))
        return pl.concat([unchanged, *(part.files() for part in self._parts)])

    def keep(self, files: pl.Series) -> None:
        """Take these files as unchanged, though they were not found."""
        self._unchanged += files.to_list()

    def applied_to(self, before: Contents) -> tuple[Contents, list[Failure]]:
        """The contents with each source replaced by what was read of it, and the sources refused.

        Two tables that both number their tracks from 1 must not be taken for one catalog.
        """
        self._flush()
        contents = self._replacing(before, self.sources.clear())
        refused = clashes(contents, self.sources)
        failures = [
            Failure(
                clash["source"],
                f"it gives the track_id {clash['track_id']!r} to {clash['title']!r}, but that is "
                f"already {clash['earlier']!r}; use other ids, or keep the two apart",
            )
            for clash in refused.iter_rows(named=True)
        ]
        return self._replacing(before, refused["source"]) if failures else contents, failures

    def _replacing(self, contents: Contents, refused: pl.Series) -> Contents:
        taken = self.sources.filter(~self.sources.is_in(refused.implode()))
        unchanged = pl.Series(self._unchanged, dtype=pl.String)
        kept = contents.without(taken, unchanged)
        for folder in (source for source in taken if self._formats[source] == MUSIC_FOLDER):
            # The folder's files may have come with a folder inside it or around it.
            gone = inside(pl.col("file"), folder) & ~pl.col("file").is_in(unchanged.implode())
            kept = replace(kept, holdings=kept.holdings.filter(~gone.fill_null(False)))
        return kept.plus(*(part.without(refused) for part in self._parts)).settled()

    def _flush(self) -> None:
        readings, self._waiting, self._rows = list(self._waiting.values()), {}, 0
        if not readings:
            return
        sources = pl.DataFrame(
            {"source": [r.source for r in readings], "format": [r.format for r in readings]}
        )
        part = replace(Contents.empty(), sources=sources)
        if (tracks := stacked([r.tracks for r in readings], _OF_HOLDINGS)).height:
            part = part.plus(self._holdings(tracks, sources))
        if (plays := stacked([r.plays for r in readings])).height:
            part = part.plus(self._playlists(plays, sources))
        self._parts.append(part)

    def _holdings(self, tracks: pl.DataFrame, sources: pl.DataFrame) -> Contents:
        absent = {name: pl.lit(None, t) for name, t in _OF_HOLDINGS.items() if name not in tracks}
        tracks = tracks.with_columns(column(tracks, "location"), **absent)
        described = tracks.drop(*_OF_HOLDINGS, *PLAYLIST_COLUMNS, strict=False)
        entries, rows = self._entries(described, sources)
        origin = sources[rows["reading"]]
        scanned = origin["format"] == MUSIC_FOLDER
        holdings = tracks[rows["row"]].select(
            source=origin["source"],
            entry=rows["entry"],
            owned=pl.col("owned").fill_null(False) | scanned,
            file=pl.when(scanned).then("location"),
            size="size",
            modified="modified",
        )
        return replace(Contents.empty(), entries=entries, holdings=holdings)

    def _playlists(self, plays: pl.DataFrame, sources: pl.DataFrame) -> Contents:
        own = [name for name in PLAYLIST_COLUMNS if name in plays]
        entries, rows = self._entries(plays.drop(*own, "time", strict=False), sources)
        times = _times(plays) if self._timed else {}
        imported = (
            plays.select(own, **times)[rows["row"]]
            .with_columns(rows["reading"], entries=rows["entry"])
            .group_by("reading", "playlist", maintain_order=True)
            .agg("entries", *times, pl.exclude("entries", *times).drop_nulls().first())
        )
        imported = imported.with_columns(sources["source"].gather(imported["reading"]))
        return replace(Contents.empty(), entries=entries, imported=imported.drop("reading"))

    def _entries(
        self, rows: pl.DataFrame, sources: pl.DataFrame
    ) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Each source's different entries, and the `row`, `reading` and `entry` of usable rows."""
        loose = column(rows, "track_id").is_null()
        telling = (pl.when(loose).then(name) for name in _TELLING if name in rows)
        keys = rows.select("reading", *(name for name in IDENTIFYING if name in rows), *telling)
        numbers, first = number_rows(keys)
        entries = tidied(first_known(rows, numbers, first))
        if "location" in entries:
            entries = entries.with_columns(without_secrets(entries["location"]))
            entries = anchored(entries, sources["source"].gather(entries["reading"]))
        named = entries.select(pl.coalesce(column(entries, n) for n in _NAMING).is_not_null())
        kept = rows.select("reading", entry=pl.Series(numbers), usable=named.to_series()[numbers])
        for reading, count in kept.filter(~pl.col("usable"))["reading"].value_counts().iter_rows():
            self.nameless.append((sources["source"][reading], Skip("no title", None, count)))
        return entries.drop("reading"), kept.with_row_index("row").filter("usable")


def as_owned(reading: Reading | Failure) -> Reading | Failure:
    """Mark the tracks that it lists outside playlists as owned, unless a column says which are."""
    if isinstance(reading, Failure) or reading.tracks.is_empty() or "owned" in reading.tracks:
        return reading
    return replace(reading, tracks=reading.tracks.with_columns(owned=True))


def stacked(
    frames: list[pl.DataFrame], extra: dict[str, pl.DataType] | None = None
) -> pl.DataFrame:
    """One frame of them all, with the number of the `reading` that each row came from."""
    types = _TYPES | (extra or {})
    alike = groupby((frame for frame in frames if frame.height), lambda f: (f.columns, f.dtypes))
    filled = [_conformed(pl.concat(list(run), rechunk=True), types) for _, run in alike]
    if not filled:
        return pl.DataFrame()
    numbers = np.repeat(np.arange(len(frames), dtype=np.int32), [frame.height for frame in frames])
    return pl.concat(filled, how="diagonal", rechunk=True).with_columns(reading=numbers)


def _conformed(frame: pl.DataFrame, types: dict[str, pl.DataType]) -> pl.DataFrame:
    columns = []
    for values in frame.get_columns():
        name, wanted = plain_name(values.name), types.get(values.name, pl.String())
        values = values if name == values.name else values.alias(name)
        if name in _RESERVED and name not in types:
            continue
        if values.dtype == pl.List:
            values = values.cast(pl.List(pl.String)).list.join(ARTIST_SEPARATOR)
        if values.dtype == wanted:
            columns.append(values)
        elif values.dtype == pl.String and wanted == pl.Date:
            columns.append(values.str.to_date("%Y-%m-%d", strict=False, exact=False))
        elif values.dtype == pl.String and wanted == pl.Boolean:
            columns.append(values.str.to_lowercase().is_in(["1", "true", "yes"]))
        elif not values.dtype.is_nested() and (name != "time" or values.dtype.is_temporal()):
            columns.append(values.cast(wanted, strict=False))
    return pl.DataFrame(columns)


def _times(plays: pl.DataFrame) -> dict[str, pl.Expr]:
    known = [pl.col("time")] * ("time" in plays)
    if has_dated_plays(plays):
        known.append(pl.col("date").cast(_TYPES["time"]))
    return {"times": pl.coalesce(known)} if known else {}
