"""What follows from a listener's report: an event, a lesson, and a confirmed reservation."""

from collections.abc import Callable
from datetime import UTC, datetime

from segue.catalog.catalog import UNKNOWN_DURATION
from segue.catalog.describing import Names, names_of
from segue.core.errors import InputError, NotFoundError
from segue.live.directory import Directory
from segue.live.profiles import Profiles
from segue.live.records import Receipt, Report, Slot, SlotState
from segue.live.replay import Replay
from segue.live.reservations import Reservations
from segue.storage.listeners.events import Event
from segue.storage.store import Store

CONFIRMING = (SlotState.STARTED, SlotState.PLAYED, SlotState.SKIPPED)


class Feedback:
    def __init__(
        self,
        store: Store,
        profiles: Profiles,
        reservations: Reservations,
        clock: Callable[[], float],
    ) -> None:
        self._store, self._clock = store, clock
        self._profiles, self._reservations = profiles, reservations
        self._directory = Directory(store.database)

    def take(self, who: str, report: Report) -> Receipt:
        """Call it while holding the listener's lock."""
        if report.kind in CONFIRMING and (report.subject != "track" or report.name):
            raise InputError(f"only a track can be {report.kind}")
        if report.kind in CONFIRMING and report.track_id and not report.station_id:
            report = report._replace(station_id=self._directory.holding(who, report.track_id))
        station_id, slot = report.station_id, self._slot(who, report)
        names, seconds = self._track(who, report, slot)
        event = None if report.kind == SlotState.STARTED else self._event(who, report, names, slot)
        aired = None
        with self._reservations.transaction(durable=event is not None):
            if event and not self._store.listeners.record(who, event):
                return Receipt(False, [])
            revision = self._store.listeners.revision(who)
            if station_id and report.kind in CONFIRMING:
                slot = slot or self._reservations.enter(who, station_id, names, seconds)
                state = SlotState(report.kind)
                aired = self._reservations.confirm(who, station_id, slot, state, report.seconds)
        if event:
            self._profiles.hear(who, event, revision)
        if station_id and report.kind == "banned":
            return Receipt(True, self._reservations.recall(who, station_id, Replay.first_banned))
        if station_id and slot and aired and aired.place != slot.place:
            clashing = self._reservations.recall(
                who, station_id, lambda t, q: t.first_clash(q, aired)
            )
            return Receipt(True, clashing)
        return Receipt(True, [])

    def identify(self, who: str, given: Names) -> tuple[Names, float]:
        """A track's names and seconds from the catalog; failing that, the names as given."""
        if given.track_id:
            catalog = self._profiles.catalog(who)
            if (track := int(catalog.lookup([given.track_id])[0])) < 0:
                catalog = self._store.catalog()
                track = int(catalog.lookup(self._store.resolve([given.track_id]))[0])
            if track >= 0:
                return names_of(catalog, track), float(catalog.durations[track])
        if given.artist or given.title:
            return given, UNKNOWN_DURATION
        if given.track_id:
            raise NotFoundError(f"unknown track id {given.track_id!r}")
        raise InputError("name the track by its track_id, or by artist and title")

    def _slot(self, who: str, report: Report) -> Slot | None:
        if report.station_id is None:
            if report.pick is not None:
                raise InputError("a pick needs the station_id that it belongs to")
            return None
        with self._reservations.log(self._directory.find(who, report.station_id)) as log:
            slot = None if report.pick is None else log.numbered(report.pick)
            if slot and report.track_id and slot.track_id not in (None, report.track_id):
                ours, theirs = self._store.resolve([str(slot.track_id), report.track_id])
                if ours != theirs:
                    raise InputError(f"pick {slot.pick} is not the track {report.track_id!r}")
            if not slot and report.track_id:
                return log.awaiting(report.track_id)
        if not slot and report.pick is not None:
            raise NotFoundError(f"the station has no pick {report.pick}")
        return slot

    def _track(self, who: str, report: Report, slot: Slot | None) -> tuple[Names, float]:
        if report.name:
            return Names(), 0
        if slot:
            return self.identify(who, Names(slot.track_id, slot.artist, slot.title, slot.album))
        if not report.track_id:
            raise InputError("the event needs a track_id, a pick, or a subject and its name")
        return self.identify(who, Names(report.track_id))

    def _event(self, who: str, report: Report, names: Names, slot: Slot | None) -> Event:
        about = names._asdict()
        if report.subject != "track":
            name = report.name or about.get(report.subject)
            if not name:
                raise InputError(f"the track has no {report.subject}")
            about = {"artist": names.artist} if report.subject == "album" else {}
            about[report.subject] = name
        elif report.name:
            raise InputError("a name needs a subject: artist, album or genre")
        picked = report.station_id if slot and not slot.requested else None
        return Event(
            report.kind,
            report.subject,
            **about,
            time=report.time or datetime.fromtimestamp(self._clock(), UTC),
            seconds=report.seconds,
            station_id=report.station_id,
            model=self._directory.summaries(who, picked)[0].plan.model if picked else None,
            id=report.id,
        )
