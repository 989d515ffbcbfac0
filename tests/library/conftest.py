import polars as pl
import pytest

from segue.formats.reading import Reading
from segue.library.library import Library


@pytest.fixture
def library(library_path):
    return Library(library_path)


@pytest.fixture(scope="session")
def playlist():
    """A reading of one playlist, named after its source, from "Artist - Title" strings."""

    def reading(source, *names, **columns):
        artists, titles = zip(*(name.split(" - ", 1) for name in names), strict=True)
        plays = {"playlist": source.rpartition("/")[2], "artist": artists, "title": titles}
        return Reading(source, "table", plays=pl.DataFrame(plays | columns))

    return reading


@pytest.fixture(scope="session")
def played():
    """Each playlist of a library's corpus, as labels."""

    def labels(library):
        corpus = library.corpus()
        return [list(map(corpus.listed.label, corpus.playlist(p))) for p in range(len(corpus))]

    return labels
