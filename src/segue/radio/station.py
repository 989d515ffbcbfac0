"""The station loop: the model proposes, filters and rules dispose, each pick has its reason."""

import time
import weakref
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from math import inf
from typing import NamedTuple

import numpy as np

from segue.catalog.catalog import UNKNOWN_DURATION
from segue.core.arrays import Array, Indices, Mask
from segue.core.errors import InputError
from segue.models.base import Predictor
from segue.models.hmm import Hmm
from segue.radio.anchors import REMEMBERED, Anchors
from segue.radio.bridge import Bridge
from segue.radio.chain_player import ChainPlayer
from segue.radio.choosing import Chooser, Place, Source
from segue.radio.director import Director
from segue.radio.ending import Ending
from segue.radio.feasibility import check_plan
from segue.radio.filters import Bans, Playable
from segue.radio.opening import openers
from segue.radio.outsiders import Kinship, kinship
from segue.radio.plan import Plan
from segue.radio.programme import zone_of
from segue.radio.rates import rates_of
from segue.radio.rests import LONGEST_REST, Tempo
from segue.radio.rotation import UNREPORTED, Rotation, reach_of
from segue.radio.rules import MOST, Breach

OPEN_PACE = 50
"""The picks in which an artist earns a play, where no start or profile favours any."""


class Pick(NamedTuple):
    track: int
    reason: str
    relaxed: tuple[str, ...] = ()
    """The rules that this pick breaks. `reason` names them too."""


class Airing(NamedTuple):
    """A track that a station played or has queued. Names serve where the id is unknown."""

    track_id: str | None
    seconds: float | None = None
    """Its time on air; by default, its duration."""
    skipped: bool = False
    artist: str | None = None
    title: str | None = None
    album: str | None = None
    requested: bool = False
    """Whether it was chosen elsewhere."""
    time: float = 0
    """When it began, in Unix seconds."""


