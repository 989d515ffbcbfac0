import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.catalog.catalog import UNKNOWN_DURATION, Catalog
from segue.core.errors import InputError, NotFoundError


def catalog_of(artist, title="Song", **columns):
    ids = [f"id{number}" for number in range(len(artist))]
    frame = pl.DataFrame({"track_id": ids, "artist": artist, "title": title, **columns})
    return Catalog(frame.cast({"artist": pl.String, "title": pl.String}))


def credits_of(catalog):
    offsets, artists, _ = catalog.credits
    names = catalog.names("artist").gather(artists).to_list()
    return [names[offsets[track] : offsets[track + 1]] for track in range(len(catalog))]


def groups(codes):
    return [list(codes).index(code) for code in codes]


@pytest.mark.parametrize(
    ("artist", "title", "others", "expected"),
    [
        ("A feat. B, C & D", "Song", [], ["A", "B", "C", "D"]),
        ("A", "Song (w/ Drake & X)", [], ["A", "Drake", "X"]),
        ("A ft. B", "Song (feat. B) - Live", [], ["A", "B"]),
        ("A; B", "Song", [], ["A", "B"]),
        ("Drake & Future", "Song", ["Drake"], ["Drake", "Future"]),
        ("Nobody Yet, Kali Uchis", "Song", ["Kali Uchis"], ["Nobody Yet", "Kali Uchis"]),
        ("Salt & Vinegar", "Song", [], ["Salt & Vinegar"]),
        ("Salt & Vinegar", "Song", ["Salt", "Salt and Vinegar"], ["Salt & Vinegar"]),
        ("Earth, Wind & Fire", "Song", ["Earth", "Wind", "Fire"], ["Earth, Wind & Fire"]),
        ("A feat. Earth, Wind and Fire & B", "Song", [], ["A", "Earth, Wind and Fire", "B"]),
        ("A feat. Salt & Vinegar", "Song", ["Salt & Vinegar"], ["A", "Salt & Vinegar"]),
        ("A", "Song (w/ Harry Connick, Jr. & B)", [], ["A", "Harry Connick, Jr.", "B"]),
        ("Count Basie & His Orchestra", "Song", ["Count Basie"], ["Count Basie"]),
        ("Little Feat feat. B", "Song", [], ["Little Feat", "B"]),
        ("AC/DC", "Song", ["AC", "DC"], ["AC/DC"]),
        ("Various Artists", "Song", [], []),
        (None, "Song", [], []),
    ],
)
def test_credits(artist, title, others, expected):
    catalog = catalog_of([artist, *others], [title] + ["Other"] * len(others))
    assert credits_of(catalog)[0] == expected


def test_a_source_that_lists_the_artists_is_evidence():
    catalog = catalog_of(["A, B", "B & C"], artists=["A; B", None])
    assert credits_of(catalog) == [["A", "B"], ["B", "C"]]


def test_names_of_tracks_that_are_not_here():
    artists = ["Drake", "Drake & Future", "Earth", "A feat. Salt", *["Salt & Vinegar"] * 2]
    catalog = catalog_of(artists)

    def credited(*name):
        return catalog.names("artist").gather(catalog.credited(*name)).to_list()

    assert credited("future, DRAKE", "New (feat. Earth)") == ["Future", "Drake", "Earth"]
    assert credited("Salt and Vinegar") == ["Salt & Vinegar"]
    assert credited("Earth, Wind & Fire") == credited(None) == []
    drake = catalog.attribute("artist").codes[0]
    names = ["drake", "Drake and Future", "Drake ft. Z", "Z", None]
    assert catalog.codes("artist", names).tolist() == [drake, drake, drake, -1, -1]


def test_other_attributes_keep_their_signs():
    grades = catalog_of(["A"] * 5, grade=["C+", "c+", "C-", None, " "]).attribute("grade")
    assert (groups(grades.codes), grades.size, grades.unknown) == ([0, 0, 2, 3, 3], 3, 2)
    with pytest.raises(InputError, match="no attribute 'mood'"):
        catalog_of(["A"]).attribute("mood")


def test_versions_are_one_song():
    titles = ["Song", "Song (Live)", "Song - X Remix", "Song", "Song (Part 2)", "Live", None, None]
    artists = ["A", "A feat. B", "a", "B", "A", "A", "A", "A"]
    assert groups(catalog_of(artists, titles).songs) == [0, 0, 0, 3, 4, 5, 6, 7]


def test_albums():
    albums = (
        ["Greatest Hits"] * 3 + ["Nuggets"] * 3 + ["Blue", "Blue (Deluxe Edition)", "Blue", None]
    )
    codes = catalog_of(list("ABCABCAABA"), album=albums).albums
    assert groups(codes) == [0, 1, 2, 3, 3, 3, 6, 6, 8, 9]
    assert codes[-1] == -1
    duets = catalog_of(["A", "B"], album="Duets", album_artist="A")
    assert duets.albums.tolist() == [0, 0]


def test_impossible_durations_are_unknown():
    catalog = catalog_of(["A"] * 4, duration=[90.0, None, -1, float("nan")])
    assert catalog.durations.tolist() == [90] + [UNKNOWN_DURATION] * 3


@pytest.mark.parametrize("size", [3, 20_000])
def test_lookup(size):
    catalog = catalog_of(["A"] * size)
    for _ in range(6):
        for kind in (list, pl.Series):
            assert catalog.lookup(kind(["id2", "zz", "id0", ""])).tolist() == [2, -1, 0, -1]
    with pytest.raises(NotFoundError, match="'zz'"):
        catalog.indices(["id1", "zz"])


@given(
    st.lists(st.sampled_from(["A", "B", "A & B", "B feat. C", "D, E", None]), min_size=1),
    st.randoms(use_true_random=False),
)
def test_a_part_and_a_stored_copy_agree_with_the_whole(artists, random):
    whole = catalog_of(artists, [random.choice("xy") for _ in artists], album="X", genre="pop")
    whole.to_arrays()
    rows = np.array(random.sample(range(len(artists)), random.randint(1, len(artists))))
    part = Catalog.from_arrays(whole.take(rows).to_arrays())

    assert credits_of(part) == [credits_of(whole)[row] for row in rows]
    assert groups(part.songs) == groups(whole.songs[rows])
    assert groups(part.albums) == groups(whole.albums[rows])
    assert part.lookup([f"id{row}" for row in rows]).tolist() == list(range(len(rows)))
    lead, names = part.attribute("artist"), part.names("artist")
    assert set(lead.codes) == set(range(lead.size))
    assert part.credits.size == len(names)
    known = names.is_not_null().arg_true()
    assert part.codes("artist", names.gather(known)).tolist() == known.to_list()


def test_opening_reads_no_table():
    arrays = catalog_of(["A", "B feat. C"]).to_arrays()
    tables = {name: np.zeros(4, np.uint8) for name, a in arrays.items() if a.dtype == np.uint8}
    catalog = Catalog.from_arrays(arrays | tables)
    assert (len(catalog), catalog.credits.size, catalog.songs.tolist()) == (2, 3, [0, 1])
