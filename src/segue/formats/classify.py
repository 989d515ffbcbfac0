"""Sorts the entries of a file into what an import takes: playlists, tracks and events."""

import re
from functools import lru_cache

import polars as pl

from segue.catalog.linking import IDENTIFYING
from segue.catalog.tables import number_rows
from segue.core.errors import InputError, Question
from segue.corpus.columns import field_key, which_column
from segue.corpus.frames import PLAYLIST_COLUMNS
from segue.corpus.play_columns import every_value
from segue.formats import sequences
from segue.formats.entries import EXTRA, NO_TITLE, Entries, skips
from segue.formats.options import ReadOptions
from segue.formats.parsing.fields import cases, is_true
from segue.formats.parsing.times import UTC
from segue.formats.readers import user_table
from segue.formats.reading import Reading, Skip

TRACK_COLUMNS = (
    *("track_id", "artist", "artists", "title", "album", "album_artist", "genre", "year"),
    *("duration", "disc_number", "track_number", "location", "isrc", "mbid", "external_id"),
    *(
        "bpm",
        "key",
        "mood",
        "rating",
        "explicit",
        "composer",
        "work",
        "label",
        "compilation",
        "media",
        "replay_gain",
    ),
)
_ONE_PLAYLIST = (
    "read as one playlist; use --column playlist=NAME if it holds several, "
    "or --catalog if its order means nothing"
)
_NOT_SHARED = "a table with no playlists or times; import it by itself to share it as a playlist"
_BY_CATEGORY = (
    "its playlists take turns on air, so it is read as one log and they become the attribute "
    "'category'; use --column playlist=NAME to keep them apart"
)
_CATEGORY = EXTRA + "category"
_AUDIENCE = {EXTRA + "listeners", EXTRA + "delta"}
"""As AzuraCast logs them."""
_OF_ONE_PLAY = ("endtime", "endedat", "stoptime", "playtime", "deck")
_MOST_VALUES = 1_000
_SKIPPED = EXTRA + "skipped"
_LIKED_SONGS = re.compile(r"(?i)liked(?:[ _]songs)?(?: ?\(\d+\))?$")
_STAMP = r"^1\d{9}(?:\d{3})?$|\d{4}.*\d:\d\d|^\d\d?[/.]\d\d?[/.]\d\d \d\d?:\d\d"


def reading_of(
    entries: Entries, source: str, name: str, options: ReadOptions, *, named: bool = True
) -> Reading:
    """`name` is for a playlist that has none of its own."""
    if entries.wall_clock and options.timezone is None and entries.rows.height:
        raise InputError(
            "its times are local and it names no zone; give --timezone Europe/Paris or the like",
            question=Question("In which time zone was the player's clock?", "timezone"),
        )
    rows = entries.settle(entries.rows) if entries.settle else entries.rows
    nulls = dict(zip(rows.columns, rows.null_count().row(0), strict=True))
    if rows.height in nulls.values():
        rows = rows[
            [name for name, count in nulls.items() if count < rows.height or name == "line"]
        ]
    reading = Reading(source, entries.format, notes=entries.notes)
    is_own = entries.format == user_table.FORMAT
    if is_own and _is_by_category(rows, options):
        rows = _by_air_order(rows)
        reading.notes.append(_BY_CATEGORY)
    is_bare = is_own and "playlist" not in rows and "kind" not in rows
    is_log = is_bare and "time" in rows
    if is_log and options.history:
        skipped = is_true(pl.col(_SKIPPED)) if _SKIPPED in rows else pl.lit(False)
        rows = rows.with_columns(kind=cases((skipped, "skipped"), otherwise="played"))
    elif options.history and entries.format == "Exportify" and _LIKED_SONGS.match(name):
        rows = rows.with_columns(kind=pl.lit("liked"))
    elif is_bare and not is_log and options.catalog:
        rows = rows.with_columns(kind=pl.lit("catalogued"))
    elif is_bare and not is_log and ("track_id" in rows or _extras(rows)):
        if options.history and not named:
            # An account's export has such tables of all that a person saved, in no order.
            reading.skipped = [Skip(_NOT_SHARED, rows=rows.height)]
            return reading
        if options.history:
            _refuse_unnamed_times(rows, options)
        reading.notes.append(_ONE_PLAYLIST)

    reading.skipped = list(entries.skipped)
    if is_log or not _is_plain_list(rows, nulls):
        rows = rows.with_columns(omit=_reason_to_omit(tuple(rows.columns), is_log))
        if omitted := skips(rows, "omit", entries.unit):
            reading.skipped += omitted
            rows = rows.filter(pl.col("omit").is_null())
    if rows.is_empty():
        return reading

    if "kind" in rows:
        reading.tracks = _chosen(rows.filter(kind="catalogued"), TRACK_COLUMNS + _extras(rows))
        reading.events = _events(rows.filter(pl.col("kind") != "catalogued"))
        # Playlists are shared, so a listener's favourites must not become one.
        may_list = "playlist" in rows and not options.history
        plays = rows.filter(
            pl.col("playlist").is_not_null() if may_list else pl.col("kind").is_null()
        )
    elif is_log:
        plays = sequences.cut(rows, options.gap_minutes, name)
    elif is_own and "time" in rows:
        plays = _placed_by_time(rows)
    else:
        plays = rows
    if entries.members is not None:
        plays = entries.members.join(rows, "line", maintain_order="left")
        if lost := entries.members.height - plays.height:
            reading.skipped.append(Skip("a playlist entry that is no imported track", rows=lost))
    if "playlist" not in plays:
        plays = plays.hstack(
            [pl.Series("playlist", [name], pl.String).new_from_index(0, plays.height)]
        )
    reading.plays = _plays(plays, dated=is_own)
    return reading


