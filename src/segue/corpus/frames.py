"""From a frame with one row per play to integer arrays, with every check that this needs."""

from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl

from segue.catalog.identity import artist_key, credit_guests, id_of_key, title_guests
from segue.catalog.linking import IDENTIFYING, links_of, tidied
from segue.catalog.recognising import track_ids
from segue.catalog.tables import column, first_known, number_rows, plain_name
from segue.core import progress
from segue.core.arrays import Array, Indices, Offsets, offsets_of
from segue.core.errors import InputError
from segue.core.forking import refuse_after_fork
from segue.corpus.columns import HEADERS, epoch_times, find_columns
from segue.corpus.play_columns import described

PLAYLIST_COLUMNS = (
    *("playlist", "playlist_name", "playlist_genre", "playlist_private", "playlist_listener"),
    *("date", "curator", "weight"),
)
"""The columns that describe a playlist. `position` describes a play, and all others a track."""


def as_polars(frame: Any) -> pl.DataFrame:
    refuse_after_fork()
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    elif type(frame).__module__.startswith("pandas") and hasattr(frame, "columns"):
        if frame.columns.has_duplicates:
            raise InputError("the frame has two columns of the same name")
        frame = pl.DataFrame([_from_pandas(str(name), frame[name]) for name in frame.columns])
    if not isinstance(frame, pl.DataFrame):
        raise InputError(f"expected a Polars or pandas DataFrame, not {type(frame).__name__}")
    plain = _with_our_names(pl.DataFrame({plain_name(values.name): values for values in frame}))
    return plain.with_columns(_whole(plain[n]) for n in ("playlist", "track_id") if n in plain)


def timed(frame: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series | None]:
    """With the `time` of plays as their `position` and their playlist's `date`, where lacking.

    Also gives each row's time: its `time`, or else its `date` if a playlist has several.
    """
    if "time" not in frame:
        return frame, frame["date"] if has_dated_plays(frame) else None
    times = frame["time"]
    if times.dtype.is_numeric():
        times = epoch_times(times)
    elif times.dtype == pl.String and times.str.contains(r"^\d{4}-").all():
        with suppress(pl.exceptions.PolarsError):
            times = times.str.to_datetime(time_zone="UTC")
    if times.dtype not in (pl.Datetime, pl.Date) or times.null_count() == len(times):
        progress.note("the column of times has no dates that can be read; the rows' order stands")
        return frame, None
    meanings = {"position": pl.col("time"), "date": pl.col("time").min().over("playlist").dt.date()}
    lacking = {name: meaning for name, meaning in meanings.items() if name not in frame}
    return frame.with_columns(time=times).with_columns(**lacking).drop("time"), times


def has_dated_plays(frame: pl.DataFrame) -> bool:
    """Whether its `date` changes within a playlist."""
    if "date" not in frame:
        return False
    runs = frame.select(pl.struct("playlist", "date").rle().struct.field("value").struct.unnest())
    return runs.drop_nulls().unique()["playlist"].is_duplicated().any()


def check_plays(frame: pl.DataFrame) -> None:
    have = f"it has {', '.join(frame.columns) or 'none'}"
    if "playlist" not in frame:
        raise InputError(f"the table has no column 'playlist'; {have}")
    if not {"track_id", "location", "external_id", "mbid", "isrc"} & set(frame.columns):
        for name in ("artist", "title"):
            if name not in frame:
                raise InputError(f"the table has no column {name!r} and no 'track_id'; {have}")
    if frame.is_empty():
        raise InputError("the table has no rows")
    for name in ("playlist", "position", "genre", "album", *IDENTIFYING):
        kind = frame.schema.get(name, pl.Null())
        is_listed = name == "artists" or (name == "genre" and kind == pl.List(pl.String))
        if not is_listed and (kind.is_nested() or kind == pl.Object):
            raise InputError(f"the column {name!r} must hold one value a row, not {kind}")
    _refuse(frame["playlist"].is_null(), "has no playlist")


def arrange(frame: pl.DataFrame) -> tuple[pl.DataFrame, Offsets, Array | None]:
    """The playlists, their offsets, and the rows in play order; None if they already are."""
    runs = frame["playlist"].rle()
    lengths = runs.struct["len"].to_numpy()
    run_codes, first_runs = number_rows(runs.struct["value"].to_frame())
    codes = np.repeat(run_codes, lengths)
    first_rows = offsets_of(lengths)[first_runs].astype(np.int32)
    own = frame.select(name for name in PLAYLIST_COLUMNS if name in frame)
    playlists = first_known(own, codes, first_rows).with_columns(column(own, "playlist"))
    if "weight" in playlists:
        weight = numeric(playlists["weight"]).fill_null(1)
        if not (weight.is_finite() & (weight > 0)).all():
            raise InputError("the column 'weight' must hold positive numbers")
        playlists = playlists.with_columns(weight)

    keys = pl.DataFrame({"playlist": codes})
    in_order = len(first_runs) == len(runs)
    if "position" in frame and frame["position"].null_count() < frame.height:
        position = frame["position"]
        position = position if position.dtype.is_temporal() else numeric(position)
        # A row without a position stays after the row above it.
        keys = keys.with_columns(position)
        if position.has_nulls():
            keys = keys.with_columns(pl.col("position").forward_fill().over("playlist"))
        steps = keys["position"].to_physical().to_numpy()
        in_order &= bool(((steps[1:] >= steps[:-1]) | (codes[1:] != codes[:-1])).all())
    offsets = offsets_of(np.bincount(run_codes, lengths).astype(np.int64))
    if in_order:
        return playlists, offsets, None
    order = keys.select(pl.arg_sort_by(keys.columns, maintain_order=True)).to_series()
    return playlists, offsets, order.to_numpy()


