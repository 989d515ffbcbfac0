"""The entries of a file as they are written, to be written in another format."""

from typing import NamedTuple

import polars as pl

from segue.core.errors import NotFoundError
from segue.corpus.frames import PLAYLIST_COLUMNS
from segue.formats import histories
from segue.formats.classify import TRACK_COLUMNS
from segue.formats.entries import EXTRA, PRIVATE, Entries
from segue.formats.options import ReadOptions
from segue.formats.read import Source, data_set_plays
from segue.formats.readers import user_table
from segue.formats.reading import Failure, Reading, Skip
from segue.formats.sources.finder import DataSet, Finder, Parsed

_ORDER = ("playlist", "position", "artist", "title", *TRACK_COLUMNS, *PLAYLIST_COLUMNS)
_EVENT_COLUMNS = ("kind", "subject", "time", "started", "seconds", "private")


class Converted(NamedTuple):
    rows: pl.DataFrame
    name: str | None
    """The playlist's, if there is just one."""
    remarks: list[str]
    failures: list[Failure]


def convert(source: Source, options: ReadOptions, playlist: str | None = None) -> Converted:
    """One row for each entry of a file, or of all the files in an archive or folder."""
    frames, remarks, failures = [], [], []
    for found in Finder(options).find(source):
        if isinstance(found, Failure):
            failures.append(found)
        elif isinstance(found, DataSet):
            tracks = found.corpus.listed.tracks[found.corpus.plays].drop("track_id")
            frames.append(data_set_plays(found.corpus).hstack(tracks))
        elif isinstance(found, Reading):
            frames.append(found.tracks.drop("size", "modified", strict=False))
            remarks += [f"{found.source}: {skip}" for skip in found.skipped]
        else:
            frames.append(_as_written(found, playlist is not None))
            remarks += [f"{found.source}: {r}" for r in found.entries.notes + found.entries.skipped]
    frames = [frame for frame in frames if frame.height]
    if failures and not frames:
        raise failures[0].as_error()
    rows = pl.concat(frames, how="diagonal_relaxed") if frames else pl.DataFrame()
    playlists = rows.get_column("playlist", default=pl.Series())
    names = playlists.drop_nulls().unique(maintain_order=True).to_list()
    if playlist is not None:
        if playlist not in names:
            there = ", ".join(map(repr, names[:20])) or "none"
            raise NotFoundError(f"no playlist is called {playlist!r}; it has {there}")
        rows, names = rows.filter(playlist=playlist), [playlist]
    if rows.is_empty():
        remarks.append("it lists no music")
    return Converted(_arranged(rows), names[0] if len(names) == 1 else None, remarks, failures)


def _as_written(parsed: Parsed, by_playlist: bool) -> pl.DataFrame:
    entries = parsed.entries
    rows = _main_entries(entries)
    if by_playlist and entries.members is not None:
        rows = entries.members.join(rows.drop("kind"), "line", maintain_order="left")
    if entries.settle in (histories.stamps_at_end, histories.stamps_at_either_end):
        rows = entries.settle(rows)
    if "omit" in rows:
        rows = rows.with_columns(private=pl.when(pl.col("omit") == PRIVATE).then(True))
    if "subject" in rows and "album" in rows:
        album = pl.when(pl.col("subject") == "album").then("album")
        rows = rows.with_columns(title=pl.coalesce(*({"title"} & set(rows.columns)), album))
    unnamed = "playlist" not in rows or rows["playlist"].is_null().all()
    is_log = entries.format == user_table.FORMAT and "time" in rows
    if unnamed and "kind" not in rows and not is_log:
        rows = rows.with_columns(playlist=pl.lit(parsed.name))
    return rows


def _main_entries(entries: Entries) -> pl.DataFrame:
    """A library's tracks, without the albums, artists and bans that it lists beside them."""
    rows = entries.rows
    if "subject" not in rows:
        return rows
    is_track = rows["subject"].fill_null("track").eq("track") & rows["kind"].ne_missing("banned")
    if is_track.any() and not is_track.all():
        aside = rows.filter(~is_track)
        reason = "an album, an artist or a ban, which only `import` takes"
        entries.skipped.append(Skip(reason, aside["line"][0], aside.height, entries.unit))
        return rows.filter(is_track)
    return rows


def _arranged(rows: pl.DataFrame) -> pl.DataFrame:
    """Known columns in one order, then the user's own. Only artist and title may be all null."""
    filled = [column.name for column in rows if column.null_count() < rows.height]
    ours = [
        c for c in dict.fromkeys(_ORDER + _EVENT_COLUMNS) if c in filled or c in ("artist", "title")
    ]
    extras = [c for c in filled if c.startswith(EXTRA) and c[1:] not in ours]
    columns = [
        rows[c] if c in rows else pl.Series(c, [None] * rows.height, pl.String)
        for c in ours + extras
    ]
    rows = pl.DataFrame(columns).rename(lambda column: column.removeprefix(EXTRA))
    if "position" in ours and (rows["position"] % 1 == 0).all():
        rows = rows.with_columns(pl.col("position").cast(pl.Int64, strict=False))
    return rows
