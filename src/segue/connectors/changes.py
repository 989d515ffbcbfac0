"""Tells whether a music server's tracks need reading again."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256

from segue.connectors.collection import is_interrupted
from segue.connectors.run import Run

LONGEST_TRUST = 7 * 86_400
"""Seconds. Navidrome gives no sign of a song's new rating, so all is read again now and then."""
_LAST = "last reading"


@contextmanager
def has_changed(run: Run, mark: object | None) -> Iterator[bool]:
    """Whether the server or the library has changed since the last sync that read everything.

    `mark` is what the server says of its state before it is read; None if it cannot say.
    """

    def digest() -> str:
        state = json.dumps([mark, sorted(run.store.stamp())], sort_keys=True)
        return sha256(state.encode()).hexdigest()

    known, read_at, tracks = run.state.get(_LAST) or (None, 0, 0)
    # The pages that an interrupted sync has kept are older than the mark.
    is_sure = mark is not None and not is_interrupted(run)
    is_fresh = 0 <= time.time() - read_at < LONGEST_TRUST
    changed = run.full or not (is_sure and is_fresh and known == digest())
    if changed:
        run.state.update({_LAST: None})
        read_at = time.time()
    else:
        run.tally["tracks unchanged"] = tracks
    yield changed
    if is_sure:
        run.state.update({_LAST: (digest(), read_at, run.tally["tracks"] if changed else tracks)})
