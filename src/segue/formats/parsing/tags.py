"""Expressions that give a tag one form, whether it came from a file or from a server."""

import polars as pl

from segue.formats.parsing.fields import cases, is_true, number, trimmed

_VARIOUS = r"(?i)^(?:various(?: artists)?|va)$"


def amount(value: pl.Expr) -> pl.Expr:
    """A tempo or a number of stars, as text. Taggers and servers write 0 for unknown."""
    return pl.when(value > 0).then(value.round(2).cast(pl.String).str.strip_suffix(".0"))


def tempo(text: pl.Expr) -> pl.Expr:
    return amount(number(text.str.replace(r"(?i)\s*bpm\s*$", "")))


def explicit(text: pl.Expr) -> pl.Expr:
    """From a word, or from iTunes' advisory: 1 and 4 are explicit, 2 is clean and 0 is unrated."""
    word = trimmed(text).str.to_lowercase()
    return cases(
        (word.is_in(["1", "4", "explicit", "true", "yes"]), "yes"),
        (word.is_in(["2", "clean", "false", "no"]), "no"),
    )


def compilation(album_artist: pl.Expr, flag: pl.Expr | None = None) -> pl.Expr:
    various = album_artist.str.contains(_VARIOUS)
    return cases((various if flag is None else various | is_true(flag), "yes"))


def media_in(path: pl.Expr) -> pl.Expr:
    """The kind of speech that one of a file's folders is named after."""
    return cases(
        (path.str.contains(r"(?i)(?:^|[/\\])audio ?books?[/\\]"), "audiobook"),
        (path.str.contains(r"(?i)(?:^|[/\\])podcasts?[/\\]"), "podcast"),
    )