def distinct_entries(frame: pl.DataFrame) -> tuple[pl.DataFrame, Indices]:
    """Each different description of a track, tidied, and the number of each row's."""
    own = frame.drop(*PLAYLIST_COLUMNS, "position", strict=False)
    if "track_id" in frame and not _blank(frame["track_id"]).any():
        keys = ["track_id"]
    else:
        keys = [name for name in IDENTIFYING if name in frame]
    numbers, first = number_rows(own.select(keys))
    entries = tidied(described(own, numbers, first))
    if "duration" in entries:
        entries = entries.with_columns(numeric(entries["duration"]))
    return entries, numbers


def number_tracks(frame: pl.DataFrame, listed: pl.DataFrame | None) -> tuple[pl.DataFrame, Indices]:
    """The tracks, those of `listed` first, and the track that each row of `frame` plays."""
    entries, plays = distinct_entries(frame)
    if listed is not None and listed.height:
        if not set(IDENTIFYING) & set(listed.columns):
            raise InputError("the tracks have no column 'track_id', 'artist' or 'title'")
        known = distinct_entries(listed)[0]
        entries = pl.concat([known, entries], how="diagonal_relaxed")
        plays += known.height
    ids = entries.select(column(entries, "track_id")).to_series()
    if ids.has_nulls():
        ids = track_ids(entries, links_of(entries))
    if ids.has_nulls():
        # pandas reads the titles "NA" and "None" as missing, and their plays must still count.
        untitled = entries.select(artist_key(column(entries, "artist")) + "/").to_series()
        ids = ids.fill_null(id_of_key(untitled))
        _refuse(ids.is_null().gather(plays), "has no track_id, artist or title")
        if ids.has_nulls():
            raise InputError("one of the tracks has no track_id, artist or title")
    tracks, numbers = merge(entries, ids)
    return tracks, numbers[plays]


def merge(entries: pl.DataFrame, ids: pl.Series) -> tuple[pl.DataFrame, Indices]:
    """A row per track with the first that is known of it, and the track of each entry."""
    numbers, first = number_rows(ids.to_frame())
    names = ("track_id", "artist", "title")
    entries = entries.with_columns(ids, column(entries, "artist"), column(entries, "title"))
    tracks = described(entries.select(*names, pl.exclude(names)), numbers, first)
    # The first spelling is shown, but another may name a guest that it does not.
    later = np.setdiff1d(np.arange(len(numbers)), first, assume_unique=True)
    guests = pl.coalesce(credit_guests(pl.col("artist")), title_guests(pl.col("title")))
    told = entries[later].select(track=pl.Series(numbers[later]), guests=guests).drop_nulls()
    if told.height:
        told = told.unique("track", keep="first")
        known = tracks.select(column(tracks, "guests")).to_series().clone()
        tracks = tracks.with_columns(known.scatter(told["track"], told["guests"]))
    return tracks, numbers


def numeric(values: pl.Series) -> pl.Series:
    """Numbers as they are, spans of time as seconds, and text as the numbers that it spells."""
    if values.dtype.is_integer():
        return values
    if values.dtype == pl.Duration:
        return values.dt.total_milliseconds() / 1000
    if not values.dtype.is_numeric():
        if values.dtype.is_nested():
            raise InputError(f"the column {values.name!r} must hold numbers")
        values = values.cast(pl.String).str.strip_chars().replace("", None)
    numbers = values.cast(pl.Float64, strict=False)
    if len(wrong := values.filter(numbers.is_null() & values.is_not_null())):
        raise InputError(f"the column {values.name!r} must hold numbers, not {wrong[0]!r}")
    return numbers.fill_nan(None)


def _with_our_names(frame: pl.DataFrame) -> pl.DataFrame:
    """A column that has Segue's own name keeps it, and so does one of lists."""
    header = ["" if values.dtype.is_nested() else values.name for values in frame]
    ours = {name: place for place, name in enumerate(frame.columns) if name in HEADERS}
    if "playlist" not in ours:  # Its name may have to stand for it.
        ours.pop("playlist_name", None)
    frame = frame.rename({frame.columns[i]: name for name, i in find_columns(header, ours).items()})
    if "duration_ms" in frame and "duration" not in frame:
        frame = frame.with_columns(duration=numeric(frame["duration_ms"]) / 1000)
    return frame


def _from_pandas(name: str, values: Any) -> pl.Series:
    """Polars' own conversion needs PyArrow for text."""
    if isinstance(values.dtype, np.dtype) and values.dtype != object:
        return pl.Series(name, values.to_numpy(), nan_to_null=True)
    try:
        codes, distinct = values.factorize()
    except TypeError:
        return pl.Series(name, values.tolist(), strict=False)
    places = pl.Series(codes).replace(-1, None)
    return pl.Series(name, distinct.tolist(), strict=False).gather(places)


def _whole(ids: pl.Series) -> pl.Series:
    """One gap turns pandas' integers into floats, and the id 7 must not become "7.0"."""
    if ids.dtype.is_float():
        ids = ids.fill_nan(None)
        if (ids.cast(pl.Int64, strict=False).eq_missing(ids)).all():
            return ids.cast(pl.Int64)
    return ids


def _blank(ids: pl.Series) -> pl.Series:
    return (
        ids.is_null() | (ids == "") if ids.dtype in (pl.String, pl.Categorical) else ids.is_null()
    )


def _refuse(wrong: pl.Series, complaint: str) -> None:
    if len(rows := wrong.arg_true()):
        others = f", like {len(rows) - 1:,} more" if len(rows) > 1 else ""
        raise InputError(f"row {rows[0] + 1} {complaint}{others}")
