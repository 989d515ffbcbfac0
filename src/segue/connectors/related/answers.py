"""What a service has said of each artist, kept so that it is never asked twice."""

from typing import TypeAlias

import polars as pl

from segue.catalog.values import keys_of
from segue.formats.reading import RELATED, Reading
from segue.storage.store import Store
from segue.storage.sync_state import SyncState

Neighbours: TypeAlias = list[tuple[str, float]]
"""Names and weights. Empty for an artist of whom the service knows nothing."""

_SCHEMA = pl.Schema({"artist": pl.String(), "related": pl.String(), "weight": pl.Float64()})
_WAITING, _UNKNOWN = "waiting ", "unknown "


class Answers:
    """Each is noted as it comes, and they join the library together, as that causes a fit.

    `asked` tells apart the ways of asking: what one did not find, another may.
    """

    def __init__(self, store: Store, service: str, asked: str) -> None:
        self._store, self._source = store, f"{service}:related"
        self._state = SyncState(store.database, "related")
        self._waiting, self._unknown = f"{_WAITING}{service} ", f"{_UNKNOWN}{service} {asked} "

    def settled(self) -> set[str]:
        """The keys of the artists that have been answered for."""
        unknown = self._state.under(self._unknown).values()
        return {*keys_of("artist", self._stored()["artist"].unique()), *unknown}

    def note(self, key: str, artist: str, neighbours: Neighbours) -> None:
        if neighbours:
            self._state.update({self._waiting + key: [artist, neighbours]})
        else:
            self._state.update({self._unknown + key: key})

    def store(self) -> int:
        """Move what was noted into the library, and count its pairs."""
        waiting = self._state.under(self._waiting)
        if not waiting:
            return 0
        rows = [(artist, *pair) for artist, neighbours in waiting.values() for pair in neighbours]
        new, old = pl.DataFrame(rows, _SCHEMA, orient="row"), self._stored()
        keys = [name.removeprefix(self._waiting) for name in waiting]
        kept = old.filter(~keys_of("artist", old["artist"]).is_in(keys))
        pairs = pl.concat([kept, new]).sort("artist", maintain_order=True)
        self._store.add([Reading(self._source, RELATED, related=pairs)])
        self._state.remove([*waiting, *(self._unknown + key for key in keys)])
        return new.height

    def _stored(self) -> pl.DataFrame:
        return self._store.snapshot()["related"].filter(source=self._source).drop("source")


def unknown_to(store: Store, service: str) -> set[str]:
    """The keys of the artists that the service was asked about in vain."""
    return set(SyncState(store.database, "related").under(f"{_UNKNOWN}{service} ").values())
