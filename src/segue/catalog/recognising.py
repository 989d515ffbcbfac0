"""Give each entry the id of its track.

Links gather the entries that may be one recording. Most such groups are one track; the few that
hold rival files or listings are sorted out by `recordings`.
"""

import numpy as np
import polars as pl

from segue.catalog.credits import members_of
from segue.catalog.identity import (
    album_key,
    artist_key,
    compact,
    id_of_key,
    is_stock,
    main_credit,
    song_key,
    title_key,
    words,
)
from segue.catalog.linking import NAMES, connected, identify
from segue.catalog.recordings import Description, lengths_differ, sorted_out
from segue.catalog.tables import column
from segue.catalog.versions import NO_ALBUM
from segue.core.arrays import Indices

HOLDERS = pl.Schema({"source": pl.String, "audible": pl.Boolean, "issued": pl.String})
"""Who lists an entry outside playlists, whether they can play it, and the id that it last had."""

_NAMES = (*NAMES, "by_member")
_UNNAMED = "\0"
"""Begins the label of a recording that has no id yet."""
_UNRELATED_TITLES = 3


def track_ids(
    entries: pl.DataFrame,
    links: pl.DataFrame,
    holders: pl.DataFrame | None = None,
    twins: Indices | None = None,
) -> pl.Series:
    """Null for an entry that has neither a given id nor a link.

    `holders` has the columns of `HOLDERS`. An entry with a twin is the same track as that entry.
    """
    if "track_id" in entries and not entries["track_id"].has_nulls():
        return entries["track_id"]
    facts = _facts(entries, holders)
    links = _credible(entries, links)
    links = links.with_columns(by_member=_by_member(facts, links))
    if twins is None:
        twins = np.arange(entries.height, dtype=np.int32)
    links = links[twins]
    facts = facts.hstack(links).with_columns(twin=twins)

    labels = identify(_pinned(facts, links), links)
    labels = facts["given"].fill_null(labels.gather(twins))
    return _named(facts.with_columns(label=labels)).alias("track_id")


def lead_names(entries: pl.DataFrame) -> pl.Series:
    """The derived id that each joint credit would have under its first name alone."""
    leads = members_of(entries["artist"]).unique("name", keep="first")
    named = entries.join(
        leads, left_on="artist", right_on="name", how="left", maintain_order="left"
    )
    title = pl.when(pl.col("member").is_not_null()).then("title")
    return id_of_key(named.select(pl.col("member") + "/" + title_key(title)).to_series())


