"""Who is credited on a track.

"feat.", "w/" and ";" always part two names. A comma or "&" may part two artists or join one band,
so it parts them only on evidence from the rest of the catalog. A bare slash needs the most: every
name around it must be known.
"""

from functools import cache, lru_cache

import polars as pl

from segue.catalog.identity import artist_key, credit_guests, main_credit, title_guests, words

_JOINT = r"(?i:,\s*(?:&|and)\s+|,\s*|\s+(?:&|and|with|vs\.?|\+|/|×)\s+)|\s+x\s+"
_CUT = "\x1f"
_LONGEST_BAND = 4
_SUFFIX = r"(?i)^(?:[js]r|inc|ltd|ii|iii|the)\.?$"
_BACKING = (
    r"(?i)^(?:(?:his|her|their)\s|(?:the\s)?(?:friends|orchestra|band|chorus|choir|sons|co\.?)$)"
)
# Bands whose parts are likely to be other artists' names, or that often appear as guests.
_BANDS = (
    "AC/DC|Au/Ra|M/A/R/R/S|"
    "Above & Beyond|Angels & Airwaves|Belle & Sebastian|Blood, Sweat & Tears|Brooks & Dunn|"
    "Chase & Status|Crosby, Stills & Nash|Crosby, Stills, Nash & Young|Dan + Shay|"
    "Earth, Wind & Fire|Echo & the Bunnymen|Emerson, Lake & Palmer|Florence + the Machine|"
    "Hall & Oates|Iron & Wine|Jan & Dean|Kool & the Gang|Love and Rockets|Mumford & Sons|"
    "Of Monsters and Men|Peaches & Herb|Peter, Bjorn and John|Peter, Paul & Mary|Sam & Dave|"
    "She & Him|Simon & Garfunkel|Sly & Robbie|Sly & the Family Stone|Sonny & Cher|Tegan and Sara|"
    "The Jesus and Mary Chain|The Mamas & the Papas|Tones and I|Tyler, the Creator|Years & Years"
)


