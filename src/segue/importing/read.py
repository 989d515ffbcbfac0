"""A corpus straight from files, built as an import builds it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.catalog.tables import flattened
from segue.core import progress
from segue.core.errors import InputError
from segue.core.forking import refuse_after_fork
from segue.corpus.corpus import Corpus
from segue.formats import sequences
from segue.formats.options import ReadOptions
from segue.formats.read import Source, each_source, readings_of
from segue.formats.reading import OTHER_FILES, Failure, Reading
from segue.formats.sources.finder import DataSet, Finder, shown
from segue.importing.assembly import Assembly
from segue.importing.contents import Contents
from segue.importing.staging import Staging


def read_corpus(sources: Source | Iterable[Source], **options: Any) -> Corpus:
    """The playlists of a file, a folder or a list of them. `options` are `ReadOptions`.

    A listening history counts as its sequences. Any bad file is an error.
    """
    options["generated"] = True  # No library learns from it, and the caller asked for that file.
    refuse_after_fork()
    staging = _staged(sources, ReadOptions(**options))
    if isinstance(staging, Corpus):
        return staging
    contents, failures = staging.applied_to(Contents.empty())
    if failures:
        raise InputError(str(failures[0]))
    if contents.imported.is_empty():
        raise InputError("there are no playlists in " + next(iter(staging.sources), "no files"))
    for source, skip in staging.nameless:
        progress.note(f"{source}: {skip}")
    return _standalone(Assembly(contents))


def _staged(sources: Source | Iterable[Source], options: ReadOptions) -> Staging | Corpus:
    """A lone data set has nothing to be merged with, and so is a corpus already."""
    found = {shown(source): list(Finder(options).find(source)) for source in each_source(sources)}
    everything = (item for items in found.values() for item in items)
    match [f for f in everything if not (isinstance(f, Reading) and f.format == OTHER_FILES)]:
        case [DataSet(corpus=corpus)]:
            kept = np.diff(corpus.offsets) > 0
            offsets = np.append(corpus.offsets[:-1][kept], corpus.offsets[-1])
            return Corpus(corpus.listed, offsets, corpus.plays, corpus.playlists.filter(kept))
    staging = Staging(timed=True)
    for reading in (r for name, items in found.items() for r in readings_of(name, items, options)):
        if isinstance(reading, Failure):
            raise reading.as_error()
        for remark in [*reading.notes, *reading.skipped]:
            progress.note(f"{reading.source}: {remark}")
        if reading.format != OTHER_FILES:
            staging.add(_with_sequences(reading, options.gap_minutes))
    return staging


def _with_sequences(reading: Reading, gap_minutes: float) -> Reading:
    if reading.events.is_empty() or (heard := reading.events.filter(kind="played")).is_empty():
        return reading
    cut = sequences.cut(heard, gap_minutes, "listening").drop("kind", "subject", "seconds")
    return replace(reading, plays=pl.concat([reading.plays, cut], how="diagonal_relaxed"))


def _standalone(assembly: Assembly) -> Corpus:
    """With no library around it, a corpus itself holds services' ids and tells playlists apart."""
    tracks, playlists = assembly.tracks, assembly.playlists()
    if (external := assembly.external().unique("track_id", keep="first")).height:
        tracks = tracks.join(external, on="track_id", how="left", maintain_order="left")
    if not tracks["owned"].any():
        tracks = tracks.drop("owned")
    if "year" in tracks:
        tracks = tracks.cast({"year": pl.Int32})
    if playlists["playlist"].is_duplicated().any():
        playlists = playlists.with_columns(playlist=pl.format("{}: {}", "source", "playlist"))
    offsets, plays = flattened(playlists["tracks"])
    times = None
    if "times" in playlists:
        unknown = pl.lit(None, playlists["times"].explode().dtype).repeat_by(
            pl.col("tracks").list.len()
        )
        times = playlists.select(pl.col("times").fill_null(unknown).explode()).to_series()
    described = playlists.drop("source", "tracks", "times", strict=False)
    return Corpus(Catalog(tracks), offsets, plays, described, times)
