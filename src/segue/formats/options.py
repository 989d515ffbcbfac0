"""What a caller can tell the readers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self
from zoneinfo import ZoneInfo

from segue.core.errors import InputError

MOST_ROWS = 100_000_000
"""For a file, folder or address. The Million Playlist data set has 66 million."""
MOST_UPLOADED_ROWS = 750_000
"""Twenty years of listening to a hundred tracks a day."""


@dataclass(frozen=True)
class ReadOptions:
    columns: Mapping[str, str] = field(default_factory=dict)
    """Segue's name for a column, and the table's own: `{"artist": "Performer"}`."""
    encoding: str | None = None
    """The encoding of text, where it is not recognised rightly."""
    timezone: str | None = None
    """The zone of times that name none, such as "Europe/Paris"."""
    date_format: str | None = None
    """A strftime pattern for a table's times, or "day-first", "month-first" or "year-first"."""
    gap_minutes: float = 30
    """A play log is cut into sequences at silences longer than this."""
    history: bool = False
    """Whether a table with times and no playlists is one person's listening."""
    catalog: bool = False
    """Whether a table with neither playlists nor times lists tracks, in no order that matters."""
    generated: bool = False
    """Whether a playlist that Segue generated is read, when that very file is named."""
    related: bool = False
    """Whether the files are tables of related artists, and hold no tracks."""
    known_files: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    """The size and `st_mtime_ns` of audio files that need not be opened again if they match."""
    changed_since: float = 0
    """A folder's files, other than audio, are read only if they came or changed after this time."""
    most_rows: int | None = None
    """The limit on the rows of all that one source holds, in place of the two above."""

    @property
    def row_limit(self) -> int:
        return MOST_ROWS if self.most_rows is None else self.most_rows

    @classmethod
    def of(cls, **options: Any) -> Self:
        if unknown := options.keys() - cls.__dataclass_fields__:
            raise InputError(f"reading has no option {min(unknown)!r}")
        return cls(**options)

    def __post_init__(self) -> None:
        if not 0 < self.gap_minutes < float("inf"):
            raise InputError("the gap between sequences must be more than 0 minutes")
        if self.row_limit < 0:
            raise InputError("the limit on rows cannot be negative")
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise InputError(f"unknown encoding {self.encoding!r}") from None
        try:
            if self.timezone is not None:
                ZoneInfo(self.timezone)
        except (LookupError, ValueError, OSError):
            raise InputError(
                f"unknown time zone {self.timezone!r}; name one such as Europe/Paris or UTC"
            ) from None
