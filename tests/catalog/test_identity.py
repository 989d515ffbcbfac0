import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.catalog.catalog import Catalog
from segue.catalog.identity import derived_id
from segue.catalog.linking import identify, links_of, tidied


def ids(*names):
    frame = pl.DataFrame(names, {"artist": pl.String, "title": pl.String}, orient="row")
    return frame.select(derived_id(pl.col("artist"), pl.col("title"))).to_series().to_list()


def identified(*entries):
    frame = tidied(pl.DataFrame([{"track_id": None, **entry} for entry in entries]))
    return identify(frame["track_id"], links_of(frame)).to_list()


def test_ids_are_the_same_in_every_release():
    assert ids(("Björk", "Jóga"), (None, "x"), ("A", None)) == [
        "t44953350ba05d13e",
        "t5ebc0ed53039a692",
        None,
    ]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (("Björk", "Jóga"), (" BJORK ", "Jo\u0301ga")),
        (("The Mamas & The Papas", "Dream"), ("Mamas and Papas", "Dream")),
        (("Beatles, The", "Don’t Let Me Down"), ("The Beatles", "Dont let me down")),
        (("AC/DC", "T.N.T."), ("ACDC", "TNT")),
        (("MØ", "Straße"), ("Mo", "STRASSE")),
        (("ＹＭＯ", "ﾗｲﾃﾞｨｰﾝ"), ("YMO", "ライディーン")),
        (("A feat. B", "Song"), ("A", "Song (w/ B & C)")),
        (("A (ft. B)", "Song"), ("A", "Song [Featuring B]")),
        (("A", "Song feat. B - Live"), ("A", "Song (Live)")),
        (("A", "Song (with B)"), ("A", "Song")),
        (("A, B", "Song"), ("A & B", "Song")),
        (("A", "Song - 2011 Remaster"), ("A", "Song")),
        (("A", "Song (Remastered 2009)"), ("A", "Song - 2004 Digital Remaster")),
        (("A", "Song [2015 Remastered Version]"), ("A", "Song (Album Version)")),
        (("A", "Song - Live / Remastered 2011"), ("A", "Song (Live)")),
    ],
)
def test_one_recording(one, other):
    assert len(set(ids(one, other))) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (("A", "Song"), ("A", "Song (Live)")),
        (("A", "Song"), ("A", "Song - B Remix")),
        (("A", "Stay"), ("A", "Stay (With You)")),
        (("A", "50"), ("A", "50 Ft. Queenie")),
        (("A", "Prelude in C# minor"), ("A", "Prelude in C minor")),
        (("A", "1.1"), ("A", "11")),
        (("A", "?"), ("A", "!")),
        (("!!!", "Song"), ("???", "Song")),
        (("Little Feat & B", "Song"), ("Little", "Song")),
        (("Earth, Wind & Fire", "September"), ("Earth", "September")),
        (("宇多田ヒカル", "光"), ("宇多田ヒカル", "道")),
        (("A", "かき"), ("A", "かぎ")),
        (("Кино", "мой"), ("Кино", "мои")),
        (("A", "दिल"), ("A", "दाल")),
        (("AB", "C"), ("A", "BC")),
    ],
)
def test_two_recordings(one, other):
    assert len(set(ids(one, other))) == 2


def test_codes_join_names_that_differ():
    mbid = "0e3f1f0a-5d0b-4b0e-9a0e-1234567890ab"
    found = identified(
        {"artist": "A", "title": "One", "isrc": "gb-aye-06-01498", "mbid": None},
        {"artist": "Ay", "title": "1", "isrc": "GBAYE0601498", "mbid": mbid},
        {"artist": "エー", "title": "一", "mbid": mbid.upper()},
    )
    assert found == ids(("A", "One")) * 3


@pytest.mark.parametrize(
    "shared", [{"isrc": "n/a"}, {"isrc": "US0000000000"}, {"external_id": "subsonic:5"}]
)
def test_what_proves_nothing_joins_nothing(shared):
    assert len(set(identified({"title": "One", **shared}, {"title": "Two", **shared}))) == 2


def test_a_list_of_artists_meets_its_lead_and_its_guests():
    found = identified(
        {"artist": "A, B", "artists": "A; B", "title": "Song"},
        {"artist": "A", "title": "Song"},
        {"artist": "C & D", "title": "Song"},
        {"artist": "C feat. D", "title": "Song"},
    )
    assert found[0] == found[1] != found[2] == found[3]


def test_untagged_files_of_one_name_stay_apart():
    files = [{"title": "Track 01", "location": path} for path in ("/a/1.mp3", "/b/1.mp3")]
    assert len(set(identified(*files))) == 2


@given(
    st.lists(
        st.tuples(st.sampled_from([None, None, "x", "y"]), *[st.integers(1, 6)] * 2), min_size=1
    )
)
def test_given_ids_stay_and_linked_entries_agree(rows):
    entries = [{"track_id": i, "title": f"T{t}", "isrc": f"USAAA000000{c}"} for i, t, c in rows]
    found = identified(*entries)
    for (given_id, title, code), track in zip(rows, found, strict=True):
        assert track == given_id or given_id is None
        for (other_id, other_title, other_code), other in zip(rows, found, strict=True):
            if given_id is other_id is None and (title == other_title or code == other_code):
                assert track == other


def catalog_of(*names):
    frame = pl.DataFrame(names, ["artist", "title"], orient="row")
    return Catalog(frame.with_columns(track_id=pl.row_index().cast(pl.String)))


@pytest.mark.parametrize(
    "version",
    [
        *("Road {Live}", "Road Live", "Road: Live in Lyon", "Road, Live at the Hall"),
        *("Road (En Directo)", "Road (Ao Vivo)", "Road（ライブ）", "Road (Recorded at the Hall)"),
        *("Road {B Remix}", "Road - Akustik", "Road [концерт]"),
    ],
)
def test_a_version_is_the_same_song(version):
    assert catalog_of(("A", "Road"), ("A", version)).songs.tolist() == [0, 0]


@pytest.mark.parametrize(
    "titles", [("Born", "Born to Live"), ("Long", "Long Live"), ("Allegro", "Allegro")]
)
def test_other_titles_are_other_songs(titles):
    assert catalog_of(*(("A", title) for title in titles)).songs.tolist() == [0, 1]


def test_braces_and_slashes_credit_artists():
    catalog = catalog_of(
        *(("Nas", "1 {Ft. Lauryn Hill}"), ("Nas/Lauryn Hill", "2"), ("Nas/Nobody Known", "3")),
        *(("AC/DC", "4"), ("AC", "5"), ("DC", "6")),
    )
    offsets, artists, _ = catalog.credits
    credited = [
        catalog.names("artist").gather(a).to_list() for a in np.split(artists, offsets[1:4])
    ]
    assert credited[:3] == [["Nas", "Lauryn Hill"], ["Nas", "Lauryn Hill"], ["Nas/Nobody Known"]]
    assert credited[3] == ["AC/DC", "AC", "DC"]
