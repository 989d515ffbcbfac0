"""Which index answers the query for a listener's playlists."""

import os
from typing import Protocol

from segue.core.arrays import Array, Floats, Indices, Offsets
from segue.search.index import RETRIEVED, PlaylistIndex


class Retriever(Protocol):
    def best(self, values: Array, weights: Array, n: int = RETRIEVED) -> tuple[Indices, Floats]:
        """Up to `n` matching playlists and their scores, best first."""


def retriever_for(
    index: PlaylistIndex, offsets: Offsets, plays: Indices, values: Indices
) -> Retriever:
    """The server at `SEGUE_SEARCH_URL` if that is set, and otherwise `index` itself.

    `index` holds the ragged playlists `plays` by `values`, which has one value for each track.
    """
    address = os.environ.get("SEGUE_SEARCH_URL")
    if not address:
        return index
    from segue.search.opensearch import OpenSearchIndex

    return OpenSearchIndex(address, offsets, values[plays])
