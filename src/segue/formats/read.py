"""From files, uploads and replies to readings."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from segue.core.arrays import row_numbers
from segue.core.errors import InputError
from segue.corpus.corpus import Corpus
from segue.formats.classify import reading_of
from segue.formats.entries import tidy
from segue.formats.generated import GENERATED
from segue.formats.limits import TooManyRowsError
from segue.formats.options import MOST_UPLOADED_ROWS, ReadOptions
from segue.formats.readers.json import read_parsed
from segue.formats.reading import OTHER_FILES, RELATED, Failure, Reading, Skip
from segue.formats.sources import archives
from segue.formats.sources.finder import DataSet, Finder, Found, Parsed, shown

Source: TypeAlias = str | os.PathLike[str]

_DEFAULTS = ReadOptions()


def read_sources(
    sources: Source | Iterable[Source], options: ReadOptions = _DEFAULTS
) -> Iterator[Reading | Failure]:
    """What each file, folder, archive or address holds. A bad file does not stop the others."""
    for source in each_source(sources):
        yield from readings_of(shown(source), Finder(options).find(source), options)


def read_upload(
    name: str, data: bytes, options: ReadOptions = _DEFAULTS
) -> Iterator[Reading | Failure]:
    """As `read_sources`, for a file that is in memory. `name` is its source.

    Past the limit on rows, none of it is read.
    """
    if options.most_rows is None:
        options = replace(options, most_rows=MOST_UPLOADED_ROWS)
    file = archives.in_memory(name, name.rpartition("/")[2], data)
    try:
        return iter(list(readings_of(name, Finder(options).in_file(file), options)))
    except TooManyRowsError:
        return iter([Failure(name, str(TooManyRowsError(options.row_limit)))])


def read_document(document: Any, source: str, format: str | None = None) -> Reading:
    """From JSON that is parsed already, such as a service's reply."""
    entries = tidy(read_parsed(document, format, _DEFAULTS), _DEFAULTS)
    return reading_of(entries, source, source, _DEFAULTS)


def data_set_plays(corpus: Corpus) -> pl.DataFrame:
    """A row for each play, with its playlist's columns and its `track_id`."""
    playlists = row_numbers(corpus.offsets).view(np.uint32)
    track_ids = corpus.listed.tracks["track_id"].gather(corpus.plays)
    return corpus.playlists[playlists].with_columns(track_ids)


def each_source(sources: Source | Iterable[Source]) -> list[Source]:
    if hasattr(sources, "columns"):
        raise InputError("give paths; for a frame, use Corpus.from_frame")
    return [sources] if isinstance(sources, str | os.PathLike) else list(sources)


def readings_of(
    source: str, found: Iterable[Found], options: ReadOptions
) -> Iterator[Reading | Failure]:
    """A source in which nothing is music is a failure. One such file among others is not."""
    held: list[Reading] | None = []
    for item in found:
        reading = _related(item) if options.related else _reading(item, options)
        if held is not None and isinstance(reading, Reading) and _is_empty(reading):
            held.append(reading)
            continue
        yield from held or []
        held = None
        yield reading
    if held is not None:
        skipped = [str(skip) for reading in held for skip in reading.skipped]
        reasons = "; ".join([*(note for reading in held for note in reading.notes), *skipped[:5]])
        yield Failure(source, "it holds no usable music: " + (reasons or "it lists no tracks"))


def _is_empty(reading: Reading) -> bool:
    if any(skip.reason == GENERATED for skip in reading.skipped):
        return False  # Passed over on purpose, which is no failure.
    frames = (reading.plays, reading.tracks, reading.events, reading.related)
    return not reading.unchanged and all(frame.is_empty() for frame in frames)


def _related(found: Found) -> Reading | Failure:
    if isinstance(found, Parsed) and (entries := found.entries).format == RELATED:
        pairs = entries.rows.drop("line")
        return Reading(
            found.source, RELATED, skipped=entries.skipped, notes=entries.notes, related=pairs
        )
    if isinstance(found, Failure) or (isinstance(found, Reading) and found.format == OTHER_FILES):
        return found
    return Failure(found.source, "it is no table of related artists; import it without --related")


def _reading(found: Found, options: ReadOptions) -> Reading | Failure:
    if isinstance(found, Parsed):
        rows = found.entries.rows
        if options.generated and found.named and "omit" in rows:
            found.entries.rows = rows.with_columns(pl.col("omit").replace(GENERATED, None))
        try:
            return reading_of(found.entries, found.source, found.name, options, named=found.named)
        except InputError as error:
            return Failure(found.source, str(error), error.question)
    if isinstance(found, DataSet):
        corpus = found.corpus
        plays = data_set_plays(corpus)
        empty = int((np.diff(corpus.offsets) == 0).sum())
        skipped = [Skip("an empty playlist", rows=empty)] if empty else []
        return Reading(found.source, found.format, plays, corpus.listed.tracks, skipped=skipped)
    return found
