"""A few kilobytes from which to tell how much of a corpus has changed since.

Each kind of fact is hashed and the lowest hashes are kept, which is a random sample that two
corpora draw alike. The kinds are kept apart, as a few playlists matter even among many tracks.
"""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import polars as pl

from segue.core.arrays import Array, row_numbers
from segue.corpus.corpus import Corpus

KEPT = 512
_NO_BOUND = np.iinfo(np.uint32).max
_ODD = np.uint32(0x9E3779B1)


def sketch(corpus: Corpus, related: pl.DataFrame) -> dict[str, str]:
    """As text, for each kind. Another version of Polars may hash differently."""
    tracks, owners = corpus.listed.tracks, row_numbers(corpus.offsets)
    ids = _hashes(tracks.select("track_id"))[corpus.plays]
    steps, within = ids[:-1] * _ODD + ids[1:], owners[:-1] == owners[1:]
    weak = (corpus.weights < 1)[owners[1:]]
    kinds = {
        "tracks": _hashes(tracks.select(values for values in tracks if _describes(values))),
        "steps": steps[within & ~weak],
        "weak steps": steps[within & weak],
        "related": _hashes(related),
    }
    return {kind: _lowest(hashes).tobytes().hex() for kind, hashes in kinds.items()}


def changed_share(before: Mapping[str, str], after: Mapping[str, str]) -> float:
    """Of the facts in either corpus, those that are not in both, for the kind that changed most."""
    if before.keys() != after.keys():
        return 1
    return max(_unshared(before[kind], after[kind]) for kind in after)


def _describes(values: pl.Series) -> bool:
    """A sync gives every track a folder and its server's mark, from which nothing is learned."""
    if values.name in ("location", "folder") or values.dtype.is_nested():
        return False
    return values.name == "track_id" or values.min() != values.max()


def _hashes(table: pl.DataFrame) -> Array:
    """Of each row's values. An empty column changes nothing."""
    total = np.zeros(table.height, np.uint32)
    for values in table:
        total += (values.hash().to_numpy() * values.is_not_null().to_numpy()).astype(np.uint32)
    return total


def _lowest(hashes: Array) -> Array:
    return np.sort(np.partition(hashes, KEPT)[:KEPT] if len(hashes) > KEPT else hashes)


def _unshared(*texts: str) -> float:
    samples = [np.frombuffer(bytes.fromhex(text), np.uint32) for text in texts]
    # Above its highest hash, a full sample says nothing.
    bound = min(sample[-1] if len(sample) == KEPT else _NO_BOUND for sample in samples)
    one, other = (Counter(sample[sample <= bound].tolist()) for sample in samples)
    either = (one | other).total()
    return 1 - (one & other).total() / either if either else 0
