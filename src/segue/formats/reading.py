"""What any file holds, whatever its format."""

from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from segue.core.errors import InputError, Question

MUSIC_FOLDER = "music folder"
OTHER_FILES = "other files"
RELATED = "related artists"


class Skip(NamedTuple):
    """Something in a file that was left out, and why."""

    reason: str
    line: int | None = None
    """The first line, or entry, that it applies to."""
    rows: int = 1
    unit: str = "line"
    """What `line` counts."""

    def __str__(self) -> str:
        where = "" if self.line is None else f" (first at {self.unit} {self.line})"
        return f"skipped {self.rows:,}: {self.reason}{where}"


class Failure(NamedTuple):
    """A file that could not be read at all."""

    source: str
    message: str
    question: Question | None = None
    """Where an answer would let it be read."""

    def __str__(self) -> str:
        return f"{self.source}: {self.message}"

    def as_error(self) -> InputError:
        return InputError(str(self), question=self.question)


@dataclass
class Reading:
    """The music in one file or data set.

    Each frame describes tracks with whichever of these columns are known: `artist`, `artists`
    (one by one, joined by "; "), `title`, `album`,
    `album_artist`, `genre`, `year`, `duration` (seconds), `disc_number`, `track_number`,
    `location`, `isrc`, `mbid`, `track_id` (given by the user or the data set, and kept as it is),
    `external_id` ("service:id", an alias), and any other attribute of a user's table.
    """

    source: str
    """The absolute path, address or service. Reading a source again replaces its playlists."""
    format: str
    plays: pl.DataFrame = field(default_factory=pl.DataFrame)
    """A row per playlist entry, in play order, with `playlist` and other playlist columns."""
    tracks: pl.DataFrame = field(default_factory=pl.DataFrame)
    """Tracks apart from any playlist, as in a music folder. Plays may refer to them by id."""
    events: pl.DataFrame = field(default_factory=pl.DataFrame)
    """One person's history and favourites: `kind` (played, skipped, liked, banned), `subject`
    (track, album, artist, genre), `time` (UTC start, or null) and `seconds` (heard, or null)."""
    skipped: list[Skip] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What the reader assumed, or could not make out, that the user should know."""
    unchanged: list[str] = field(default_factory=list)
    """The files of a music folder that were known already, and so are not in `tracks`."""
    related: pl.DataFrame = field(default_factory=pl.DataFrame)
    """Pairs of `artist` and `related`, with any `weight`. Only the format `RELATED` has them."""
