import numpy as np
import polars as pl
import pytest

from segue.catalog.catalog import Catalog
from segue.catalog.matching import find_track, find_value, search_tracks, search_values
from segue.core.errors import NotFoundError

TRACKS = [
    ("Beyoncé", "Halo", 5),
    ("Beyonce", "Halo", 9),
    ("Depeche Mode", "Halo", 20),
    ("The Beatles", "Let It Be (Live)", 50),
    ("The Beatles", "Let It Be - Remastered 2009", 3),
    ("Rick Ross", "Aston Martin Music (w/ Drake)", 1),
    ("AC/DC", "Back in Black", 2),
    ("Nirvana", "Lithium (Live)", 1),
    ("宇多田ヒカル", "光", 1),
    ("Beach House", "Myth", 7),
]


@pytest.fixture(scope="module", params=[0, 3_000], ids=["small", "large"])
def catalog(request):
    filler = [(f"Band {n % 50}", f"Number {n}", 30) for n in range(request.param)]
    rows = [*TRACKS, ("Band 1", "Number 5000", 1), *filler]
    frame = pl.DataFrame(rows, ["artist", "title", "plays"], orient="row").with_row_index(
        "track_id"
    )
    return Catalog(frame.cast({"track_id": pl.String}), np.array(frame["plays"]))


@pytest.mark.parametrize(
    ("text", "track"),
    [
        ("6", 6),
        ("Beyoncé - Halo", 0),
        ("BEYONCE - halo", 1),
        ("Halo", 2),
        ("beatles - let it be", 4),
        ("Let It Be - The Beatles", 4),
        ("The Beatles - Let It Be (live)", 3),
        ("rick ross - aston martin music", 5),
        ("Rick Ros – Aston Matrin Music", 5),
        ("acdc back in blakc", 6),
        ("Nirvana - Lithium", 7),
        ("宇多田ヒカル - 光", 8),
    ],
)
def test_finds(catalog, text, track):
    assert find_track(catalog, text) == track


@pytest.mark.parametrize(
    "text", ["Nirvana - Halo", "Nirvana", "Band 1 - Number 5001", "", "(.*", "x" * 9999, "\udcff"]
)
def test_does_not_guess(catalog, text):
    with pytest.raises(NotFoundError):
        find_track(catalog, text)


def test_no_match_lists_the_nearest(catalog):
    with pytest.raises(NotFoundError, match="nearest: 'Beach House - Myth'"):
        find_track(catalog, "Beach House - Space Song")
    with pytest.raises(NotFoundError, match="nearest: 'Depeche Mode'"):
        find_value(catalog, "artist", "depeche")


def test_search_as_you_type(catalog):
    assert search_tracks(catalog, "bea").tolist() == [3, 9, 4]
    assert search_tracks(catalog, "hal bey").tolist() == [1, 0]
    assert search_tracks(catalog, "halo", 1).tolist() == [2]
    assert search_tracks(catalog, "nirvanna lith").tolist() == [7]
    assert search_tracks(catalog, "ヒカル").tolist() == [8]
    assert search_tracks(catalog, "").tolist() == search_tracks(catalog, "qqq").tolist() == []


def test_values(catalog):
    names = catalog.names("artist")
    assert names[find_value(catalog, "artist", "nirvanna")] == "Nirvana"
    assert names[find_value(catalog, "artist", "DRAKE")] == "Drake"
    found = search_values(catalog, "artist", "bea")
    assert names.gather(found).to_list() == ["The Beatles", "Beach House"]
