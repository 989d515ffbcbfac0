"""Where the player's music is going: its station's settings, its path, and a full queue.

The station is steered and never replaced, so its rules span all that the listener starts.
"""

from typing import Any

from segue.catalog.catalog import Catalog
from segue.core.errors import InputError, NotReadyError
from segue.live.player.lineup import Lineup
from segue.live.player.state import STATION, State
from segue.live.records import Slot, SlotState
from segue.radio.plan import Plan

AHEAD = 5
PATH_TRACKS = 10
MY_RADIO = "My radio"
UNSTEERED: dict[str, Any] = {"start": (), "near": (), "artists": (), "allow": {}, "taste": None}


class Course:
    def __init__(self, lineup: Lineup, state: State) -> None:
        self._lineup, self._state = lineup, state
        self._stations, self._who = lineup.stations, lineup.who

    def tune(self, name: str, steering: dict[str, Any]) -> None:
        """Refused, with nothing changed, if that would leave nothing to play."""
        before = self._lineup.plan if self._lineup.exists else Plan()
        plan = before.changed(**UNSTEERED | steering, name=name, owned=self._wants_owned(before))
        trial = self._stations.rehearse(self._who, plan)
        if not trial.next():
            cause = (
                "banned, or not among the music that you own" if plan.steering.owned else "banned"
            )
            raise InputError(f"{name} has nothing to play: all of it is {cause}")
        if trial.notices:
            self._state.tell(" ".join(trial.notices))
        if trial.notices and len(plan.steering.start) + len(plan.steering.artists) == 1:
            plan = plan.changed(name=f"Music like {_subject(plan, trial.catalog)}")
        self._stations.open(self._who, plan, STATION)
        if opening := {key: steering[key] for key in ("start", "artists") if steering.get(key)}:
            self._steer(**opening)  # The same start as before must also play again.
        self._state.destination = None
        self.pick_again()

    def travel(self, track_id: str, current: Slot | None) -> None:
        catalog = self._lineup.listener.catalog
        label = catalog.label(catalog.indices([track_id])[0])
        if cause := self.objection(track_id):
            raise InputError(f"there is no path to {label}: it is {cause}")
        self._state.destination, self._state.steps = track_id, PATH_TRACKS
        self._lay_path(current)

    def adjust(self, adventure: float | None = None, owned: bool | None = None) -> None:
        if owned is not None:
            self._state.owned = owned
        if adventure is not None:
            self._steer(adventure=adventure)
            self.pick_again()

    def pick_again(self) -> None:
        """Let the queue reflect what has just been learned. A path stays."""
        if self._state.destination is None:
            self._lineup.clear(SlotState.RESERVED)

    def step(self, slot: Slot) -> None:
        """Note that this slot has been put on."""
        self._state.steps = max(self._state.steps - 1, 1)
        if slot.track_id == self._state.destination:
            self._state.destination = None

    def objection(self, track_id: str | None) -> str | None:
        """Why a track may not play, wherever the station is steered."""
        listener = self._lineup.listener
        track, banned = listener.catalog.lookup([track_id or ""])[0], listener.bans.mask
        if track >= 0 and banned is not None and banned[track]:
            return "banned"
        owned_only = self._lineup.plan.steering.owned and owns_music(listener.catalog)
        if owned_only and (track < 0 or not listener.catalog.tracks["owned"][int(track)]):
            return "not among the music that you own"
        return None

    def fill(self, current: Slot | None) -> list[Slot]:
        """The queue, topped up. A station that has run dry gives way to the listener's own."""
        try:
            if queue := self._fill(current):
                return queue
        except NotReadyError:
            raise
        except InputError:
            pass  # It names music that has left the library.
        plan = self._lineup.plan
        if plan.name != MY_RADIO:
            self._state.tell(f"{plan.name or 'the station'} has nothing left to play")
        self._state.destination = None
        self._steer(**UNSTEERED, name=MY_RADIO, owned=self._wants_owned(plan))
        return self._fill(current)

    def _fill(self, current: Slot | None) -> list[Slot]:
        plan = self._lineup.plan
        if (owned := self._wants_owned(plan)) != plan.steering.owned:
            self._steer(owned=owned)
            self.pick_again()
        queue = self._lineup.queue()
        self._lineup.clear(SlotState.EXPIRED)
        if (end := self._state.destination) and end not in (slot.track_id for slot in queue):
            self._mend_path(end, current)
            queue = self._lineup.queue()
        if len(queue) < AHEAD:
            queue += self._stations.next(self._who, STATION, AHEAD - len(queue)).slots
        return queue

    def _mend_path(self, end: str, current: Slot | None) -> None:
        if cause := self.objection(end):
            self._state.destination = None
            self._state.tell(f"the path is given up, as its last track is {cause}")
            self._steer(**UNSTEERED, name=MY_RADIO)
        else:
            self._lay_path(current)

    def _lay_path(self, current: Slot | None) -> None:
        """From the track that is on. Afterwards the station stays near the path's end."""
        end, catalog = str(self._state.destination), self._lineup.listener.catalog
        origin = current.track_id if current else None
        known = origin is not None and catalog.lookup([origin])[0] >= 0
        self._lineup.clear(SlotState.RESERVED)
        self._steer(**UNSTEERED | {"near": [origin] if known else []})
        self._stations.route(self._who, STATION, end, self._state.steps)
        plan = self._lineup.plan.changed(near=[end])
        self._steer(near=[end], name=f"Music like {_subject(plan, catalog)}")

    def _wants_owned(self, plan: Plan) -> bool:
        catalog = self._stations.profiles.listener(self._who, plan.model).catalog
        return self._state.owned is not False and owns_music(catalog)

    def _steer(self, **changes: Any) -> None:
        self._stations.steer(self._who, STATION, **changes)


def owns_music(catalog: Catalog) -> bool:
    return catalog.has("owned") and bool(catalog.tracks["owned"].any())


def _subject(plan: Plan, catalog: Catalog) -> str:
    steering = plan.steering
    tracks = catalog.lookup([*steering.start, *steering.near])
    titles = [catalog.label(track) for track in tracks if track >= 0]
    return ", ".join([*titles, *steering.artists])
