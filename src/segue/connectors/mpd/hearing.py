"""How much of a song was heard. MPD says only what is playing now, so this keeps the clock."""

import time
from dataclasses import dataclass

from segue.connectors.mpd.client import Song
from segue.live.records import Slot

LONG_ENOUGH = 240.0
"""A song counts as played after half its length or this many seconds, as scrobblers have it."""
INSTANT = 1.0
"""A song that is gone within this many seconds failed to play. No one judged it."""


@dataclass
class Hearing:
    file: str
    slot: Slot
    _position: float = 0.0
    _playing_since: float | None = None

    def follow(self, status: Song) -> None:
        """Take the position from a status in which this is the current song."""
        self._position = float(status.get("elapsed", self.seconds))
        self._playing_since = time.monotonic() if status["state"] == "play" else None

    def hold(self) -> None:
        self._position, self._playing_since = self.seconds, None

    @property
    def was_playing(self) -> bool:
        return self._playing_since is not None

    @property
    def seconds(self) -> float:
        running = 0 if self._playing_since is None else time.monotonic() - self._playing_since
        return min(self._position + running, self.slot.seconds)

    @property
    def is_play(self) -> bool:
        return self.seconds >= min(self.slot.seconds / 2, LONG_ENOUGH)

    @property
    def failed(self) -> bool:
        return self.seconds < INSTANT and not self.is_play

    @property
    def reached_end(self) -> bool:
        return self.seconds > self.slot.seconds - INSTANT
