"""The radio playlists of yes.com, as Chen and others published them: a folder of text files."""

from pathlib import Path

import polars as pl

from segue.formats.reading import Reading


def is_yes_folder(folder: Path) -> bool:
    return (folder / "song_hash.txt").is_file() and (folder / "train.txt").is_file()


def _lines(path: Path) -> pl.DataFrame:
    return pl.DataFrame({"line": path.read_text("utf-8", "replace").splitlines()})


def read_yes(folder: Path) -> Reading:
    fields = pl.col("line").str.split("\t").list
    def name(i): return fields.get(i).str.replace_all(r"\\([/\\])", "$1").str.strip_chars()
    tracks = _lines(folder / "song_hash.txt").select(track_id="yes:" + fields.get(0).str.strip_chars(), artist=name(2).replace("-", None), title=name(1))
    tags = _lines(folder / "tag_hash.txt")["line"].str.splitn(", ", 2).struct.field("field_1")
    own = _lines(folder / "tags.txt").select(tags=pl.col("line").str.extract_all(r"\d+").cast(pl.List(pl.UInt32)))["tags"]
    try:
        from segue.corpus.genres import genre_from_tags
        tracks = tracks.with_columns(genre=genre_from_tags(own.list.eval(pl.lit(tags).gather(pl.element()))))
    except ImportError:
        pass
    plays = _lines(folder / "train.txt").slice(2).with_row_index().select(playlist=pl.format("train {}", "index"), n=pl.col("line").str.extract_all(r"\d+").cast(pl.List(pl.UInt32))).explode("n").drop_nulls()
    return Reading(str(folder.resolve()), "yes.com", plays=plays.select("playlist", track_id=tracks["track_id"].gather(plays["n"])), tracks=tracks)
