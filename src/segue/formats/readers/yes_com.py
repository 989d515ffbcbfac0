"""The radio playlists of yes.com, as Chen and others published them: a folder of text files."""

from collections.abc import Container, Mapping, Sequence

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.core.arrays import offsets_of
from segue.core.errors import InputError
from segue.corpus.corpus import Corpus
from segue.corpus.genres import genre_from_tags
from segue.formats.parsing import fields
from segue.formats.parsing.text import decode, lines_of
from segue.formats.sources.archives import File

FORMAT = "yes.com"
SONGS = "song_hash.txt"
PLAYLIST_FILES = ("train.txt", "test.txt")
FILES = {SONGS, *PLAYLIST_FILES, "tags.txt", "tag_hash.txt", "README"}


def playlist_files_among(names: Container[str]) -> list[str]:
    """Empty unless a folder with these names is the data set."""
    return [name for name in PLAYLIST_FILES if name in names and SONGS in names]


def read_yes(folder: Mapping[str, File], playlist_files: Sequence[str]) -> Corpus:
    """The playlists of `train.txt`, `test.txt` or both, over all the songs of their folder."""
    files = {name: _lines(folder[name]) for name in playlist_files}
    cells = _lines(folder[SONGS]).str.split("\t").list
    ids = _numbers(files[playlist_files[0]].head(1)).explode().drop_nulls()
    names = pl.DataFrame(
        {"artist": cells.get(2, null_on_oob=True), "title": cells.get(1, null_on_oob=True)}
    )
    if len(ids) != names.height or ids.n_unique() < len(ids):
        raise InputError(f"the first line of {playlist_files[0]} does not match {SONGS}")
    unescaped = pl.all().str.replace(r"^\\t", "").str.replace_all(r"\\([/\\])", "$1")
    tracks = names.select(fields.trimmed(unescaped)).select(
        track_id="yes:" + pl.lit(ids).cast(pl.String),
        artist=fields.composed(pl.col("artist")).replace("-", None),
        title=fields.composed(pl.col("title")),
    )
    if "tags.txt" in folder and "tag_hash.txt" in folder:
        tracks = tracks.with_columns(genre=genre_from_tags(_tags(folder, tracks.height)))

    lists = pl.concat(
        pl.DataFrame({"songs": _numbers(lines.slice(2))}).with_columns(
            playlist=name.replace(".txt", " ") + pl.int_range(pl.len()).cast(pl.String)
        )
        for name, lines in files.items()
    )
    plays = lists["songs"].filter(lists["songs"].list.len() > 0).explode()
    if plays.has_nulls() or (plays >= tracks.height).any():
        raise InputError(f"a playlist has a song that {SONGS} lacks")
    offsets = offsets_of(lists["songs"].list.len().to_numpy())
    return Corpus(
        Catalog(tracks), offsets, plays.to_numpy().astype(np.int32), lists.select("playlist")
    )


def _lines(file: File) -> pl.Series:
    with file.open() as stream:
        return pl.Series(lines_of(decode(stream.read()).rstrip("\r\n ")), dtype=pl.String)


def _numbers(lines: pl.Series) -> pl.Series:
    return lines.str.extract_all("[0-9]+").cast(pl.List(pl.UInt64), strict=False)


def _tags(folder: Mapping[str, File], songs: int) -> pl.Series:
    names = _lines(folder["tag_hash.txt"]).str.replace(r"^\d+,\s*", "")
    numbers = _numbers(_lines(folder["tags.txt"]))
    if len(numbers) != songs:
        raise InputError(f"tags.txt does not have a line for each song of {SONGS}")
    return numbers.list.eval(pl.element().replace_strict(dict(enumerate(names)), default=None))