def _credible(entries: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """The links, without the codes that a tagger has copied onto unrelated songs.

    One recording may go by two titles, as in two languages, but then its length is the same.
    """
    for code in ("by_mbid", "by_isrc"):
        coded = links.select("by_name", code=code).with_row_index("entry").drop_nulls("code")
        coded = coded.filter(pl.col("code").is_duplicated())
        coded = coded.filter(pl.col("by_name").n_unique().over("code") > 1)
        if coded.is_empty():
            continue
        named = entries[coded["entry"]].select(
            coded["code"],
            loose=column(entries, "track_id").is_null(),
            song=song_key(column(entries, "title")),
            artist=artist_key(main_credit(column(entries, "artist"))),
            seconds=_seconds(entries),
        )
        songs, artists = (pl.col(name).drop_nulls().n_unique() for name in ("song", "artist"))
        one_script = ~(pl.col("song") + pl.col("artist")).str.contains(r"[^\x00-\x7f]").any()
        unlike = lengths_differ(pl.col("seconds").min(), pl.col("seconds").max()) | (
            (artists > 1) & one_script
        )
        many = pl.col("song").filter("loose").drop_nulls().n_unique() >= _UNRELATED_TITLES
        void = named.group_by("code").agg(void=many | ((songs > 1) & unlike))
        kept = ~pl.col(code).is_in(void.filter("void")["code"].implode())
        links = links.with_columns(pl.when(kept).then(code))
    return links


def _facts(entries: pl.DataFrame, holders: pl.DataFrame | None) -> pl.DataFrame:
    if holders is None:
        holders = HOLDERS.to_frame().clear(entries.height)
    return entries.select(
        *(column(entries, name) for name in ("artist", "title", "album", "location")),
        entry=pl.int_range(pl.len(), dtype=pl.Int32),
        given=column(entries, "track_id"),
        disc=_number(entries, "disc_number").cast(pl.Int64, strict=False),
        number=_number(entries, "track_number").cast(pl.Int64, strict=False),
        seconds=_seconds(entries),
    ).hstack(holders.with_columns(pl.col("audible").fill_null(False)))


def _number(entries: pl.DataFrame, name: str) -> pl.Expr:
    """Null unless it is positive: zero stands for the unknown."""
    plain = name in entries and entries.schema[name].is_numeric()
    number = (pl.col(name) if plain else column(entries, name)).cast(pl.Float64, strict=False)
    return pl.when(number.is_finite() & (number > 0)).then(number)


def _seconds(entries: pl.DataFrame) -> pl.Expr:
    return _number(entries, "duration")


def _by_member(facts: pl.DataFrame, links: pl.DataFrame) -> pl.Series:
    """For a name that nobody holds, a held one with its title and more or fewer of its artists."""
    found = pl.repeat(None, facts.height, dtype=pl.String, eager=True)
    if facts["source"].null_count() in (0, facts.height):
        return found
    named = facts.select("entry", "artist", "title", "audible", "source", name=links["by_name"])
    # Where there is audio, a catalog's row is looking for it as a playlist's entry is.
    is_held = pl.col("audible") if facts["audible"].any() else pl.col("source").is_not_null()
    named = named.drop_nulls(["artist", "title"])
    held = named.filter(is_held)
    wanted = named.join(held, on="name", how="anti")
    if wanted.is_empty() or (members := members_of(named["artist"])).is_empty():
        return found

    def credits(entries: pl.DataFrame) -> pl.DataFrame:
        artists = entries.select(pl.col("artist").unique())
        return (
            artists.join(members, left_on="artist", right_on="name", how="left")
            .with_columns(pl.col("member").fill_null(artist_key(main_credit(pl.col("artist")))))
            .drop_nulls()
            .unique()
            .with_columns(size=pl.len().over("artist"))
        )

    def titled(entries: pl.DataFrame, own: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
        shared = own.join(others, on="member", how="semi")
        entries = entries.unique("name", keep="first").join(shared, on="artist")
        return entries.select("entry", "name", "member", "size", title=title_key(pl.col("title")))

    ours, theirs = credits(wanted), credits(held)
    pairs = (
        titled(wanted, ours, theirs)
        .join(titled(held, theirs, ours), on=["member", "title"])
        .filter(pl.len().over("name", "name_right") == pl.min_horizontal("size", "size_right"))
        .sort((pl.col("size").cast(pl.Int64) - pl.col("size_right")).abs(), "entry_right")
        .unique("name", keep="first")
    )
    lent = wanted.join(pairs.select("name", "name_right"), on="name")
    return found.scatter(lent["entry"], lent["name_right"])


def _pinned(facts: pl.DataFrame, links: pl.DataFrame) -> pl.Series:
    """The given ids, and a label for each entry that had several recordings to choose from."""
    given = facts["given"]
    witness = pl.col("source").is_not_null() | pl.col("given").is_not_null()
    coded = facts.drop_nulls("by_mbid").filter(is_stock(pl.col("title")))["entry"]
    is_own = pl.col("twin") == pl.col("entry")
    facts = facts.with_columns(witness=witness | pl.col("entry").is_in(coded.implode()))
    if facts["witness"].sum() < 2 or not given.has_nulls():
        return given

    # An id that is given along with a path belongs to that very file.
    told = facts.filter(~is_own).drop_nulls("given").unique("twin", keep="first")
    told = told.filter(given.gather(told["twin"]).is_null())
    given = given.clone().scatter(told["twin"], told["given"])
    groups = connected(links.with_columns(given=_UNNAMED + given))
    facts = facts.with_columns(given=given, group=groups).filter(is_own)
    rivals = _described(facts.join(_disputed(facts), on="group", how="semi"))
    choices = pl.DataFrame(
        list(sorted_out(map(Description._make, rivals.iter_rows()))),
        {"entry": pl.Int32, "first": pl.Int32, "given": pl.String},
        orient="row",
    )
    labels = choices.select(pl.coalesce("given", _UNNAMED + pl.col("first").cast(pl.String)))
    return given.clone().scatter(choices["entry"], labels.to_series())


def _disputed(facts: pl.DataFrame) -> pl.DataFrame:
    """Each `group` whose witnesses are not plainly copies of one recording."""
    undecided = facts.filter(pl.col("given").is_null())
    witnesses = facts.filter("witness").filter(pl.col("group").is_duplicated())
    told = ("given", "by_name", "by_mbid", "disc", "number")
    return (
        witnesses.join(undecided, on="group", how="semi")
        .with_columns(stock=is_stock(pl.col("title")))
        .group_by("group")
        .agg(
            disputed=pl.any_horizontal(
                *(pl.col(name).min() != pl.col(name).max() for name in told),
                pl.col("seconds").max() - pl.col("seconds").min() > 1,
                pl.col("stock").any(),
            )
        )
        .filter("disputed")
    )


def _described(facts: pl.DataFrame) -> pl.DataFrame:
    """As `Description`s, in an order that does not depend on the order of imports."""
    path = pl.when("audible").then("location").str.replace_all("\\", "/", literal=True)
    album = compact(words(pl.col("album"))).replace(NO_ALBUM, None)
    described = facts.with_columns(
        folder=path.str.extract(r"^(.*)/"),
        stem=path.str.extract(r"([^/]+?)(?:\.\w+)?$"),
        mbid="by_mbid",
        isrc="by_isrc",
        service="by_service",
        names=pl.concat_list(_NAMES).list.drop_nulls(),
        song=song_key(pl.col("title")),
        stock=is_stock(pl.col("title")),
        album=pl.when(~album.str.starts_with("unknownalbum")).then(album),
        release=album_key(pl.col("album")).replace(NO_ALBUM, None),
        founder=pl.col("issued").eq_missing(pl.col("by_name")),
    )
    surest = (~pl.col("witness"), ~pl.col("audible"), pl.col("mbid").is_null())
    order = (*surest, "album", "disc", "number", "seconds", "location", "entry")
    return described.sort(order, nulls_last=True).select(Description._fields)


def _named(facts: pl.DataFrame) -> pl.Series:
    """An id for each `label`: the given one, or the one that it had, or else that of its name."""
    labels, given = facts["label"], facts["given"].drop_nulls().implode()
    if facts["issued"].is_null().all() and not labels.str.starts_with(_UNNAMED).any():
        return labels
    loose = facts.filter(~pl.col("label").is_in(given))
    kept = loose.filter(~pl.col("issued").is_in(given)).unique(
        "issued", keep="first", maintain_order=True
    )
    kept = kept.unique("label", keep="first").select("label", id="issued")
    mark = pl.concat_str("by_mbid", "album", "disc", "number", separator="/", ignore_nulls=True)
    new = loose.join(kept, on="label", how="anti", maintain_order="left")
    new = new.unique("label", keep="first", maintain_order=True)
    new = new.select("label", id="by_name", mark=mark)
    taken = pl.concat([facts["given"].drop_nulls(), kept["id"]]).implode()
    named = [kept]
    while new.height:
        others = pl.concat([part["id"] for part in named]).implode()
        id = pl.col("id")
        free = id.is_first_distinct() & ~id.is_in(taken) & ~id.is_in(others)
        named.append(new.filter(free).drop("mark"))
        key = pl.format("{}/{}/{}", id, "mark", pl.int_range(pl.len()).over("id", "mark"))
        new = new.filter(~free)
        new = new.with_columns(id=id_of_key(new.select(key).to_series()))
    ids = pl.concat(named)
    found = labels.to_frame().join(ids, on="label", how="left", maintain_order="left")
    return found["id"].fill_null(labels)
