import numpy as np
import polars as pl
import pytest

from segue.catalog.catalog import Catalog
from segue.radio.filters import matching


def catalog_of(**columns):
    size = len(next(iter(columns.values())))
    ids = [f"t{i}" for i in range(size)]
    return Catalog(pl.DataFrame({"track_id": ids, "artist": ids, "title": ids} | columns))


def listed(catalog, attribute):
    values, names = catalog.values(attribute), catalog.names(attribute)
    return [names.gather(row).to_list() for row in np.split(values.members, values.offsets[1:-1])]


@pytest.mark.parametrize("attribute", ["genre", "mood", "composer", "label"])
def test_a_semicolon_parts_values_and_the_first_is_the_main_one(attribute):
    catalog = catalog_of(**{attribute: ["Jazz; Christmas", "Rock;jazz; Jazz;", None, " ; Folk"]})
    assert listed(catalog, attribute) == [["Jazz", "Christmas"], ["Rock", "Jazz"], [], ["Folk"]]
    main = catalog.names(attribute).gather(catalog.attribute(attribute).codes)
    assert main.to_list() == ["Jazz", "Rock", None, "Folk"]
    assert matching(catalog, attribute, ["jazz"]).tolist() == [True, True, False, False]


def test_other_attributes_stay_whole():
    assert listed(catalog_of(album=["One; Two"]), "album") == [["One; Two"]]


def test_a_compound_genre_is_itself_and_its_parts():
    catalog = catalog_of(genre=["R&B/Soul", "Jazz, Christmas; Swing", "Singer/Songwriter"])
    assert listed(catalog, "genre") == [
        ["R&B/Soul", "R&B", "Soul"],
        ["Jazz, Christmas", "Swing", "Jazz", "Christmas"],
        ["Singer/Songwriter"],
    ]


def test_second_genres_outlast_storing_and_taking():
    catalog = catalog_of(genre=["Pop", "Jazz; Christmas"])
    stored = Catalog.from_arrays(catalog.to_arrays())
    assert listed(stored.take(np.array([1])), "genre") == [["Jazz", "Christmas"]]
