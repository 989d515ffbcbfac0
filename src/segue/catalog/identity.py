"""Keys that say when two names mean the same artist, recording or song."""

import polars as pl


def name_key(name: pl.Expr) -> pl.Expr:
    return name.str.strip_chars().str.to_lowercase()


def derived_id(artist: pl.Expr, title: pl.Expr) -> pl.Expr:
    return pl.concat_str(name_key(artist).fill_null(""), name_key(title), separator="/")
