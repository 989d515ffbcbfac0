"""Reading, for an import and for a corpus."""

import os
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from segue.core import progress
from segue.core.arrays import row_numbers
from segue.core.errors import InputError
from segue.corpus.corpus import Corpus
from segue.formats import sequences
from segue.formats.classify import reading_of
from segue.formats.entries import tidy
from segue.formats.options import ReadOptions
from segue.formats.readers.json import read_parsed
from segue.formats.reading import OTHER_FILES, Failure, Reading, Skip
from segue.formats.sources import archives
from segue.formats.sources.finder import DataSet, Finder, Found, Parsed, shown

Source: TypeAlias = str | os.PathLike[str]

_DEFAULTS = ReadOptions()


def read_sources(
    sources: Source | Iterable[Source], options: ReadOptions = _DEFAULTS
) -> Iterator[Reading | Failure]:
    """What each file, folder, archive or address holds. A bad file does not stop the others."""
    for source in _each(sources):
        yield from _readings(shown(source), Finder(options).find(source), options)


def read_upload(
    name: str, data: bytes, options: ReadOptions = _DEFAULTS
) -> Iterator[Reading | Failure]:
    """As `read_sources`, for a file that is in memory. `name` is its source."""
    found = Finder(options).in_file(archives.in_memory(name, name.rpartition("/")[2], data))
    return _readings(name, found, options)


def read_document(document: Any, source: str, format: str | None = None) -> Reading:
    """From JSON that is parsed already, such as a service's reply."""
    entries = tidy(read_parsed(document, format, _DEFAULTS), _DEFAULTS)
    return reading_of(entries, source, source, _DEFAULTS)


def read_corpus(sources: Source | Iterable[Source], **settings: Any) -> Corpus:
    """The playlists of a file, a folder or a list of them. `settings` are `ReadOptions`.

    A listening history counts as its sequences. Any bad file is an error.
    """
    options = ReadOptions(**settings)
    found = {shown(source): list(Finder(options).find(source)) for source in _each(sources)}
    music = [f for each in found.values() for f in each if not _is_other_files(f)]
    if len(music) == 1 and isinstance(music[0], DataSet):
        return _without_empty_playlists(music[0].corpus)
    readings = []
    for reading in (r for name, each in found.items() for r in _readings(name, each, options)):
        if isinstance(reading, Failure):
            raise InputError(str(reading))
        for remark in [*reading.notes, *reading.skipped]:
            progress.note(f"{reading.source}: {remark}")
        readings.append(reading)
    return _corpus(readings, options)


def data_set_plays(corpus: Corpus) -> pl.DataFrame:
    """A row for each play, with its playlist's columns and its `track_id`."""
    playlists = row_numbers(corpus.offsets).view(np.uint32)
    track_ids = corpus.listed.tracks["track_id"].gather(corpus.plays)
    return corpus.playlists[playlists].with_columns(track_ids)


def _why_no_music(skipped: list[Skip], notes: list[str]) -> str:
    reasons = "; ".join([*notes, *map(str, skipped[:5])])
    return "it holds no usable music: " + (reasons or "it lists no tracks")


def _each(sources: Source | Iterable[Source]) -> list[Source]:
    return [sources] if isinstance(sources, str | os.PathLike) else list(sources)


def _is_other_files(found: Found) -> bool:
    return isinstance(found, Reading) and found.format == OTHER_FILES


def _readings(
    source: str, found: Iterable[Found], options: ReadOptions
) -> Iterator[Reading | Failure]:
    """A source in which nothing is music is a failure. One such file among others is not."""
    held: list[Reading] | None = []
    for item in found:
        reading = _reading(item, options)
        if held is not None and isinstance(reading, Reading) and _is_empty(reading):
            held.append(reading)
            continue
        yield from held or []
        held = None
        yield reading
    if held is not None:
        skipped = [skip for reading in held for skip in reading.skipped]
        notes = [note for reading in held for note in reading.notes]
        yield Failure(source, _why_no_music(skipped, notes))


def _is_empty(reading: Reading) -> bool:
    frames = (reading.plays, reading.tracks, reading.events)
    return not reading.unchanged and all(frame.is_empty() for frame in frames)


def _reading(found: Found, options: ReadOptions) -> Reading | Failure:
    if isinstance(found, Parsed):
        try:
            return reading_of(found.entries, found.source, found.name, options, named=found.named)
        except InputError as error:
            return Failure(found.source, str(error))
    if isinstance(found, DataSet):
        corpus = found.corpus
        plays = data_set_plays(corpus)
        empty = int((np.diff(corpus.offsets) == 0).sum())
        skipped = [Skip("an empty playlist", rows=empty)] if empty else []
        return Reading(found.source, found.format, plays, corpus.listed.tracks, skipped=skipped)
    return found


def _without_empty_playlists(corpus: Corpus) -> Corpus:
    kept = np.diff(corpus.offsets) > 0
    offsets = np.append(corpus.offsets[:-1][kept], corpus.offsets[-1])
    return Corpus(corpus.listed, offsets, corpus.plays, corpus.playlists.filter(kept))


def _corpus(readings: list[Reading], options: ReadOptions) -> Corpus:
    parts = []
    for reading in readings:
        if reading.plays.height:
            parts.append((reading.source, reading.plays))
        if reading.events.height and (heard := reading.events.filter(kind="played")).height:
            cut = sequences.cut(heard, options.gap_minutes, "listening")
            parts.append((reading.source, cut.drop("kind", "subject", "time", "seconds")))
    if not parts:
        raise InputError(
            "there are no playlists in " + (readings[0].source if readings else "no files")
        )
    if len(parts) > 1:
        # Playlists of one name in two files are two playlists.
        names = pl.concat([plays["playlist"].unique() for _, plays in parts])
        if names.n_unique() < len(names):
            parts = [
                (s, p.with_columns(playlist=pl.lit(f"{s}: ") + pl.col("playlist")))
                for s, p in parts
            ]
    plays = pl.concat([plays for _, plays in parts], how="diagonal_relaxed")
    listed = [r.tracks.drop("size", "modified", strict=False) for r in readings if r.tracks.height]
    tracks = pl.concat(listed, how="diagonal_relaxed") if listed else None
    return Corpus.from_frame(_named(plays, tracks), tracks)


def _named(plays: pl.DataFrame, tracks: pl.DataFrame | None) -> pl.DataFrame:
    """An entry that is only a path takes the names of the file there, or else is its path."""
    if "location" not in plays:
        return plays
    absent = (c for c in ("artist", "title", "track_id") if c not in plays)
    plays = plays.with_columns(pl.lit(None, pl.String).alias(column) for column in absent)
    if tracks is not None and {"location", "artist", "title"} <= set(tracks.columns):
        files = tracks.select("location", "artist", "title").unique("location")
        plays = plays.update(files, on="location")
    nameless = pl.col("title").is_null() & pl.col("track_id").is_null()
    return plays.with_columns(
        track_id=pl.when(nameless).then("location").otherwise("track_id"),
        title=pl.when(nameless)
        .then(pl.col("location").str.extract(r"([^/\\]*?)(?:\.\w{2,4})?$"))
        .otherwise("title"),
    )