def _is_by_category(rows: pl.DataFrame, options: ReadOptions) -> bool:
    """Playout programs call the category that a song was drawn from its playlist."""
    if (
        not {"playlist", "time"} <= set(rows.columns)
        or "kind" in rows
        or "playlist" in options.columns
    ):
        return False
    return set(rows.columns) >= _AUDIENCE or sequences.is_one_stream(rows)


def _by_air_order(rows: pl.DataFrame) -> pl.DataFrame:
    category = {} if _CATEGORY in rows else {_CATEGORY: pl.col("playlist")}
    rows = rows.with_columns(**category)
    return rows.drop("playlist", "position", "date", *_AUDIENCE, strict=False)


def _placed_by_time(rows: pl.DataFrame) -> pl.DataFrame:
    """`time` is the position in each playlist that has none."""
    if "position" not in rows:
        return sequences.oldest_first(rows).with_columns(position="time")
    has_own = pl.col("position").is_not_null().any().over("playlist")
    return rows.with_columns(pl.when(has_own).then("position").otherwise(pl.col("time").dt.epoch()))


def _is_plain_list(rows: pl.DataFrame, nulls: dict[str, int]) -> bool:
    """Whether no row can be left out. For a small file, a query costs more than the reading."""
    full = {name for name, count in nulls.items() if not count}
    may_omit = {"omit", "kind"} & set(rows.columns) or "playlist" in set(rows.columns) - full
    return not may_omit and not full.isdisjoint({"title", "location"})


def _refuse_unnamed_times(rows: pl.DataFrame, options: ReadOptions) -> None:
    """A history whose column of times has an unknown header must not become a shared playlist."""
    for column in _extras(rows):
        if "add" not in column and rows[column].drop_nulls().head(100).str.contains(_STAMP).all():
            raise InputError(
                f"if {column[1:]!r} says when each track was played, give "
                f"--column 'time={column[1:]}'; to share it as a playlist, leave out --listener",
                question=which_column("time", [column[1:]], options.columns),
            )


@lru_cache(maxsize=64)
def _reason_to_omit(columns: tuple[str, ...], is_log: bool) -> pl.Expr:
    def lacks(*names: str) -> pl.Expr:
        return pl.all_horizontal(
            pl.lit(True), *(pl.col(n).is_null() for n in names if n in columns)
        )

    is_track = lacks("subject") | (pl.col("subject") == "track" if "subject" in columns else False)
    reasons = [
        (is_track & lacks("title", "location", "track_id"), NO_TITLE),
        (lacks("title", "location", "track_id", "artist", "album"), "no name"),
    ]
    if "playlist" in columns:
        reasons.append((lacks("playlist", "kind"), "no playlist"))
    if is_log:
        reasons.append((lacks("time"), "no time"))
    elif "kind" in columns:
        heard = pl.col("kind").is_in(["played", "skipped"])
        reasons.append((heard & lacks("time", "started"), "no time"))
    return pl.coalesce(*({"omit"} & set(columns)), cases(*reasons))


def _extras(rows: pl.DataFrame) -> tuple[str, ...]:
    names = rows.columns
    ours = {*PLAYLIST_COLUMNS, *(c for c in names if c in TRACK_COLUMNS or c == "time")}
    return tuple(c for c in names if c.startswith(EXTRA) and c[1:] not in ours)


def _chosen(rows: pl.DataFrame, columns: tuple[str, ...]) -> pl.DataFrame:
    present = set(rows.columns) if rows.height else set()
    names = [name for name in columns if name in present]
    chosen = rows[names] if names else pl.DataFrame()
    chosen.columns = [name.removeprefix(EXTRA) for name in names]
    return chosen


def _events(rows: pl.DataFrame) -> pl.DataFrame:
    def first(*names: str, otherwise: pl.Expr) -> pl.Expr:
        return pl.coalesce(*(name for name in names if name in rows), otherwise)

    rows = rows.with_columns(
        subject=first("subject", otherwise=pl.lit("track")),
        time=first("started", "time", otherwise=pl.lit(None, UTC)),
        seconds=first("seconds", otherwise=pl.lit(None, pl.Float64)),
    )
    return _chosen(rows, ("kind", "subject", "time", "seconds", *TRACK_COLUMNS))


def _plays(rows: pl.DataFrame, *, dated: bool) -> pl.DataFrame:
    if "position" in rows:
        start = pl.col("line").min().over("playlist")
        place = pl.col("position").forward_fill().over("playlist")
        rows = rows.sort(start, place, maintain_order=True)
    if dated and "time" in rows and "date" not in rows:
        rows = rows.with_columns(date=pl.col("time").min().over("playlist").dt.date())
    extras = tuple(c for c in _extras(rows) if field_key(c) not in _OF_ONE_PLAY)
    columns = PLAYLIST_COLUMNS + TRACK_COLUMNS + extras + ("time",) * dated
    return _chosen(_with_every_value(rows, extras), columns)


def _with_every_value(rows: pl.DataFrame, extras: tuple[str, ...]) -> pl.DataFrame:
    """Words that differ among a track's plays describe the play, and the track has them all."""
    worded = [
        rows[c]
        for c in extras
        if rows[c].drop_nulls().head(100).str.contains(r"^\D").any()
        and 1 < rows[c].drop_nulls().n_unique() <= _MOST_VALUES
    ]
    if not worded:
        return rows
    tracks, _ = number_rows(rows.select(name for name in IDENTIFYING if name in rows))
    return rows.with_columns(every_value(values, tracks) for values in worded)
