"""What an import took, and what it left out."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from segue.core.wording import counted
from segue.formats.reading import Failure, Skip

_LISTED = 10
"""Beyond this many files, the lines give totals."""


@dataclass
class Taken:
    """What one source gave."""

    source: str
    format: str
    playlists: int = 0
    plays: int = 0
    tracks: int = 0
    """Those that it lists outside any playlist."""
    events: int = 0
    """Those that were new."""
    pairs: int = 0
    """Of related artists."""


@dataclass
class ImportSummary:
    taken: dict[str, Taken] = field(default_factory=dict)
    skipped: list[tuple[str, Skip]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    rejected: dict[str, int] = field(default_factory=dict)
    """How many playlists broke each rule of the curation filter."""
    new_tracks: int = 0
    changed: bool = False
    """Whether anything but events changed."""

    @property
    def playlists(self) -> int:
        return sum(taken.playlists for taken in self.taken.values())

    @property
    def plays(self) -> int:
        return sum(taken.plays for taken in self.taken.values())

    @property
    def events(self) -> int:
        return sum(taken.events for taken in self.taken.values())

    def lines(self) -> list[str]:
        """All but the failures, for a person to read."""
        lines = [*self._taken_lines(), *self._skipped_lines(), *dict.fromkeys(self.notes)]
        lines += [f"rejected {counted(n, 'playlist')}: {r}" for r, n in self.rejected.items() if n]
        if self.changed:
            new = f", with {counted(self.new_tracks, 'new track')}" if self.new_tracks else ""
            lines.append(f"The library is updated{new}.")
        elif self.taken and not self.events:
            lines.append("Nothing new: the library is unchanged.")
        return lines

    def _taken_lines(self) -> list[str]:
        groups: dict[tuple[str, str], list[Taken]] = defaultdict(list)
        files = Counter(taken.format for taken in self.taken.values())
        for taken in self.taken.values():
            many = files[taken.format] > _LISTED
            name = counted(files[taken.format], "file") if many else taken.source
            groups[name, taken.format].append(taken)
        nouns = {"playlists": "playlist", "plays": "play", "tracks": "track", "events": "new event"}
        nouns["pairs"] = "pair"
        lines = []
        for (name, format), group in groups.items():
            totals = {noun: sum(vars(t)[count] for t in group) for count, noun in nouns.items()}
            parts = [counted(total, noun) for noun, total in totals.items() if total]
            lines.append(f"{name} ({format}): {', '.join(parts) or 'nothing to add'}")
        return lines

    def _skipped_lines(self) -> list[str]:
        by_reason: dict[str, list[tuple[str, Skip]]] = defaultdict(list)
        for source, skip in self.skipped:
            by_reason[skip.reason].append((source, skip))
        lines = []
        for reason, skips in by_reason.items():
            lines += [f"{source}: {skip}" for source, skip in skips[:_LISTED]]
            if rest := skips[_LISTED:]:
                rows = sum(skip.rows for _, skip in rest)
                lines.append(f"{counted(len(rest), 'more file')}: {Skip(reason, None, rows)}")
        return lines
