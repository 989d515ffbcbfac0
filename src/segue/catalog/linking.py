"""Decide which entries, from whatever sources, describe one track."""

import numpy as np
import polars as pl

from segue.catalog.identity import (
    ARTIST_SEPARATOR,
    artist_key,
    credit_guests,
    id_of_key,
    main_credit,
    tidy,
    title_guests,
    title_key,
)
from segue.catalog.tables import as_indices, column, number_rows
from segue.core.arrays import Array

IDENTIFYING = ("track_id", "artist", "artists", "title", "mbid", "isrc", "external_id", "location")
CODES = ("by_mbid", "by_isrc", "by_service")
NAMES = ("by_name", "by_credit", "by_lead")
LINKS = CODES + NAMES
"""What two entries may have in common, the surest first."""

_TEXTS = (*IDENTIFYING, "album", "album_artist", "genre")
MBID = r"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
# A private server may give an old id to another track, so only these services' ids prove anything.
_LASTING_ID = r"^((?:spotify|deezer):.+)"


def tidied(entries: pl.DataFrame) -> pl.DataFrame:
    """Names as trimmed text, with blanks as null. Ids and locations stay exactly as given."""
    if lists := [name for name in ("artists", "genre") if entries.schema.get(name) == pl.List]:
        entries = entries.with_columns(
            pl.col(lists).cast(pl.List(pl.String)).list.join(ARTIST_SEPARATOR)
        )
    return entries.with_columns(
        pl.col(name).cast(pl.String).replace("", None)
        if name in ("track_id", "location")
        else tidy(pl.col(name))
        for name in _TEXTS
        if name in entries
    )


def isrc(text: pl.Expr) -> pl.Expr:
    """Exporters put barcodes and their own ids in this field too."""
    code = text.str.to_uppercase().str.replace_all(r"[\s-]", "")
    return code.str.extract(r"^([A-Z]{2}[A-Z0-9]{3}[0-9]{7})$")


def links_of(entries: pl.DataFrame) -> pl.DataFrame:
    """The `LINKS` of tidied entries. Those by name are derived ids; `by_name` is the entry's own.

    An entry with no title, or with no artist but a file ("Track 01"), is named by where it is.
    """
    artist, title = column(entries, "artist"), column(entries, "title")
    credits = entries.select(artist, column(entries, "artists"), guests=title_guests(title))
    rows, first = number_rows(credits)
    main = main_credit(pl.col("artist"))
    guests = pl.coalesce(credit_guests(pl.col("artist")), "guests")
    keys = credits[first].select(
        main=artist_key(main),
        everyone=artist_key(main + " & " + guests),
        lead=artist_key(pl.col("artists").str.split(";").list.first()),
    )[rows]
    known = entries.select(
        by_mbid="mbid:" + column(entries, "mbid").str.to_lowercase().str.extract(MBID),
        by_isrc="isrc:" + isrc(column(entries, "isrc")),
        by_service=column(entries, "external_id").str.extract(_LASTING_ID),
        title=title_key(title),
        file=column(entries, "location"),
        elsewhere=pl.coalesce(column(entries, name) for name in ("external_id", "mbid", "isrc")),
    ).hstack(keys)

    def name(credit: pl.Expr) -> pl.Expr:
        return credit + "/" + pl.col("title")

    place = "@" + pl.coalesce("file", "elsewhere")
    untagged = pl.when(pl.col("file").is_null()).then(name(pl.lit("")))
    names = known.select(
        by_name=pl.coalesce(name(pl.col("main")), untagged, place),
        by_credit=name(pl.col("everyone")),
        by_lead=pl.when(pl.col("lead") != pl.col("main")).then(name(pl.col("lead"))),
    )
    # Taggers fill unknown codes with zeros.
    codes = known.select(
        pl.when(~pl.col(code).str.contains("0000000$")).then(code) for code in CODES
    )
    return codes.hstack([id_of_key(keys) for keys in names])


def identify(given: pl.Series, links: pl.DataFrame) -> pl.Series:
    """The track id of each entry; null for one that has neither a given id nor a link.

    Entries without a given id are one track when any chain of links joins them. That track takes
    the given id that it has the surest link to, or else `by_name` of its first entry.
    So two given ids never merge.
    """
    edges = _edges(links)
    edges = edges.with_columns(given=given.gather(edges["entry"]))
    loose = edges.filter(pl.col("given").is_null())
    roots = _components(len(given), loose)
    anchors = edges.drop_nulls("given").unique("link", keep="first").select("link", anchor="given")
    anchored = (
        loose.with_columns(root=roots[loose["entry"].to_numpy()])
        .join(anchors, on="link", maintain_order="left")
        .unique("root", keep="first")
    )
    ids = links["by_name"].clone().scatter(anchored["root"], anchored["anchor"])
    return given.fill_null(ids.gather(roots)).alias("track_id")


def connected(links: pl.DataFrame) -> Array:
    """For each entry, the first one that any chain of links joins it to."""
    return _components(links.height, _edges(links))


def _edges(links: pl.DataFrame) -> pl.DataFrame:
    return pl.concat(
        links.select(entry=pl.int_range(pl.len()), link=name).drop_nulls() for name in links.columns
    )


def _components(size: int, edges: pl.DataFrame) -> Array:
    entries, links = as_indices(edges["entry"]), number_rows(edges.select("link"))[0]
    roots = np.arange(size, dtype=np.int32)
    while True:
        lowest = np.full(len(links), size, np.int32)
        np.minimum.at(lowest, links, roots[entries])
        if np.array_equal(lowest[links], roots[entries]):
            return roots
        np.minimum.at(roots, roots[entries], lowest[links])
        while not np.array_equal(jumped := roots[roots], roots):
            roots = jumped
