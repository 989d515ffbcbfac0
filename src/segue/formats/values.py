"""Expressions that turn the text of a field into its value, or into null."""

from collections.abc import Callable

import polars as pl

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_LONGEST_SECONDS = 7 * 86_400


def trimmed(text: pl.Expr) -> pl.Expr:
    text = text.str.strip_chars()
    return pl.when(text != "").then(text)


def name(text: pl.Expr) -> pl.Expr:
    return trimmed(text).str.normalize("NFC")


def number(text: pl.Expr) -> pl.Expr:
    """With a decimal point or comma. A comma before three digits separates thousands."""
    digits = (
        text.str.replace_all(r"[\s'’]", "")
        .str.replace(r"^(\d+)\.(\d{3}),", "${1}${2},")
        .str.replace_all(r",(\d{3})\b", "$1")
        .str.replace(",", ".", literal=True)
    )
    value = digits.cast(pl.Float64, strict=False)
    return pl.when(value.is_finite()).then(value)


def milliseconds(text: pl.Expr) -> pl.Expr:
    """As the text of seconds, which is what a mapping gives."""
    whole = text.str.replace(r"^\s*(\d{1,3})\.(\d{3})\s*$", "${1}${2}")
    return (number(whole) / 1000).cast(pl.String)


def seconds(text: pl.Expr) -> pl.Expr:
    """From "225", "225s", "3:45" or "1:03:45"."""
    clock = text.str.extract_groups(r"^\s*(?:(\d+):)?(\d+):(\d\d(?:\.\d+)?)\s*$").struct
    hours, minutes, rest = (clock[i].cast(pl.Float64, strict=False) for i in range(3))
    value = pl.coalesce(
        number(text.str.strip_chars_end("s ")), hours.fill_null(0) * 3600 + minutes * 60 + rest
    )
    return pl.when(value <= _LONGEST_SECONDS).then(value)


def ordinal(text: pl.Expr) -> pl.Expr:
    """A track or disc number, from "3" or "3/12". Zero stands for unknown."""
    return text.str.extract(r"^\s*0*([1-9][0-9]{0,5})\b").cast(pl.Int32)


def year(text: pl.Expr) -> pl.Expr:
    return text.str.extract(r"(?:^|\D)([12][0-9]{3})(?:\D|[0-9]{4}$|$)").cast(pl.Int32)


def isrc(text: pl.Expr) -> pl.Expr:
    """Exporters put barcodes and their own ids in this field too."""
    code = text.str.to_uppercase().str.replace_all(r"[\s-]", "")
    return code.str.extract(r"^([A-Z]{2}[A-Z0-9]{3}[0-9]{7})$")


def mbid(text: pl.Expr) -> pl.Expr:
    found = text.str.to_lowercase().str.extract(rf"(?:^\s*|/recording/|/track/)({_UUID})")
    return pl.when(found.str.contains("[1-9a-f]")).then(found)


def spotify_id(uri: pl.Expr) -> pl.Expr:
    return "spotify:track:" + uri.str.extract(r"spotify(?::|\.com/)track[:/](\w+)")


def is_true(text: pl.Expr) -> pl.Expr:
    return text.str.strip_chars().str.to_lowercase().is_in(["true", "1", "yes"]).fill_null(False)


def label_part(label: pl.Expr, part: int) -> pl.Expr:
    """The artist (1) or title (2) of "Artist - Title"."""
    return label.str.extract(r"(?s)^(.+?) - (.+)$", part)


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
