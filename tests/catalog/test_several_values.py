import numpy as np
import polars as pl
import pytest

import segue
from segue.catalog.catalog import Catalog
from segue.radio.filters import matching
from segue.radio.personal.artist_index import ArtistIndex
from segue.radio.similar import following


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


def predictor_of(genres):
    names = list("abc")
    plays = pl.DataFrame({"playlist": 1, "artist": names, "title": names, "genre": genres})
    return segue.fit(segue.Corpus.from_frame(plays), "hmm").predictor


@pytest.mark.parametrize(
    "genres", [["Pop", "Jazz; Swing", "Folk"], [["Pop"], ["Jazz", "Swing"], ["Folk"]]]
)
def test_a_second_genre_can_follow_another(genres):
    predictor = predictor_of(genres)
    (pop,) = predictor.catalog.codes("genre", ["Pop"])
    assert set(following(predictor, "genre", pop, 2)["genre"]) == {"Jazz", "Swing"}


def test_a_second_genre_leads_to_new_artists():
    index = ArtistIndex(predictor_of(["Swing", "Jazz; Swing", "Folk"]))
    assert index.genre_votes(np.array([0], np.int32), np.ones(1)).tolist() == [1, 0.5, 0]


@pytest.mark.parametrize("header", ["genre", "Genres"])
def test_a_table_gives_several_genres(header, tmp_path):
    (tmp_path / "a.csv").write_text(f"playlist,artist,title,{header}\n1,A,B,Jazz; Swing\n")
    lists = {"playlist": [1], "artist": ["A"], "title": ["B"], header: [["Jazz", "Swing"]]}
    pl.DataFrame(lists).write_parquet(tmp_path / "a.parquet")
    for name in ("a.csv", "a.parquet"):
        assert listed(segue.read(tmp_path / name).catalog, "genre") == [["Jazz", "Swing"]]
