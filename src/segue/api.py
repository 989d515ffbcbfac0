"""What Segue does with files and frames alone, without a library."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from segue.core.errors import InputError
from segue.corpus.corpus import Corpus
from segue.formats.options import ReadOptions
from segue.formats.write import write as write_file
from segue.models.base import Predictor
from segue.models.registry import DEFAULT_MODEL, fit_predictor
from segue.models.storage import load_predictor
from segue.radio.model import Location, Model

if TYPE_CHECKING:
    from segue.formats.convert import Converted


def read(sources: Location | Iterable[Location], **options: Any) -> Corpus:
    """The playlists in a file, folder, archive or address, or in a list of them.

    `options` are `columns`, `encoding`, `timezone`, `date_format` and `gap_minutes`.
    """
    from segue.importing.read import read_corpus

    return read_corpus(sources, **vars(ReadOptions.of(**options)))


def convert(source: Location, playlist: str | None = None, **options: Any) -> "Converted":
    """The entries of any readable file as `rows`, as they are written there."""
    from segue.formats.convert import convert as read_as_written

    return read_as_written(source, ReadOptions.of(**options), playlist)


def write(
    rows: pl.DataFrame,
    path: Location,
    format: str | None = None,
    name: str | None = None,
    prefixes: Mapping[str, str] | None = None,
) -> None:
    """Write tracks as a playlist file, in the format that its suffix names.

    `prefixes` gives what the player calls each folder: `{"/srv/music": "/sdcard/Music"}`.
    """
    write_file(rows, Path(path), format, name, prefixes)


def fit(corpus: Corpus, model: str | type[Predictor] = DEFAULT_MODEL, **settings: Any) -> Model:
    """Learn the model of this name, or a `Predictor` class of your own."""
    if not isinstance(corpus, Corpus):
        raise InputError("fit takes a Corpus: make one with segue.read or Corpus.from_frame")
    return Model(fit_predictor(corpus, model, **settings))


def load(folder: Location) -> Model:
    """Open a saved model. Its arrays are mapped and not read, so size does not matter."""
    return Model(load_predictor(Path(folder)))


def demo_corpus() -> Corpus:
    """Well-known tracks in model-made playlists: good to try things on, not to measure them."""
    from segue.library.demo import demo_plays

    return Corpus.from_frame(demo_plays())
