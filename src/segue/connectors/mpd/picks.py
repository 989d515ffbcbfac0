"""A listener's live station, in terms of MPD's files."""

import secrets
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from segue.connectors.collection import on_server
from segue.connectors.mpd.client import Song, tag
from segue.connectors.mpd.commands import HORIZON
from segue.core import progress
from segue.live.records import Plan, Report, Slot, SlotState
from segue.live.stations import LiveStations
from segue.storage.store import Store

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
    def __init__(self, library: Store, who: str, plan: Plan) -> None:
        self._library, self._live, self._who = library, LiveStations(library), who
        self._plan = replace(plan, steering=on_server("mpd", plan.steering))
        self._shunned: deque[str] = deque(maxlen=SHUNNED)
        self._stamp: object = None
        self._shortfall: str | None = None
        self.refresh()
        self._live.open(who, self._plan, STATION)

    def refresh(self) -> None:
        """Take up the files that a sync has changed."""
        if (stamp := self._library.stamp()) != self._stamp:
            ids = self._library.external_ids("mpd").select("external_id", "track_id")
            self._tracks: dict[str, str] = dict(ids.iter_rows())
            self._files = {track: file for file, track in self._tracks.items()}
            if self._stamp is not None:
                self._steer()
            self._stamp = stamp

    def refit(self) -> None:
        """Bring the model up to date. This alone may be called from another thread."""
        self._live.refresh()

    def reserved(self) -> list[Entry]:
        """What the station expects to air. A ban takes a pick off it, and so does a long pause."""
        return list(map(self._entry, self._live.queue(self._who, STATION)))

    def on_air(self) -> list[Entry]:
        """The slot that had begun and not ended when the station last ran, if there is one."""
        log = self._live.history(self._who, STATION, 2 * HORIZON)
        aired = [slot for slot in log if slot.confirmed is not None]
        return [self._entry(slot) for slot in aired[-1:] if slot.state == SlotState.STARTED]

    def next(self) -> Entry | None:
        slots, shortfall = self._live.next(self._who, STATION)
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
        track = self._tracks.get(song["file"])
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
        id = secrets.token_hex(8)
        report = Report(id, kind, None, STATION, slot.pick, seconds, subject=subject)
        self._live.report(self._who, report)

    def _entry(self, slot: Slot) -> Entry:
        return Entry(self._files.get(slot.track_id or "", ""), slot)

    def _steer(self) -> None:
        steering = self._plan.steering
        shunned = [track for track in self._shunned if track in self._files]
        exclude = {"track_id": [*steering.exclude.get("track_id", ()), *shunned]}
        steering = replace(steering, exclude={**steering.exclude, **exclude})
        self._live.steer(self._who, STATION, replace(self._plan, steering=steering))
