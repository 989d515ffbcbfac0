import gzip
import json
import shutil
from itertools import product

import polars as pl
import pytest

from segue import InputError, Library
from segue.formats.reading import Reading
from segue.importing.related import merged

TABLE = "artist,related,weight\nAir,Röyksopp,0.5\nAir,Zero 7,2\nIvy,Air,30\n"
PAIRS = [("Air", "Röyksopp", 0.5), ("Air", "Zero 7", 2), ("Ivy", "Air", 30)]
FRAME = pl.read_csv(TABLE.encode())


@pytest.fixture
def saved(tmp_path):
    def save(content, name="related.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


def pairs(library):
    return library.snapshot()["related"].drop("source").rows()


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        gzip.compress(TABLE.encode(), mtime=0),
        TABLE.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        "Related artists\n\n" + TABLE.replace(",", ";").replace("0.5", "0,5") + "Total;;32,5\n",
        "Match,Similar Artist,Artist Name\n0.5,Röyksopp,Air\n2,Zero 7, Air \n30,Air,Ivy\n0,X,Ivy",
        json.dumps(FRAME.to_dicts()),
    ],
    ids=["plain", "gzip", "unicode text", "spreadsheet", "other headers", "json"],
)
def test_a_table_is_read_however_it_was_saved(library, saved, content):
    library.import_(saved(content), related=True)
    assert pairs(library) == PAIRS


def test_parquet_and_named_columns(library, tmp_path):
    FRAME.rename({"artist": "a", "related": "artist"}).write_parquet(tmp_path / "r.parquet")
    columns = {"artist": "a", "related": "artist"}
    library.import_(tmp_path / "r.parquet", related=True, columns=columns)
    assert pairs(library) == PAIRS


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("artist,title\nAir,Talisman\n", {}, "no related column"),
        (TABLE + "Ivy,Zero 7,close\n", {}, "line 5: cannot read 'close' as a weight"),
        (TABLE, {"columns": {"weight": "nearness"}}, "no weight column"),
        (TABLE, {"listener": "ada"}, "does not go with --listener"),
        ("#EXTM3U\n#EXTINF:1,Air - Talisman\na.mp3\n", {}, "related"),
        ("artist,related\n", {}, "no pair"),
    ],
)
def test_a_bad_table_names_its_fault_and_loses_nothing(library, saved, content, options, cause):
    library.import_(saved(TABLE), related=True)
    with pytest.raises(InputError, match=cause):
        library.import_(saved(content), related=True, **options)
    assert pairs(library) == PAIRS


def test_an_import_is_listed_replaced_and_undone(library, playlist, saved, segue_cli):
    library.add([playlist("mix", "Air - A", "Ivy - B")])
    files, version = library.snapshot().files, library.snapshot().corpus_version
    path = saved(TABLE)
    assert f"{path} (related artists): 3 pairs" in segue_cli("import", "--related", path).out
    assert library.snapshot().corpus_version != version
    assert library.sources().filter(source=str(path))["pairs"].to_list() == [3]
    assert not library.import_(path, related=True).changed

    library.import_(saved("artist,related\nAir,Ivy\n"), related=True)
    library.add([playlist("mix", "Air - A", "Ivy - B")])
    assert pairs(library) == [("Air", "Ivy", None)]
    assert segue_cli("playlists", "remove", path).out == "Removed 1 related pair.\n"
    assert (library.snapshot().files, library.snapshot().corpus_version) == (files, version)


def test_they_are_backed_up_and_go_with_a_deleted_corpus(library, playlist, saved, tmp_path):
    library.import_(saved(TABLE), related=True)
    library.backup(tmp_path / "copy")
    assert pairs(Library(tmp_path / "copy")) == PAIRS
    shutil.rmtree(library.path / "corpus")
    library.add([playlist("mix", "Air - A", "Ivy - B")])
    assert pairs(library) == []


def test_sources_are_put_on_one_scale(library, saved):
    counts = "artist,related,weight\nThe Who,Kinks,800\nWho,Cream,200\nWho,The Who,9000\nWho,Jam,\n"
    shares = "artist,related,weight\nWHO,Cream,0.25\nWHO,Yes,0.5\n"
    files = saved(counts, "a.csv"), saved(shares, "b.csv"), saved("artist,related\nYes,Rush")
    library.import_(files, related=True)
    assert set(merged(library.snapshot()["related"]).rows()) == {
        *(("The Who", "Kinks", 1), ("The Who", "Cream", 0.5), ("The Who", "Jam", 0.625)),
        *(("The Who", "Yes", 1), ("Yes", "Rush", 1)),
    }


def test_the_blend_follows_them_until_they_are_removed(library, saved):
    artists = [f"Local Band {n}" for n in range(12)]
    tracks = pl.DataFrame(product(artists, "ABC"), ["artist", "title"], orient="row")
    library.add([Reading("music", "table", tracks=tracks.with_columns(owned=True))])

    def ranking():
        found = library.model().recommend([library.find("Local Band 0 - A")], n=tracks.height)
        return [a for a in found["artist"].unique(maintain_order=True) if a != "Local Band 0"]

    before = ranking()
    path = saved(f"artist,related\nLocal Band 0,{before[-1]}\n")
    library.import_(path, related=True)
    assert ranking()[0] == before[-1]
    assert library.models.settings("blend") == {}
    assert len(library.model("single-hop").catalog) == tracks.height
    library.remove(str(path))
    assert ranking() == before
