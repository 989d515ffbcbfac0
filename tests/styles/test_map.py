"""What a contributor's edit of the style map must keep."""

import tomllib
from collections import Counter
from importlib.resources import files

import polars as pl

from segue.catalog.values import keys_of
from segue.styles.map import style_map

FOLDER = files("segue.styles")
FAMILIES = tomllib.loads(FOLDER.joinpath("styles.toml").read_text("utf-8"))
STYLES = {name: style for family in FAMILIES.values() for name, style in family.items()}


def test_each_family_opens_with_its_own_style_and_neighbours_exist():
    assert [next(iter(family)) for family in FAMILIES.values()] == list(FAMILIES)
    assert len(STYLES) == sum(map(len, FAMILIES.values()))
    for name, style in STYLES.items():
        assert set(style["near"]) <= STYLES.keys() - {name}, name


def test_every_name_and_alias_leads_to_its_style():
    spelled = [
        (a, name) for name, style in STYLES.items() for a in [name, *style.get("aliases", ())]
    ]
    tags, names = zip(*spelled, strict=True)
    known = style_map()
    assert [known.names[style] for style in known.styles_of(pl.Series(tags))] == list(names)


def test_each_artist_stands_once_with_styles_and_a_year():
    tables = FOLDER.joinpath("artists").iterdir()
    rows = [line.split("\t") for table in tables for line in table.read_text("utf-8").splitlines()]
    for name, styles, year in rows:
        assert 1 <= len(set(styles.split("; ")) & STYLES.keys()) == styles.count(";") + 1 <= 3, name
        assert 1000 <= int(year) <= 2100, name
    keys = Counter(keys_of("artist", pl.Series([row[0] for row in rows])))
    assert [key for key, count in keys.items() if count > 1] == []
    assert len(keys) >= 8000
