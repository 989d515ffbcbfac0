"""Rows that are no tracks: headings, totals, and what a station airs between songs."""

import polars as pl

from segue.corpus.columns import field_key
from segue.formats.entries import EXTRA, HEADING, NO_TITLE
from segue.formats.parsing import fields

_TOTAL = r"(?i)^(?:grand |sub)?(?:totale?s?|sum|summe|gesamt|totaal|итого|合計|合计)\b[^a-z]*$"
_COUNT = r"(?i)^\d+ (?:tracks|songs|spins|plays|titles|items)$"
_RULE = r"^[-=:_ ]{3,}$"
_TYPE_HEADERS = ("type", "tracktype", "itemtype", "eventtype", "mediatype", "songtype", "category")
_NOT_MUSIC = (
    r"(?i)^\s*(?:jingle|sweeper|liner|bumper|promo|psa|spot|ad|advert|advertisement|commercial"
    r"|voice ?track|(?:station ?|legal ?)?id|(?:air|mic|talk) ?break|talk ?set|news|weather)s?\s*$"
)


def is_total() -> pl.Expr:
    """Total is also a band and a song, so the word counts only alone or beside a count."""
    artist, title = (fields.trimmed(pl.col(name)) for name in ("artist", "title"))
    by_artist = artist.str.contains(_TOTAL) & (title.is_null() | title.str.contains(_COUNT))
    by_title = artist.is_null() & title.str.contains(f"{_TOTAL}|{_COUNT}")
    return by_artist | by_title


def with_skips(rows: pl.DataFrame) -> pl.DataFrame:
    """Mark the rows that are no tracks."""
    names = (c for c in ("artist", "title", "album", "track_id", "location") if c in rows)
    # A nameless row is still an entry of its playlist, but a line of totals is no playlist.
    in_playlist = pl.col("playlist").is_duplicated() if "playlist" in rows else pl.lit(False)
    reasons = []
    if (nameless := rows.select(fields.blank(*names)).to_series()).any():
        reasons.append((pl.lit(nameless) & ~in_playlist, NO_TITLE))
    if "artist" in rows and "title" in rows and _may_have_headings(rows):
        reasons += _headings(rows)
    if "time" in rows:
        for column in (c for c in rows.columns if c[0] == EXTRA and field_key(c) in _TYPE_HEADERS):
            reasons.append((pl.col(column).str.contains(_NOT_MUSIC), "a jingle, advert or talk"))
    if not reasons:
        return rows
    return rows.with_columns(
        skip=pl.coalesce(*({"skip"} & set(rows.columns)), fields.cases(*reasons))
    )


def _may_have_headings(rows: pl.DataFrame) -> bool:
    """Most tables have none, and this is quicker to tell."""
    odd_title = pl.col("title").str.contains(rf"^\s*$|{_RULE}|{_COUNT}")
    no_artist = pl.col("artist").str.contains(r"^\s*$")
    return bool(rows.select((odd_title | no_artist).fill_null(True).any()).item())


def _headings(rows: pl.DataFrame) -> list[tuple[pl.Expr, str]]:
    """Rows that lack what the tracks around them have."""
    artist, title = (fields.trimmed(pl.col(name)) for name in ("artist", "title"))
    is_rule = artist.str.contains(_RULE) & title.str.contains(_RULE)
    reasons = [(is_total() | is_rule, HEADING)]
    others = [c for c in rows.columns if c not in ("line", "skip", "artist", "title")]
    if others and rows.select(artist).to_series().has_nulls():
        # A title alone may be a track of no known artist, but not where tracks have more.
        is_bare = fields.blank(*others)
        tracks_have_more = is_bare.filter(artist.is_not_null() & ~is_total()).mean() < 0.1
        reasons.append((artist.is_null() & is_bare & tracks_have_more, HEADING))
    return reasons
