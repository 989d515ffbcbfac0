"""Every listener's player, as the server meets it."""

import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from segue.live.directory import Directory
from segue.live.player.course import owns_music
from segue.live.player.likes import Likes
from segue.live.player.lineup import Lineup
from segue.live.player.session import Session
from segue.live.player.state import Action as Action
from segue.live.player.state import State, load_state, save_state
from segue.live.player.walk import Walk, walk_from
from segue.live.player.wording import worded
from segue.live.records import Slot, SlotState
from segue.live.stations import LiveStations
from segue.radio.plan import Plan
from segue.storage.store import Store

SILENT_SECONDS = 10
"""A tab that has reported nothing for so long is taken to be closed."""
HISTORY = 200


class View(NamedTuple):
    state: State
    plan: Plan | None = None
    """None before the listener has started anything."""
    current: Slot | None = None
    queue: tuple[Slot, ...] = ()
    liked: frozenset[str] = frozenset()
    owns_music: bool = False
    sounding: bool = False
    """Whether the state's tab is playing, and still there."""


class Players:
    """Safe to call from any thread."""

    def __init__(
        self, store: Store, stations: LiveStations, clock: Callable[[], float] = time.time
    ) -> None:
        self._store, self._stations, self._clock = store, stations, clock
        self._likes = Likes(store.listeners)

    def act(self, who: str, actions: Iterable[Action] = ()) -> View:
        """Apply those that are new, and say how things then stand."""
        database = self._store.database
        with self._stations.profiles.lock(who):
            lineup, state = self._lineup(who), load_state(database, who)
            session = Session(self._store, lineup, self._likes, state, self._clock())
            for action in filter(state.is_new, actions):
                session.apply(action)
                save_state(database, who, state)
            if not lineup.exists:
                return View(state)
            queue = session.settle()
            save_state(database, who, state)
            return self._view(lineup, state, session.current, queue)

    def history(self, who: str) -> list[Slot]:
        """What has been on, oldest first, less what is banned by now."""
        if not (lineup := self._lineup(who)).exists:
            return []
        slots = [slot for slot in lineup.recent(HISTORY) if slot.confirmed and slot.track_id]
        listener = lineup.listener
        tracks = listener.catalog.lookup(self._store.resolve(str(s.track_id) for s in slots))
        banned = listener.bans.mask
        pairs = zip(slots, tracks.tolist(), strict=True)
        return [s for s, track in pairs if track >= 0 and (banned is None or not banned[track])]

    def walk(self, who: str, track_id: str, n: int) -> Walk:
        """The likeliest steps from a track, among those that the player can take."""
        lineup = self._lineup(who)
        (track_id,) = self._store.resolve([track_id])
        return walk_from(lineup.listener, track_id, n, lineup.plan.steering.owned)

    def _lineup(self, who: str) -> Lineup:
        return Lineup(self._stations, Directory(self._store.database), who, self._clock())

    def _view(self, lineup: Lineup, state: State, current: Slot | None, queue: list[Slot]) -> View:
        owns = owns_music(lineup.listener.catalog)
        # Where nothing has audio, a track that was on the deck is as good as played.
        unheard = (SlotState.SKIPPED, SlotState.STARTED) if owns else (SlotState.SKIPPED,)
        unplayed = [s for s in lineup.recent() if s.state in unheard and s.pick != state.pick]

        def shown(slot: Slot) -> Slot:
            return slot._replace(reason=worded(slot.reason, unplayed))

        return View(
            state,
            lineup.plan,
            shown(current) if current else None,
            tuple(map(shown, queue)),
            self._likes.of(lineup.who),
            owns,
            state.playing and self._clock() - state.reported < SILENT_SECONDS,
        )
