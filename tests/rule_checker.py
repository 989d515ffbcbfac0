"""The rotation rules checked from scratch, on plain values. It shares no code with the station."""

from collections import Counter, defaultdict
from itertools import accumulate
from typing import NamedTuple

THREE_HOURS = 3 * 3600
NOBODY = ("", "various artists")
LIMITS = {"artist": (4, 3), "album": (3, 2), "song": (1, None)}


class Play(NamedTuple):
    artist: frozenset
    album: frozenset
    song: frozenset
    seconds: float


def breaches(plays, window=THREE_HOURS):
    """(position, rule) for each play that is one too many in a window, or in a row."""
    ends = list(accumulate(play.seconds for play in plays))
    found = []
    for kind, (most, most_in_a_row) in LIMITS.items():
        earlier, run = defaultdict(list), Counter()
        for position, play in enumerate(plays):
            names = getattr(play, kind)
            run = Counter({name: run[name] + 1 for name in names})
            for name in names:
                start = ends[position] - play.seconds
                if len(earlier[name]) >= most and start - earlier[name][-most] < window:
                    found.append((position, f"{kind} limit".replace("song limit", "song repeat")))
                if most_in_a_row and run[name] > most_in_a_row:
                    found.append((position, f"{kind} run"))
                earlier[name].append(ends[position])
    return sorted(set(found))


def plays_of(playlist):
    """From a frame's names alone: the artists of "A feat. B", and the title before any bracket."""
    plays = []
    for row in playlist.iter_rows(named=True):
        credit = (row["artist"] or "").lower()
        artists = [] if credit in NOBODY else credit.split(" feat. ")
        song = (row["title"] or "").lower().split(" (live")[0]
        plays.append(
            Play(
                frozenset(artists),
                frozenset([(artists[0], row["album"])] if artists and row.get("album") else []),
                frozenset([(artists[0], song) if artists and song else row["track_id"]]),
                row.get("duration") or 210,
            )
        )
    return plays
