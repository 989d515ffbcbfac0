"""Keeps a service's playlists up to date in the library, fetching only those that changed."""

from collections.abc import Callable, Mapping

from segue.connectors.run import Run
from segue.core import progress
from segue.corpus.curation import Limits
from segue.formats.reading import Reading
from segue.storage.sync_state import SyncState

BATCH = 250
"""Playlists to a write. A write costs as much as the library is large."""


def source_of(service: str, playlist: object) -> str:
    return f"{service}:playlist/{playlist}"


def sync_playlists(
    run: Run,
    state: SyncState,
    versions: Mapping[str, str | None],
    fetch: Callable[[str, str], Reading | None],
    *,
    complete: bool,
    curated: Limits | None = None,
    again: bool = False,
) -> None:
    """`versions` maps each playlist's id to a value that changes with it, if there is one.

    `fetch` takes an id and a source, and gives None for a playlist that is gone. If the listing
    is `complete`, so are those that it no longer has. With `again`, no version is trusted.
    """
    known = state.under(source_of(run.service, ""))
    listed = {source_of(run.service, id): (id, version) for id, version in versions.items()}
    again |= run.full
    due = [s for s, (_, v) in listed.items() if again or v is None or known.get(s) != v]
    run.tally["playlists unchanged"] += len(listed) - len(due)
    gone = [source for source in known if complete and source not in listed]
    fetched: list[Reading] = []

    def store() -> None:
        batch = fetched.copy()
        fetched.clear()
        run.add(batch, curated)
        state.update({reading.source: listed[reading.source][1] for reading in batch})

    try:
        with progress.task(f"Fetching playlists from {run.service}", len(due)) as advance:
            for source in due:
                if reading := fetch(listed[source][0], source):
                    fetched.append(reading)
                elif source in known:
                    gone.append(source)
                if len(fetched) == BATCH:
                    store()
                advance(1)
    finally:
        store()
    if gone:
        # A source that is read again as empty loses its playlists.
        run.add([Reading(source, run.service) for source in gone])
        state.remove(gone)
        run.tally["playlists removed"] += len(gone)
