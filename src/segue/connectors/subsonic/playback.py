"""Plays and skips, from what a Subsonic client says of its playback. No call reports a skip."""

from dataclasses import dataclass
from typing import NamedTuple

LONGEST_NEEDED = 240
"""A track is played at half its length, or at so many seconds."""
LONGEST_GAP = 30
"""Seconds of silence after which the next track is a new start, and no skip."""


class Outcome(NamedTuple):
    kind: str
    track_id: str
    seconds: float


@dataclass
class _Turn:
    track_id: str
    needed: float
    state: str
    position: float
    told: float
    settled: bool = False


class Playback:
    """Of one listener in one client. Times are in seconds, by any one clock."""

    def __init__(self) -> None:
        self._turn: _Turn | None = None

    def report(
        self, track_id: str, length: float, state: str, position: float, now: float
    ) -> list[Outcome]:
        """`state` is "starting", "playing", "paused" or "stopped"."""
        turn, needed = self._turn, min(length / 2, LONGEST_NEEDED)
        is_current = turn is not None and turn.track_id == track_id
        if state == "stopped":
            counted = turn is not None and is_current and turn.settled
            # The end of one track may be told after the start of the next.
            if is_current or turn is None:
                played = counted or position >= needed
                self._turn = _Turn(track_id, needed, state, position, now, played)
            is_play = position >= needed and not counted
            return [Outcome("played", track_id, position)] if is_play else []
        if turn and is_current and state != "starting" and turn.state != "stopped":
            turn.state, turn.position, turn.told = state, position, now
            return []
        self._turn = _Turn(track_id, needed, state, position, now)
        return _skip(turn, now) if turn and not is_current else []

    def scrobbled(self, track_id: str) -> None:
        """The client has itself counted a play."""
        if self._turn and self._turn.track_id == track_id:
            self._turn.settled = True


def _skip(turn: _Turn, now: float) -> list[Outcome]:
    since, is_silent = now - turn.told, turn.state in ("paused", "stopped")
    heard = turn.position if is_silent else turn.position + since
    if turn.settled or heard >= turn.needed or (is_silent and since > LONGEST_GAP):
        return []
    return [Outcome("skipped", turn.track_id, heard)]
