"""The newest catalog wins."""

import pytest

HEADER = "track_id,artist,title,category\n"


@pytest.fixture
def take(library, tmp_path):
    def import_(name, text):
        (tmp_path / name).write_text(text)
        return library.import_(tmp_path / name, catalog=True, check=False)

    return import_


def column(library, name):
    return library.catalog().tracks.sort("artist")[name].to_list()


@pytest.mark.parametrize("ids", ["track_id", "shelf"])
def test_the_latest_import_decides(library, take, ids):
    header = HEADER.replace("track_id", ids)
    january = header + "1,A,One,power\n2,B,Two,power\n3,C,Three,gold\n"
    take("jan.csv", january)
    take("feb.csv", header + "1,A,One,gold\n2,B,Two,\n")
    assert column(library, "category") == ["gold", None, "gold"]
    take("moods.csv", f"{ids},artist,title,mood\n1,A,One,calm\n")
    take("mar.csv", header + "1,A,One,power\n")
    assert column(library, "category") == ["power", None, "gold"]
    assert column(library, "mood") == ["calm", None, None]
    assert not take("mar.csv", header + "1,A,One,power\n").changed
    library.remove(library.sources()["source"][-1])
    assert column(library, "category") == ["gold", None, "gold"]
    take("jan.csv", january)
    assert column(library, "category") == ["power", "power", "gold"]


@pytest.mark.parametrize(
    ("rows", "corrected"),
    [
        ("1,Queen,Bohemain Rapsody,x\n", "1,Queen,Bohemian Rhapsody,x\n"),
        ("1,Qeen,Bohemain Rapsody,x\n", "1,Queen,Bohemian Rhapsody,x\n"),
        (
            "1,Unknown,Track 1,x\n2,R,Two,x\n3,S,Three,x\n",
            "1,Queen,Bohemian Rhapsody,x\n2,R,Two,x\n3,S,Three,x\n",
        ),
    ],
)
def test_names_may_be_corrected(library, take, rows, corrected):
    take("jan.csv", HEADER + rows)
    assert not take("feb.csv", HEADER + corrected).failures
    assert (
        library.catalog().label(library.catalog().indices(["1"])[0]) == "Queen - Bohemian Rhapsody"
    )


def test_another_catalog_that_counts_from_one_is_refused(library, take):
    take("ours.csv", HEADER + "1,A,One,x\n2,B,Two,x\n3,C,Three,x\n")
    (failure,) = take("theirs.csv", HEADER + "1,X,Red,x\n2,Y,Green,x\n3,C,Three,x\n").failures
    assert "'Red', but that is already 'One'" in failure.message
    assert column(library, "title") == ["One", "Two", "Three"]
