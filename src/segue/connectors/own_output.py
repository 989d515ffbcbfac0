"""Knows Segue's own playlists among a server's, by their tracks.

A server drops the mark on a generated file that it imports, and people copy and rename playlists.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from hashlib import sha256
from itertools import pairwise
from typing import TypeAlias

from segue.connectors.run import Run
from segue.formats.reading import Reading
from segue.storage.outputs import OPENING, Outputs

Fetch: TypeAlias = Callable[[str, str], Reading | None]
Step: TypeAlias = tuple[str, str]

ALIKE = 0.7
"""Two playlists are one if each has this part of the other's steps from track to track."""
_VERDICT = "verdict "


def unless_own(run: Run, fetch: Fetch) -> Fetch:
    """As `fetch`, but a playlist that Segue made counts as gone."""
    judge = _Judge(run)

    def fetch_others(id: str, source: str) -> Reading | None:
        reading = fetch(id, source)
        if reading is None or not judge.is_own(reading):
            return reading
        run.tally["skipped: a playlist that Segue made"] += 1
        return None

    return fetch_others


class _Judge:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._verdicts = run.state.under(_VERDICT)

    def is_own(self, reading: Reading) -> bool:
        """A verdict stands until the playlist changes.

        So a person's playlist stays theirs, even if Segue later comes up with the same order.
        """
        ids = reading.plays["external_id"].str.strip_prefix(f"{self._run.service}:").to_list()
        key, digest = _VERDICT + reading.source, sha256(repr(ids).encode()).hexdigest()[:16]
        judged, verdict = self._verdicts.get(key, (None, False))
        if judged != digest:
            tracks = self._run.store.last_seen.ids_on(self._run.service).tracks
            verdict = self._was_handed_out([tracks.get(id, id) for id in ids[:OPENING]])
            self._run.state.update({key: (digest, verdict)})
        return bool(verdict)

    def _was_handed_out(self, tracks: Sequence[str]) -> bool:
        steps = set(pairwise(tracks))
        shared = Counter(output for step in steps for output in self._outputs.get(step, ()))
        return any(count >= ALIKE * max(len(steps), size) for (_, size), count in shared.items())

    @cached_property
    def _outputs(self) -> dict[Step, list[tuple[int, int]]]:
        """For each step, the number and size of the outputs that have it, as the server would."""
        store = self._run.store
        outputs, on_server = (
            Outputs(store.database).all(),
            store.last_seen.ids_on(self._run.service),
        )
        ids = list({id for output in outputs for id in output})
        current = dict(zip(ids, store.resolve(ids), strict=True))
        having = defaultdict(list)
        for number, output in enumerate(outputs):
            steps = set(pairwise(current[id] for id in output if current[id] in on_server.ids))
            for step in steps:
                having[step].append((number, len(steps)))
        return having
