"""`segue sync listenbrainz`."""

from collections.abc import Iterator
from dataclasses import dataclass

from segue.connectors.listenbrainz.client import ListenBrainz
from segue.connectors.playlists import sync_playlists
from segue.connectors.run import Run
from segue.core import progress
from segue.core.errors import ServiceError
from segue.core.http import Json, RefusedError
from segue.formats.read import read_document
from segue.formats.reading import Reading

LOOK_BACK = 14 * 86_400
"""A device that was offline sends its listens late, so these seconds are read again."""
BATCH = 10_000
_PLAYLIST = "https://musicbrainz.org/doc/jspf#playlist"


@dataclass(frozen=True)
class Settings:
    url: str = "https://api.listenbrainz.org"
    user: str = ""


def sync(run: Run, settings: Settings) -> None:
    listener = run.needs_listener("a sync of ListenBrainz")
    user = settings.user or listener
    with ListenBrainz(settings.url, user, run.secret("TOKEN")) as service:
        _read_listens(run, service, f"listens {service.address} {user}")
        _read_feedback(run, listener, service)
        _read_playlists(run, service)


def _read_listens(run: Run, service: ListenBrainz, key: str) -> None:
    """Listens come newest first. Those up to `done` are stored, as are `oldest` to `newest`."""
    reached = {"done": 0} if run.full else run.state.get(key, {"done": 0})
    # Finish an interrupted pass first. Another then brings what has been heard since.
    for _ in range(2 if "oldest" in reached else 1):
        _read_back(run, service, key, reached)
        reached = {"done": reached.get("newest", reached["done"])}
        run.state.update({key: reached})


def _read_back(run: Run, service: ListenBrainz, key: str, reached: dict[str, int]) -> None:
    listens: list[Json] = []

    def store() -> None:
        batch = listens.copy()
        listens.clear()
        if batch:
            run.add_events(read_document(batch, "listenbrainz:listens", "ListenBrainz listens"))
            reached.setdefault("newest", max(batch[0]["listened_at"], reached["done"]))
            reached["oldest"] = batch[-1]["listened_at"]
            run.state.update({key: reached})

    try:
        with progress.task("Fetching listens") as advance:
            for page in _pages(service, reached.get("oldest"), reached["done"] - LOOK_BACK):
                listens += page
                advance(len(page))
                if len(listens) >= BATCH:
                    store()
    finally:
        store()


def _pages(service: ListenBrainz, oldest: int | None, floor: int) -> Iterator[list[Json]]:
    """The listens from the second `oldest` back to `floor`."""
    # The bound is exclusive, and a page may end between listens of one second. So each page
    # begins with the second that the last one ended on, unless that second filled it.
    before = None if oldest is None else oldest + 1
    previous: list[Json] = []
    while page := service.listens(before):
        oldest = page[-1]["listened_at"]
        if before is not None and oldest >= before:
            raise ServiceError("ListenBrainz: the pages of listens do not advance")
        repeated = [x for x in previous if x["listened_at"] == page[0]["listened_at"]]
        yield [listen for listen in page if listen not in repeated]
        if oldest < floor:
            return
        before, previous = oldest if before == oldest + 1 else oldest + 1, page


def _read_feedback(run: Run, listener: str, service: ListenBrainz) -> None:
    """A loved track is liked. A hated one is banned, for as long as it is hated."""
    ratings = list(service.feedback())
    reading = read_document({"feedback": ratings}, "listenbrainz:feedback", "ListenBrainz feedback")
    # The format is stored as each event's origin, and only bans from here may be lifted.
    reading.format = run.service
    run.add_events(reading)
    if any(rating["score"] < 0 and not rating.get("track_metadata") for rating in ratings):
        return
    hated = reading.events.filter(kind="banned") if reading.events.height else reading.events
    names = {(row["artist"], row["title"]) for row in hated.iter_rows(named=True)}
    held = run.store.listeners.events(listener, kind="banned", origin=run.service)
    held_names = held.select("id", "artist", "title").rows()
    if lifted := [id for id, artist, title in held_names if (artist, title) not in names]:
        run.tally["bans lifted"] = run.store.listeners.unban(listener, lifted)
        # A track that was only renamed is still hated.
        run.add_events(reading)


def _read_playlists(run: Run, service: ListenBrainz) -> None:
    def fetch(mbid: str, source: str) -> Reading | None:
        try:
            return read_document(service.playlist(mbid), source, "JSPF")
        except RefusedError as refusal:
            if refusal.code == 404:
                return None
            raise

    versions = {
        playlist["identifier"].rstrip("/").rpartition("/")[2]: (
            playlist.get("extension", {}).get(_PLAYLIST, {}).get("last_modified_at")
        )
        for playlist in service.playlists()
    }
    sync_playlists(run, run.state, versions, fetch, complete=True)
