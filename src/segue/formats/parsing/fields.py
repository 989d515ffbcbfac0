"""Expressions that turn the text of a field into its value, or into null."""

from collections.abc import Callable

import polars as pl

from segue.catalog.linking import MBID

# What Unicode calls white space, and the zero bytes that fixed-width exports pad with.
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\0"
_LONGEST_SECONDS = 7 * 86_400


def trimmed(text: pl.Expr) -> pl.Expr:
    return text.str.strip_chars(_SPACES).replace("", None)


def composed(text: pl.Expr) -> pl.Expr:
    """In NFC. Most names are ASCII, and asking is far cheaper than normalising."""
    beyond_ascii = pl.when(text.str.len_bytes() > text.str.len_chars()).then(text)
    return beyond_ascii.str.normalize("NFC").fill_null(text)


def number(text: pl.Expr) -> pl.Expr:
    """With a decimal point or comma, and any separator of thousands."""
    return _numbers(text, _spelled)


def whole(text: pl.Expr) -> pl.Expr:
    """A count, in which a point before three digits separates thousands too."""
    return number(text.str.replace(r"^([0-9]{1,3})\.([0-9]{3})$", "${1}${2}"))


def milliseconds(text: pl.Expr) -> pl.Expr:
    """As the text of seconds, which is what a mapping gives."""
    return (whole(text) / 1000).round(3).cast(pl.String)


def seconds(text: pl.Expr) -> pl.Expr:
    """From "225", "225s", "3:45" or "1:03:45"."""
    return _numbers(text, _spelled_seconds, -_LONGEST_SECONDS, _LONGEST_SECONDS)


def _numbers(
    text: pl.Expr, spelled: Callable[[pl.Expr], pl.Expr], least: float = -1e300, most: float = 1e300
) -> pl.Expr:
    """Plain numbers are a cast. Only a column with others pays for the patterns of `spelled`."""

    def parse(texts: pl.Series) -> pl.Series:
        found = texts.cast(pl.Float64, strict=False)
        if found.null_count() > texts.null_count():
            if texts.str.contains(r"^\d+,\d\d?$").any():  # By decimal commas, 1.200 is no 1.2.
                texts = texts.str.replace(r"^([1-9]\d?)\.(\d{3})$", "${1}${2}")
                found = texts.cast(pl.Float64, strict=False)
            others = texts.to_frame("text").select(spelled(pl.col("text").str.normalize("NFKC")))
            found = found.fill_null(others.to_series())
        return found.set(~found.is_between(least, most), None)

    return text.map_batches(parse, pl.Float64, is_elementwise=True)


def _spelled(text: pl.Expr) -> pl.Expr:
    text = text.str.replace_all(r"[\s'’]|ms\s*$", "")
    return (
        pl.when(text.str.contains(r"^-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?$"))
        .then(text.str.replace_all(",", "", literal=True))
        .when(text.str.contains(r",|\..*\."))
        .then(text.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True))
        .otherwise(text)
        .cast(pl.Float64, strict=False)
    )


def _spelled_seconds(text: pl.Expr) -> pl.Expr:
    clock = text.str.extract_groups(r"^\s*(?:(\d+):)?(\d+):(\d\d(?:\.\d+)?)\s*$").struct
    hours, minutes, rest = (clock[i].cast(pl.Float64, strict=False) for i in range(3))
    # "215,123" has a decimal comma: no track lasts for days.
    plain = text.str.replace(r"\s*s(?:ec)?\s*$", "").str.replace(r"^(\d{2,3}),(\d{3})$", "$1.$2")
    return pl.coalesce(hours.fill_null(0) * 3600 + minutes * 60 + rest, _spelled(plain))


def ordinal(text: pl.Expr) -> pl.Expr:
    """A track or disc number, from "3" or "3/12". Zero stands for unknown."""
    return _numbers(text, lambda t: _spelled(t.str.replace("/.*", "")), 1, 1e6).cast(pl.Int32)


def length(text: pl.Expr) -> pl.Expr:
    """As `seconds`, for a track. Zero and -1 stand for unknown."""
    return _numbers(text, _spelled_seconds, 1e-3, _LONGEST_SECONDS)


def year(text: pl.Expr) -> pl.Expr:
    """From a year or a date, which a spreadsheet may have made its count of days from 1900."""
    written = text.str.extract(r"(?:^|\D)([12][0-9]{3})(?:\D|[0-9]{4}$|$)").cast(pl.Int32)
    days = text.str.extract(r"^([1-5][0-9]{4})$").cast(pl.Int32)
    return written.fill_null((pl.date(1899, 12, 30) + pl.duration(days=days)).dt.year())


def mbid(text: pl.Expr) -> pl.Expr:
    found = text.str.to_lowercase().str.extract(rf"(?:^\s*|/recording/|/track/){MBID}")
    return pl.when(found.str.contains("[1-9a-f]")).then(found)


def spotify_id(uri: pl.Expr) -> pl.Expr:
    return "spotify:track:" + uri.str.extract(r"spotify(?::|\.com/)track[:/](\w+)")


def is_true(text: pl.Expr) -> pl.Expr:
    return text.str.strip_chars().str.to_lowercase().is_in(["true", "1", "yes"]).fill_null(False)


def label_part(label: pl.Expr, part: int) -> pl.Expr:
    """The artist (1) or title (2) of "Artist - Title"."""
    dashes = (label.str.extract(rf"(?s)^(.+?) {dash} (.+)$", part) for dash in ("-", "[–—]"))
    return pl.coalesce(dashes)


def first(*fields: str) -> pl.Expr:
    """The first of these fields that is not blank."""
    return pl.coalesce(trimmed(pl.col(field)) for field in fields)


def blank(*fields: str) -> pl.Expr:
    return first(*fields).is_null()


def each(text: pl.Expr, change: Callable[[str], str]) -> pl.Expr:
    """For the few changes that Polars has no expression for."""
    return text.map_batches(
        lambda texts: pl.Series([t and change(t) for t in texts], dtype=pl.String), pl.String
    )


def cases(*pairs: tuple[pl.Expr, str], otherwise: str | None = None) -> pl.Expr:
    """The text beside the first condition that holds."""
    chosen = (pl.when(condition).then(pl.lit(text)) for condition, text in pairs)
    return pl.coalesce(*chosen, pl.lit(otherwise, pl.String))
