"""A listener's live station, in terms of MPD's files."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from segue.connectors.collection import on_server
from segue.connectors.mpd.client import Song, tag
from segue.connectors.mpd.commands import HORIZON
from segue.core import progress
from segue.live.records import Slot, SlotState
from segue.live.stations import LiveStations
from segue.radio.personal.event import Event
from segue.radio.plan import Plan
from segue.storage.store import Store
from segue.storage.sync_state import SyncState

STATION = "mpd"
SHUNNED = 100


class Entry(NamedTuple):
    """A slot of the station, and its place in MPD's queue."""

    file: str
    slot: Slot
    id: str | None = None

    @property
    def is_pick(self) -> bool:
        return not self.slot.requested


class Picks:
    def __init__(self, store: Store, who: str, plan: Plan) -> None:
        self._store, self._live, self._who = store, LiveStations(store), who
        self.state = SyncState(store.database, "mpd", who)
        self._plan = on_server("mpd", plan)
        self._shunned: deque[str] = deque(maxlen=SHUNNED)
        self._ids = store.snapshot().ids_on("mpd")
        self._shortfall: str | None = None
        self.refit()
        self._live.open(who, self._plan, STATION)

    def refresh(self) -> None:
        """Take up the files that a sync has changed."""
        if (ids := self._store.snapshot().ids_on("mpd")) is not self._ids:
            self._ids = ids
            self._steer()

    def refit(self) -> None:
        """Bring the model up to date. This alone may be called from another thread."""
        self._live.models.refresh()
        self._live.models.learn()

    def reserved(self) -> list[Entry]:
        """What the station expects to air. A ban takes a pick off it, and so does a long pause."""
        return list(map(self._entry, self._live.queue(self._who, STATION)))

    def on_air(self) -> list[Entry]:
        """The slot that had begun and not ended when the station last ran, if there is one."""
        log = self._live.history(self._who, STATION, 2 * HORIZON)
        aired = [slot for slot in log if slot.confirmed is not None]
        return [self._entry(slot) for slot in aired[-1:] if slot.state == SlotState.STARTED]

    def next(self) -> Entry | None:
        slots, shortfall, _ = self._live.next(self._who, STATION)
        if not slots and self._shunned:
            self._shunned.clear()
            self._steer()
        elif shortfall and shortfall != self._shortfall:
            progress.note(f"Nothing to add: {shortfall}.")
            self._shortfall = shortfall
        return self._entry(slots[0]) if slots else None

    def request(self, song: Song) -> Entry:
        """Have the rules count a song that a person queued."""
        # A stream's address may hold a login, so it never stands in for a title.
        names = tag(song, "artist"), tag(song, "title") or "untitled", tag(song, "album")
        seconds = float(song.get("duration", 0)) or None
        track = self._ids.tracks.get(song["file"])
        slot = self._live.request(self._who, STATION, track, *names, seconds)
        return Entry(song["file"], slot, song["id"])

    def withdraw(self, entries: Iterable[Entry], shun: bool = False) -> None:
        """With `shun`, the picks among them are not picked again soon."""
        if slots := [entry.slot for entry in entries]:
            self._live.withdraw(self._who, STATION, [slot.pick for slot in slots])
        if shun and (tracks := [s.track_id for s in slots if s.track_id and not s.requested]):
            self._shunned.extend(tracks)
            self._steer()

    def report(
        self, kind: str, slot: Slot, seconds: float | None = None, subject: str = "track"
    ) -> None:
        event = Event(kind, subject, seconds=seconds, station_id=STATION, pick=slot.pick)
        self._live.report(self._who, event)

    def _entry(self, slot: Slot) -> Entry:
        return Entry(self._ids.ids.get(slot.track_id or "", ""), slot)

    def _steer(self) -> None:
        exclude = self._plan.steering.exclude
        shunned = [*exclude.get("track_id", ()), *(t for t in self._shunned if t in self._ids.ids)]
        self._live.steer(self._who, STATION, exclude={**exclude, "track_id": shunned})
