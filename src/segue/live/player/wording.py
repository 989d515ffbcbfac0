"""A pick's reason, which is written to be audited, in the words of a listener."""

import re
from collections.abc import Iterable

from segue.live.records import Slot

_PLAYLISTS = r"(?:[\d,]+ )?playlists?"
_REWORDED = {
    rf"follows (.+) in {_PLAYLISTS}": r"follows \1 in playlists",
    rf"shares {_PLAYLISTS} with (.+)": r"goes with \1",
    rf"its artist follows (.+) in {_PLAYLISTS}": r"goes well after \1",
    rf"its artist shares {_PLAYLISTS} with (.+)": r"for those who like \1",
    "its artist is related to (.+)": r"related to \1",
    "its artist and (.+) have related artists in common": r"in the same circles as \1",
    "its artist shares a compilation with (.+)": r"on a compilation with \1",
    rf"is in {_PLAYLISTS}|drawn by how often it is played|suggested by .+": "a fresh start",
    "where you asked to start": "your choice",
    "where you asked to end": "the end of your path",
}


def worded(reason: str, unplayed: Iterable[Slot]) -> str:
    """Without counts and rules, and without any part that names one of the `unplayed`."""
    labels = [" - ".join(filter(None, (s.artist, s.title or s.track_id))) for s in unplayed]
    parts = re.sub(r" \(relaxed: [^()]*\)$", "", reason).split("; ", 1)
    if any(label in reason for label in labels):
        # Only what stands before the semicolon is sure to name no track.
        parts = [part for part in parts[:-1] if " - " not in part]
    text = "; ".join(map(_reworded, parts)).replace(" - ", " – ")
    return text[:1].upper() + text[1:]


def _reworded(part: str) -> str:
    for pattern, words in _REWORDED.items():
        if found := re.fullmatch(pattern, part):
            return found.expand(words)
    return part
