"""From what a service logged to what a person played, where the two differ."""

import polars as pl

from segue.formats.entries import SHORTEST_PLAY
from segue.formats.parsing import fields

FAILED = "a play that failed"
_APPLE_INTERRUPTIONS = "PAUSED|SCRUB|SUSPENDED"
_APPLE_SKIPS = "SKIPPED|MANUALLY_SELECTED"
_MANY_TITLES = 20
_LONGEST_PHRASE = 4


def stamps_at_end(rows: pl.DataFrame) -> pl.DataFrame:
    """The file says when a play ended."""
    heard = pl.duration(milliseconds=(pl.col("seconds").fill_null(0) * 1000).cast(pl.Int64))
    known = ["started"] if "started" in rows else []
    return rows.with_columns(started=pl.coalesce(*known, pl.col("time") - heard))


def stamps_at_either_end(rows: pl.DataFrame) -> pl.DataFrame:
    """Rockbox stamps the start or the end, by version. The gaps between plays show which."""
    gap, length = pl.col("time").diff().dt.total_seconds(), pl.col("duration")
    at_end, at_start = rows.select(
        end=((gap - length).abs() <= 3).sum(), start=((gap - length.shift()).abs() <= 3).sum()
    ).row(0)
    if at_end <= at_start:
        return rows
    heard = pl.when(pl.col("kind") == "played").then(length).fill_null(0).cast(pl.Int64)
    return rows.with_columns(started=pl.col("time") - pl.duration(seconds=heard))


def apple_kind(reason: pl.Expr, seconds: pl.Expr) -> pl.Expr:
    short = (seconds < SHORTEST_PLAY) & reason.ne_missing("NATURAL_END_OF_TRACK")
    return fields.cases((reason.str.contains(_APPLE_SKIPS) | short, "skipped"), otherwise="played")


def join_interrupted(rows: pl.DataFrame) -> pl.DataFrame:
    """Apple ends an event at every pause or seek. The parts of one play become one row."""
    song = pl.struct("artist", "title")
    resumes = (
        (song == song.shift())
        & pl.col("end_reason").shift().str.contains(_APPLE_INTERRUPTIONS)
        & (pl.col("time").diff().dt.total_hours() < 1)
    )
    plays = (
        rows.sort("time", maintain_order=True)
        .group_by(play=(~resumes.fill_null(False)).cum_sum(), maintain_order=True)
        .agg(
            pl.exclude("seconds", "end_reason").first(),
            pl.when(pl.col("seconds").count() > 0).then(pl.col("seconds").sum()),
            pl.col("end_reason").last(),
        )
    )
    return plays.with_columns(kind=apple_kind(pl.col("end_reason"), pl.col("seconds"))).drop("play")


def name_from_video(rows: pl.DataFrame) -> pl.DataFrame:
    """A channel is an artist if it is a "Topic", or if its video is called "Channel - Title"."""

    def letters(name: pl.Expr) -> pl.Expr:
        return name.str.to_lowercase().str.replace_all(r"[\W_]|vevo$|official$", "")

    rows = rows.with_columns(_without_shared_words(rows["title"]))
    artist, title = (fields.label_part(pl.col("title"), part) for part in (1, 2))
    own = pl.col("omit").is_not_null() & (letters(artist) == letters(pl.col("artist")))
    song = title.str.replace(r"(?i)\s*[(\[](?:official|lyrics?|audio)\b[^)\]]*[)\]]", "")
    return rows.with_columns(
        artist=pl.when(own).then(artist).otherwise("artist"),
        title=pl.when(own).then(song).otherwise("title"),
        omit=pl.when(~own.fill_null(False)).then("omit"),
    )


def _without_shared_words(titles: pl.Series) -> pl.Series:
    """Words that all of many titles start or end with are "Watched" in some other language."""
    if titles.n_unique() < _MANY_TITLES:
        return titles
    for edge in (r"^\S+\s+", r"\s+\S+$"):
        for _ in range(_LONGEST_PHRASE):
            if titles.drop_nulls().str.extract(edge, 0).n_unique() > 1:
                break
            titles = titles.str.replace(edge, "")
    return titles
