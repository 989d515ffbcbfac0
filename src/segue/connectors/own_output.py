"""Knows Segue's own playlists among a server's, by their tracks.

A server drops the mark on a generated file that it imports, and people copy and rename playlists.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from typing import TypeAlias

import polars as pl

from segue.connectors.run import Run
from segue.formats.generated import GENERATED
from segue.formats.reading import Failure, Reading, Skip
from segue.storage.outputs import OPENING, Outputs
from segue.storage.store import Store
from segue.storage.sync_state import SyncState

Fetch: TypeAlias = Callable[[str, str], Reading | None]
Step: TypeAlias = tuple[str, str]

ALIKE = 0.7
"""Two playlists are one if each has this part of the other's steps from track to track."""
WRITTEN = "written "
"""With a playlist's name, the key under which MPD's shared state has the files put in it."""
_VERDICT = "verdict "


def is_mpd_mix(store: Store, name: str, files: Sequence[str] | pl.Series) -> bool:
    """Whether it still holds mostly what Segue put there. Someone may have taken the name over."""
    written = SyncState(store.database, "mpd").get(WRITTEN + name)
    return written is not None and 2 * sum(map(set(written).__contains__, files)) >= len(files)


def without_mpd_mix(store: Store, reading: Reading | Failure) -> Reading | Failure:
    """MPD keeps its playlists as plain M3U files, which an import of their folder finds."""
    if not (isinstance(reading, Reading) and reading.source.endswith(".m3u")):
        return reading
    if not (store.database.path.exists() and "location" in reading.plays):
        return reading
    if not is_mpd_mix(store, Path(reading.source).stem, reading.plays["location"]):
        return reading
    return Reading(
        reading.source, reading.format, skipped=[Skip(GENERATED, rows=len(reading.plays))]
    )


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
