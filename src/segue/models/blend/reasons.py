"""Why a track may come next: the strongest tie to the history that can be put in a few words."""

import numpy as np

from segue.catalog.catalog import Catalog
from segue.core.arrays import Array, Indices, Offsets, Weights
from segue.core.wording import counted
from segue.models.blend.evidence import Evidence
from segue.models.blend.likeness.law import Likeness
from segue.models.blend.likeness.reasons import likeness_reason
from segue.models.blend.primitives import entry
from segue.models.blend.signals import ALBUM, ARTIST, GENRE, TRACK

RECALLED = 5
"""The latest plays that a reason may name."""
SLIGHT = np.float32(0.1)
"""A sequence that weighs no more, such as an album's running order, is not called a playlist."""


class Reasons:
    """Counts are exact, and are of whole playlists and not of their pieces."""

    def __init__(
        self, catalog: Catalog, evidence: Evidence, starts: Offsets, likeness: Likeness | None
    ) -> None:
        self.catalog, self.evidence, self.starts = catalog, evidence, starts
        self.likeness = likeness

    def explain(self, history: Indices, track: int) -> str:
        recent = [other for other in history[: -RECALLED - 1 : -1].tolist() if other != track]
        last = int(history[-1]) if len(history) else None
        label = self.catalog.label
        for other in recent:
            shared, follows = self._meetings(TRACK, other, track)
            if follows and other == last:
                return f"follows {label(other)} in {counted(follows, 'playlist')}"
            if shared:
                return f"shares {counted(shared, 'playlist')} with {label(other)}"
        for layer, same in (ALBUM, "on the same album as"), (ARTIST, "by the same artist as"):
            for other in recent:
                if self._alike(layer, other, track):
                    return f"{same} {label(other)}"
        for other in recent:
            shared, follows = self._meetings(ARTIST, other, track)
            if follows and other == last:
                artist = self._name(ARTIST, other)
                return f"its artist follows {artist} in {counted(follows, 'playlist')}"
            if shared:
                artist = self._name(ARTIST, other)
                return f"its artist shares {counted(shared, 'playlist')} with {artist}"
        if self.likeness and (tie := likeness_reason(self.catalog, self.likeness, recent, track)):
            return tie
        for other in recent:
            if self._alike(GENRE, other, track):
                return f"{self._name(GENRE, track)}, like {label(other)}"
        holders, _ = self._meetings(TRACK, track, track)
        return f"is in {counted(holders, 'playlist')}" if holders else "a change of direction"

    def _alike(self, layer: int, one: int, other: int) -> bool:
        codes = self.evidence.codes
        return bool(codes[one, layer] == codes[other, layer] != self.evidence.sizes[layer])

    def _name(self, layer: int, track: int) -> str:
        names = self.catalog.names("artist" if layer == ARTIST else "genre")
        return str(names[self.evidence.codes.item(track, layer)])

    def _meetings(self, layer: int, first: int, second: int) -> tuple[int, int]:
        """How many playlists have both tracks' values, and how many have them in a row."""
        evidence, index = self.evidence, self.evidence.indexes[layer]
        values = evidence.codes.item(first, layer), evidence.codes.item(second, layer)
        holders = index.row(values[0])[0], index.row(values[1])[0]
        playlists = evidence.offsets, self.starts, evidence.plays, evidence.weights
        return _count_meetings(*playlists, evidence.codes, layer, *values, *holders)


@entry
def _count_meetings(
    offsets: Offsets,
    starts: Offsets,
    plays: Indices,
    weights: Weights,
    codes: Array,
    layer: int,
    first: int,
    second: int,
    first_pieces: Indices,
    second_pieces: Indices,
) -> tuple[int, int]:
    shared = follows = j = stop = 0
    for piece in first_pieces:
        if offsets[piece] < stop or weights[piece] <= SLIGHT:
            continue
        # Most pieces are whole playlists, so the search for a piece's own starts beside it.
        playlist, highest = (
            max(piece - (len(offsets) - len(starts)), 0),
            min(piece, len(starts) - 2),
        )
        while playlist < highest:
            middle = (playlist + highest + 1) // 2
            if starts[middle] <= offsets[piece]:
                playlist = middle
            else:
                highest = middle - 1
        start, stop = starts[playlist], starts[playlist + 1]
        while j < len(second_pieces) and offsets[second_pieces[j]] < start:
            j += 1
        if j == len(second_pieces) or offsets[second_pieces[j]] >= stop:
            continue
        shared += 1
        run, found = plays[start:stop], False
        if layer == TRACK:
            for i in range(len(run) - 1):
                found |= (run[i] == np.int32(first)) & (run[i + 1] == np.int32(second))
        else:
            for i in range(len(run) - 1):
                found |= codes[run[i], layer] == first and codes[run[i + 1], layer] == second
        follows += found
    return shared, follows