class Station:
    """An endless sequence of tracks. One thread at a time may use it.

    `source` stands in for the predictor's proposals, `tilt` multiplies the chances of the tracks
    that it is given, and `playable` is asked anew for every pick. `personal` says whether the
    source follows a profile by now.
    """

    def __init__(
        self,
        predictor: Predictor,
        plan: Plan,
        *,
        bans: Bans | None = None,
        playable: Playable | None = None,
        source: Source | None = None,
        tilt: Callable[[Indices], Array] | None = None,
        personal: Callable[[], bool] = bool,
    ) -> None:
        self.predictor, self.catalog = predictor, predictor.catalog
        self.plan, self.steering = plan, plan.steering
        self.rules = replace(plan.rules, vary_hours=plan.varies_hours)
        self.time = time.time()
        """When the next pick will begin, in Unix seconds. Dayparts and `vary_hours` go by it."""
        self.shortfall: str | None = None
        """Why the last request was not filled, if it was not."""
        self.notices: list[str] = []
        """What a person should be told, such as that the start is banned. Clear it when told."""
        self.margin = 0.0
        """Seconds of air time in doubt, by which the window grows if the catalog allows it."""
        self.avoid: Indices = np.empty(0, np.int32)
        """Artists that may air at any moment, and are kept off the air on the same terms."""
        self._outsiders: dict[tuple[str | None, ...], Kinship] = {}
        self._source = predictor if source is None else source
        self._personal = personal
        self._rng = np.random.default_rng(plan.seed)
        today = partial(_local_time, weakref.proxy(self)) if plan.broadcast else None
        self.playable = playable or Playable(
            self.catalog, plan.widest, bans, today=today, asked=plan.asked
        )
        self._anchors = Anchors(predictor, self.steering, self.playable())
        self._director = self._direct()
        self._tilt = partial(self._anchors.confined, tilt) if tilt else None
        self._chooser = Chooser(self.catalog.durations, plan, self._director, self._tilt, self._rng)
        self._chain_player = None
        if isinstance(self._source, Hmm) and self._director is None:
            self._chain_player = ChainPlayer(self._source, self.steering.sharpness)
        self.replay([])

    @property
    def reach(self) -> float:
        """The seconds of air time over which its rules look back."""
        return reach_of(self.rules)

    @property
    def memory(self) -> int:
        """How many of the last plays bear on the next pick."""
        return MOST if self._director else LONGEST_REST * self.rules.gap

    def check(self, seconds: float = inf) -> None:
        """Raises `InputError` if a category is too small for so long a run of the plan."""
        if self._director and self.plan.is_programmed:
            check_plan(self._director.week, self.rules, seconds)

    def replay(
        self,
        log: Sequence[Airing],
        since: int | None = None,
        earlier: Sequence[tuple[str | None, float]] = (),
    ) -> None:
        """Go on from this history, oldest first, in place of what the station has picked.

        Its last `since` airings, by default all, were made under this steering. The rules count
        the others, but nothing follows from them. Start tracks that are lacking play first.
        `earlier` has the ids and times of plays before the log, which only bear on turnover.
        """
        plays = [*earlier, *((airing.track_id, airing.time) for airing in log)]
        numbers = self.catalog.lookup([track_id or "" for track_id, _ in plays])
        self.rotation = Rotation(self.catalog, self.rules, self._tempo())
        if earlier:
            self.rotation.recall(numbers[: len(earlier)])
        tracks = numbers[len(earlier) :].tolist()
        for airing, track in zip(log, tracks, strict=True):
            if track < 0:
                seconds = UNKNOWN_DURATION if airing.seconds is None else airing.seconds
                self.rotation.play_outsider(*self._kinship(airing), seconds)
            else:
                self.rotation.play(track, airing.seconds)
        if self._director:
            picked = np.array([True] * len(earlier) + [not a.requested for a in log], np.bool_)
            times = np.array([began for _, began in plays], np.float64)
            self._director.replay(numbers, times, picked, len(log))
        first = 0 if since is None else max(0, len(log) - since)
        steered = list(zip(log[first:], tracks[first:], strict=True))
        self._played = len(steered)
        self._heard = [track for airing, track in steered if track >= 0 and not airing.skipped]
        self._unheard = set(self._anchors.tracks.difference(tracks[first:]))
        own = [track for airing, track in steered if not airing.requested]
        self._opening = openers(self.catalog, self.steering, self._anchors, own)

    def next(self, n: int = 1, left: float | None = None) -> list[Pick]:
        """The next `n` tracks; fewer if nothing is playable, and then `shortfall` says why.

        With `left`, one track, chosen so that the music can end just after so many seconds.
        """
        picks: list[Pick] = []
        playable = self._prepare()
        while len(picks) < n and not self.shortfall:
            if opened := self._open(1, playable):
                picks += opened
            else:
                history = self._anchors.history(self._heard, self._played)
                run = [] if left else self._run_chain(history, n - len(picks), playable)
                slot = self._director.slot() if self._director else None
                picks += run or [
                    self._pick(Place(self._source, history, playable, slot, None, left))
                ]
            if self._director and len(picks) < n:
                playable = self._prepare()
        return picks

    def fill(self, seconds: float, most: int = MOST) -> list[Pick]:
        """Tracks that end within seconds after this long, but no more than `most`."""
        picks: list[Pick] = []
        while seconds > 0 and len(picks) < most and (chosen := self.next(left=seconds)):
            picks += chosen
            seconds -= self.catalog.durations[chosen[0].track]
        return picks

    def avoid_repeats(self, n: int) -> None:
        """Play no track twice in `n`, unless the plan says how soon tracks come back."""
        if self.rules.track_gap is None:
            self.rotation.rest_tracks_for(n, all_alike=not self.plan.is_programmed)

    def would_break(self, airing: Airing) -> tuple[str, ...]:
        """The rules that a track from elsewhere would break if it came next."""
        tracks = self.catalog.lookup([airing.track_id or ""])
        if tracks[0] < 0:
            broken = self.rotation.breaches_of_outsider(*self._kinship(airing))
        else:
            broken = int(self.rotation.breaches(tracks)[0])
        return Breach(broken & ~UNREPORTED).labels

    def song_of(self, airing: Airing) -> int:
        """The catalog's code for all versions of a song, or -1."""
        track = self.catalog.lookup([airing.track_id or ""])[0]
        return self._kinship(airing).song if track < 0 else int(self.catalog.songs[track])

    def route(
        self, to: str, n: int | None = None, seconds: float | None = None, most: int = MOST
    ) -> list[Pick]:
        """A smooth path that ends on the track `to`, of `n` tracks or about `seconds`.

        It takes a short cut once it has `most` tracks.
        """
        target, playable = int(self.catalog.indices([to])[0]), self.playable()
        if self.playable.forbids(target):
            raise InputError(f"cannot end on {self.catalog.label(target)}: it is filtered out")
        if n is not None and n <= len(self._opening):
            raise InputError(
                f"a path needs {len(self._opening) + 1} tracks to hold its start and end"
            )
        ending, played = Ending(self.catalog, self.rules, target), self._heard[:]
        for place, opener in enumerate(self._opening):
            if opener.tracks[0] not in self._anchors.start:
                self._opening[place] = opener._replace(tracks=ending.others(opener.tracks))
        self._opening = [opener for opener in self._opening if len(opener.tracks)]
        picks = self._open(len(self._opening), playable)
        # The distance left is counted in tracks or in seconds, whichever was asked for.
        lengths = self.catalog.durations if n is None else np.ones(len(self.catalog))
        step = float(np.median(lengths))
        left = (n or seconds or 0) - lengths[[target, *(pick.track for pick in picks)]].sum()
        if not self._heard and n != 1:
            history = self._anchors.history(self._heard, self._played)
            reserved = ending.reserved(played, left / step - 1)
            picks.append(self._pick(Place(self._source, history, playable, None, reserved)))
            left -= lengths[picks[-1].track]
        bridge, whole = Bridge(self.predictor, (self._heard or [target])[-1], target), left
        while left > step / 2 and len(picks) < most:
            bridge.aim(1 - (left - step / 2) / whole, step / whole)
            history = np.array(self._heard[-2:], np.int32)
            # Lengths vary, so by the clock the end may come sooner than the median suggests.
            between = left - 1 if n else left / step / 2 - 1
            reserved = ending.reserved(played + [pick.track for pick in picks], between)
            picks.append(self._pick(Place(bridge, history, playable, None, reserved)))
            left -= max(lengths[picks[-1].track], 1)
        return [*picks, self._play(target, "where you asked to end")]

    def _direct(self) -> Director | None:
        plan = self.plan
        demanding = plan.is_programmed or plan.is_timed or plan.broadcast
        follows_log = not (plan.is_steered or self._personal() or plan.rules.track_gap == 0)
        if not demanding:
            # `hmm` draws as its author defined it, and a corpus of many stations is no rotation.
            follows_log &= not isinstance(self._source, Hmm) and rates_of(self.catalog).one_rotation
        if demanding or follows_log:
            return Director(self.catalog, plan, self.playable(), follows_log)
        return None

    def _tempo(self) -> Tempo:
        if self._director:
            return self._director.tempo
        return Tempo() if self.plan.is_steered or self._personal() else Tempo(pace=OPEN_PACE)

    def _prepare(self) -> Mask | None:
        """Set all for a pick at this time, and return what is playable."""
        playable = self.playable()
        self.rotation.take_care(self.margin, self.avoid)
        if director := self._director:
            if director.follows_log and self._personal():
                director.leave_log()
            yesterday = director.move_to(self.time) if self.plan.is_timed else None
            if yesterday is not None and self.rules.vary_hours:
                self.rotation.hold_back(yesterday)
            if (allowed := director.part.allowed) is not None:
                playable = allowed if playable is None else playable & allowed
        self.shortfall = None
        if playable is not None and not playable.any():
            among = " among the music that you own" if self.steering.owned else ""
            self.shortfall = f"the filters and bans leave no track to play{among}"
        return playable

    def _open(self, n: int, playable: Mask | None) -> list[Pick]:
        picks: list[Pick] = []
        while self._opening and len(picks) < n:
            opener = self._opening.pop(0)
            if (track := opener.choose(self.rotation, playable, self._rng)) >= 0:
                picks.append(self._play(track, opener.reason))
            else:
                self.notices.append(opener.absence(self.catalog, self.steering))
        return picks

    def _run_chain(self, history: Indices, n: int, playable: Mask | None) -> list[Pick]:
        if self._chain_player is None:
            return []
        n = min(n, self._anchors.picks_until_return(self._played) or n)
        tracks, reasons = self._chain_player.play(
            history, n, self.rotation, playable, self._tilt, self._rng
        )
        self._remember(tracks)
        return list(map(Pick, tracks, reasons))

    def _pick(self, place: Place) -> Pick:
        track = self._chooser.choose(place, self.rotation)
        reason = self._reason(place.source, place.history, track)
        if self._director is None or place.slot is None:
            return self._play(track, reason)
        if self._director.week.members(place.slot)[track]:
            return self._play(track, f"{place.slot}; {reason}", in_slot=True)
        return self._play(track, reason, in_slot=True, broken=Breach.CLOCK)

    def _reason(self, source: Source, history: Indices, track: int) -> str:
        if self._unheard:
            # An anchor that is only woven into the history must not be named as if it had played.
            history = np.array([t for t in history.tolist() if t not in self._unheard], np.int32)
            if not len(history):
                return "close to what you asked for"
        return source.explain(history, track)

    def _play(self, track: int, reason: str, in_slot: bool = False, broken: int = 0) -> Pick:
        broken |= self.rotation.play(track)
        self._remember([track])
        if self._director:
            self._director.note(track, self.time, in_slot)
            self.time += self.catalog.durations.item(track)
        if not broken:
            return Pick(track, reason)
        relaxed = Breach(broken).labels
        return Pick(track, f"{reason} (relaxed: {', '.join(relaxed)})", relaxed)

    def _remember(self, tracks: list[int]) -> None:
        self._heard += tracks
        del self._heard[:-REMEMBERED]
        self._played += len(tracks)
        self._unheard.difference_update(tracks)

    def _kinship(self, airing: Airing) -> Kinship:
        names = airing.artist, airing.title, airing.album
        if names not in self._outsiders:
            self._outsiders[names] = kinship(self.catalog, *names)
        return self._outsiders[names]


def _local_time(station: Station) -> datetime:
    return datetime.fromtimestamp(station.time, zone_of(station.plan.timezone))