def credited_names(credits: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Part each credit into artists.

    `credits` has `artist`, `artists`, `guests` (from the title) and `tracks` (how many have that
    credit). Returns (`row`, `name`, `key`) with each row's lead first, and the joint credits that
    were parted as (`key`, `lead`), both keys.
    """
    names = _named(credits)
    slashed = _slashed(names, known=names["key"])
    names = _spaced(names, slashed)
    joint = names.filter("joint").unique("name", maintain_order=True)
    if joint.is_empty():
        return _distinct(names), pl.DataFrame(schema={"key": pl.String, "lead": pl.String})
    parts = _parts(joint)
    unparted = _unparted(names, parts)
    bands = pl.concat([_famous_bands(), unparted.filter(~unparted.is_in(slashed))]).implode()
    members = _members(parts.filter(~pl.col("key").is_in(bands)), bands)
    parted = names.join(members, on="name", how="left", maintain_order="left_right").with_columns(
        name=pl.coalesce("member", "name"), key=pl.coalesce("member_key", "key")
    )
    leads = members.join(joint, on="name", maintain_order="left").unique("key", keep="first")
    return _distinct(parted), leads.select("key", lead="member_key")


@lru_cache(maxsize=65_536)
def credit_keys(artist: str | None, title: str | None) -> list[tuple[str, list[str]]]:
    """The key of each name in one credit, with the keys of its parts if it may be a list."""
    texts = {"artist": [artist], "artists": [None], "guests": [title]}
    credit = pl.DataFrame(texts, dict.fromkeys(texts, pl.String))
    names = _named(credit.with_columns(guests=title_guests(pl.col("guests")), tracks=1))
    names = _spaced(names, names["key"].implode())
    keys: dict[str, list[str]] = {key: [] for key in names["key"]}
    if (lists := names.filter("joint", ~pl.col("key").is_in(_famous_bands().implode()))).height:
        for key, part in _parts(lists).select("key", "part_key").iter_rows():
            keys[key].append(part)
    return list(keys.items())


def members_of(credits: pl.Series) -> pl.DataFrame:
    """Each `name` among the credits that may be a list, with the key of each `member`."""
    names = credits.unique().drop_nulls().to_frame("name")
    lists = names.filter(pl.col("name").str.contains(f"{_JOINT}|[;/]")).with_columns(
        key=artist_key(main_credit(pl.col("name")))
    )
    parts = main_credit(pl.col("name")).str.replace_all(f"{_JOINT}|[;/]", _CUT).str.split(_CUT)
    return (
        lists.filter(~pl.col("key").is_in(_famous_bands().implode()))
        .select("name", member=parts)
        .explode("member")
        .filter(~pl.col("member").str.strip_chars().str.contains(f"{_BACKING}|{_SUFFIX}"))
        .with_columns(artist_key(pl.col("member")))
        .drop_nulls()
    )


def _slashed(names: pl.DataFrame, known: pl.Series) -> pl.Series:
    """One list of the keys of those credits, like "A/B", in which every name is known."""
    parts = (
        names.filter(pl.col("name").str.contains("/", literal=True))
        .select("key", part=pl.col("name").str.replace_all(_JOINT, "/").str.split("/"))
        .explode("part")
    )
    is_known = artist_key(pl.col("part")).is_in(known.implode()).fill_null(False)
    parts = parts.with_columns(known=is_known)
    return parts.filter(pl.col("known").all().over("key"))["key"].implode()


def _spaced(names: pl.DataFrame, keys: pl.Series) -> pl.DataFrame:
    """With the slashes of these credits written as separators."""
    name, key = pl.col("name"), pl.col("key")
    parted = key.is_in(keys) & ~key.is_in(_famous_bands().implode()) & name.str.contains("/")
    return names.with_columns(
        name=pl.when(parted).then(name.str.replace_all(r"\s*/\s*", " / ")).otherwise(name),
        joint=pl.col("joint") | parted,
    )


def _named(credits: pl.DataFrame) -> pl.DataFrame:
    """A row for each name between sure separators, in order, with its `key`."""
    artist = pl.col("artist")
    rows = credits.with_row_index("row")
    texts = (main_credit(pl.coalesce("artists", artist)), credit_guests(artist), pl.col("guests"))
    return (
        pl.concat(
            rows.select("row", "tracks", name=text, guest=place > 0).drop_nulls("name")
            for place, text in enumerate(texts)
        )
        .sort("row", maintain_order=True)
        .with_columns(pl.col("name").str.split(";"))
        .explode("name")
        .with_columns(pl.col("name").str.strip_chars())
        .with_columns(key=artist_key(pl.col("name")), joint=pl.col("name").str.contains(_JOINT))
        .drop_nulls("key")
    )


def _parts(names: pl.DataFrame) -> pl.DataFrame:
    """A row for each `part` of each name. Its `piece` is the part with the separator before it."""
    pieces = pl.col("name").str.replace_all(_JOINT, _CUT + "$0").str.split(_CUT)
    return (
        names.select("name", "key", piece=pieces)
        .explode("piece")
        .with_columns(part=_bare(pl.col("piece")), first=pl.col("name").is_first_distinct())
        .with_columns(part_key=artist_key(pl.col("part")))
    )


def _unparted(names: pl.DataFrame, parts: pl.DataFrame) -> pl.Series:
    """The keys of main credits with no part that is evidently an artist in its own right."""
    tracks = pl.col("tracks").sum()
    alone = names.filter(~pl.col("joint")).group_by(part_key="key").agg(alone=tracks)
    together = names.filter("joint", ~pl.col("guest")).group_by("key").agg(together=tracks)
    full_name = words(pl.col("part")).str.strip_prefix("the ").str.contains(" ", literal=True)
    leads_several = pl.col("first") & (pl.col("key").n_unique().over("part_key", "first") > 1)
    # One word, like "Earth", is often a coincidence, so it must be the more familiar name.
    evident = (pl.col("alone") >= pl.col("together")) | (
        full_name & ((pl.col("alone") > 0) | leads_several)
    )
    return (
        parts.join(together, on="key")
        .join(alone, on="part_key", how="left")
        .with_columns(evident=evident & ~pl.col("part").str.contains(f"{_BACKING}|{_SUFFIX}"))
        .group_by("key")
        .agg(pl.col("evident").any())
        .filter(~pl.col("evident"))["key"]
    )


def _members(parts: pl.DataFrame, bands: pl.Series) -> pl.DataFrame:
    """The artists in each list of names. Neighbouring parts that spell a band stay together."""
    continues = pl.col("part").str.contains(_SUFFIX)
    for length in range(2, _LONGEST_BAND + 1):
        run = pl.concat_str(pl.col("part_key").shift(-step) for step in range(length))
        band = run.is_in(bands) & (pl.col("name") == pl.col("name").shift(1 - length))
        for step in range(1, length):
            continues |= band.shift(step).fill_null(False)
    return (
        parts.group_by(number=(pl.col("first") | ~continues).cum_sum(), maintain_order=True)
        .agg(pl.col("name", "first").first(), member=pl.col("piece").str.join())
        .with_columns(member=_bare(pl.col("member")))
        .filter(pl.col("first") | ~pl.col("member").str.contains(_BACKING))
        .select("name", "member", member_key=artist_key(pl.col("member")))
        .drop_nulls()
    )


def _bare(piece: pl.Expr) -> pl.Expr:
    return piece.str.replace(f"^(?:{_JOINT})", "").str.strip_chars()


def _distinct(names: pl.DataFrame) -> pl.DataFrame:
    return names.select("row", "name", "key").unique(
        ["row", "key"], keep="first", maintain_order=True
    )


@cache
def _famous_bands() -> pl.Series:
    return pl.DataFrame({"key": _BANDS.split("|")}).select(artist_key(pl.col("key"))).to_series()
