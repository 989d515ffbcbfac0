"""One call from the page: its actions are applied in order, and the music is kept going.

An action names its pick, so one that comes late never lands on the track that followed.
"""

from collections.abc import Callable
from typing import Any

from segue.core.errors import InputError, NotReadyError
from segue.live.player.course import Course
from segue.live.player.likes import Likes
from segue.live.player.lineup import Lineup
from segue.live.player.listens import Listens, Stretches
from segue.live.player.state import STATION, Action, State
from segue.live.records import Slot, SlotState
from segue.radio.personal.event import Event
from segue.storage.store import Store


class Session:
    def __init__(
        self, store: Store, lineup: Lineup, likes: Likes, state: State, now: float
    ) -> None:
        self._lineup, self._likes, self._state, self._now = lineup, likes, state, now
        self._course, self._listens = Course(lineup, state), Listens(store, lineup)
        if lineup.exists and state.station != lineup.key:
            self._adopt_station()

    @property
    def current(self) -> Slot | None:
        return self._lineup.numbered(self._state.pick)

    def apply(self, action: Action) -> None:
        """One that is refused becomes a notice, and does not hold up those behind it."""
        handlers: dict[str, Callable[..., None]] = {
            "play": self._play,
            "pause": self._pause,
            "progress": self._progress,
            "leave": self._leave,
            "like": self._like,
            "ban": self._ban,
            "tune": self._tune,
            "travel": self._travel,
            "adjust": lambda _, **dials: self._course.adjust(**dials),
        }
        try:
            handlers[action.kind](action, **action.details)
        except NotReadyError:
            raise
        except InputError as error:
            self._state.tell(str(error))
        self._state.note(action)

    def settle(self) -> list[Slot]:
        """See that something that may play is on, and return the queue."""
        current = self.current
        queue = self._course.fill(current)
        if current and not self._course.objection(current.track_id):
            return queue
        self._put_on(self._lineup.aired(queue[0].pick, None) if queue else None)
        return self._course.fill(self.current) if queue else []

    def _play(self, action: Action) -> None:
        self._state.tab, self._state.playing, self._state.reported = action.tab, True, self._now

    def _pause(self, action: Action) -> None:
        if action.tab == self._state.tab:
            self._state.playing = False

    def _progress(
        self,
        action: Action,
        pick: int,
        track_id: str | None,
        position: float,
        duration: float | None,
        heard: Stretches,
        since: float,
    ) -> None:
        is_on = pick == self._state.pick
        if is_on and action.tab == self._state.tab:
            self._state.position, self._state.reported = position, self._now
        elif is_on and not heard:  # A tab that is silent has moved the slider.
            self._state.position = position
        if heard:
            slot, began = self._lineup.aired(pick, track_id), self._now - action.age - since
            self._listens.hear(slot, heard, duration, began, over=not is_on)

    def _leave(
        self, action: Action, pick: int, track_id: str | None, how: str, next: dict[str, Any] | None
    ) -> None:
        """The tab has gone on to `next` without waiting, so that is what is on."""
        self._listens.end(self._lineup.aired(pick, track_id), how)
        if pick == self._state.pick:
            self._state.pick = None
            self._put_on(self._lineup.aired(**next) if next else None)
            if how != "ended":
                self._course.pick_again()

    def _like(self, action: Action, pick: int, track_id: str, liked: bool) -> None:
        who = self._lineup.who
        if not liked:
            self._likes.take_back(who, track_id)
        elif track_id not in self._likes.of(who):
            self._lineup.report(_opinion("liked", action, pick, track_id))
        self._course.pick_again()

    def _ban(self, action: Action, pick: int, track_id: str, subject: str, name: str) -> None:
        # A track may have several genres, so the one that was chosen goes by name.
        genre = name if subject == "genre" else None
        self._lineup.report(_opinion("banned", action, pick, track_id, subject, genre))

    def _tune(self, action: Action, name: str, steering: dict[str, Any], now: bool) -> None:
        self._course.tune(name, steering)
        self._state.station = self._lineup.key
        if now or self._state.pick is None:
            self._put_on(None)
            self._play(action)

    def _travel(self, action: Action, track_id: str) -> None:
        self._course.travel(track_id, self.current)

    def _put_on(self, slot: Slot | None) -> None:
        if left := self.current:
            self._listens.end(left, None)
        self._state.pick, self._state.position = slot.pick if slot else None, 0
        if slot:
            self._course.step(slot)

    def _adopt_station(self) -> None:
        """It was made elsewhere: over HTTP, or by an earlier release."""
        started = [slot for slot in self._lineup.recent() if slot.confirmed][-1:]
        on = [slot.pick for slot in started if slot.state == SlotState.STARTED]
        self._state.station, self._state.pick = self._lineup.key, on[0] if on else None
        self._state.position, self._state.destination = 0, None


def _opinion(
    kind: str,
    action: Action,
    pick: int,
    track_id: str,
    subject: str = "track",
    genre: str | None = None,
) -> Event:
    id = f"{STATION}-{action.tab}-{action.number}"
    return Event(kind, subject, track_id, genre=genre, station_id=STATION, pick=pick, id=id)
