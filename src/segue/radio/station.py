"""The station loop: the model proposes, filters and rules dispose, each pick has its reason."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from segue.catalog.catalog import UNKNOWN_DURATION
from segue.core.arrays import Array, Floats, Indices, Mask
from segue.core.errors import InputError
from segue.models.base import Candidates, Predictor, best_of
from segue.models.hmm import Hmm
from segue.radio.anchors import REMEMBERED, Anchors
from segue.radio.bridge import Bridge
from segue.radio.chain_player import ChainPlayer
from segue.radio.ending import Ending
from segue.radio.filters import Playable
from segue.radio.opening import openers
from segue.radio.outsiders import Kinship, kinship
from segue.radio.plan import Plan
from segue.radio.rotation import Rotation
from segue.radio.rules import Breach

SECOND_CHOICES = 30
"""How many of the whole catalog's tracks are in the draw when no proposed track will do."""
LEAST_CHANCE = 1e-30


class Source(Protocol):
    """Where candidates come from: a `Predictor`, or something laid over one."""

    def propose(self, history: Indices, rng: np.random.Generator) -> Candidates: ...
    def scores(self, history: Indices) -> Floats: ...
    def explain(self, history: Indices, track: int) -> str: ...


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


class Station:
    """An endless sequence of tracks. One thread at a time may use it.

    `source` stands in for the predictor's proposals, `tilt` multiplies the chances of the tracks
    that it is given, and `playable` is asked anew for every pick.
    """

    def __init__(
        self,
        predictor: Predictor,
        plan: Plan,
        *,
        playable: Playable | None = None,
        source: Source | None = None,
        tilt: Callable[[Indices], Array] | None = None,
    ) -> None:
        self.predictor, self.catalog = predictor, predictor.catalog
        self.steering, self.rules = plan.steering, plan.rules
        self.shortfall: str | None = None
        """Why the last request was not filled, if it was not."""
        self.notices: list[str] = []
        """What a person should be told, such as that the start is banned. Clear it when told."""
        self.margin = 0.0
        """Seconds of air time in doubt, by which the window grows if the catalog allows it."""
        self.avoid: Indices = np.empty(0, np.int32)
        """Artists that may air at any moment, and are kept off the air on the same terms."""
        self._outsiders: dict[Airing, Kinship] = {}
        self._source = predictor if source is None else source
        self._tilt = tilt
        self._rng = np.random.default_rng(plan.seed)
        self.playable = playable or Playable(self.catalog, self.steering)
        self._anchors = Anchors(predictor, self.steering, self.playable())
        self._chain_player = (
            ChainPlayer(self._source, self.steering.sharpness)
            if isinstance(self._source, Hmm)
            else None
        )
        self.replay([])

    def replay(self, log: Sequence[Airing], since: int | None = None) -> None:
        """Go on from this history, oldest first, in place of what the station has picked.

        Its last `since` airings, by default all, were made under this steering. The rules count
        the others, but nothing follows from them. Start tracks that are lacking play first.
        """
        self.rotation = Rotation(self.catalog, self.rules)
        tracks = self.catalog.lookup([airing.track_id or "" for airing in log]).tolist()
        for airing, track in zip(log, tracks, strict=True):
            if track < 0:
                self._play_outsider(airing)
            else:
                self.rotation.play(track, airing.seconds)
        first = 0 if since is None else max(0, len(log) - since)
        steered = list(zip(log[first:], tracks[first:], strict=True))
        self._played = len(steered)
        self._heard = [track for airing, track in steered if track >= 0 and not airing.skipped]
        self._unheard = set(self._anchors.tracks.difference(tracks[first:]))
        own = [track for airing, track in steered if not airing.requested]
        self._opening = openers(self.catalog, self.steering, self._anchors, own)

    def next(self, n: int = 1) -> list[Pick]:
        """The next `n` tracks; none if nothing is playable, and then `shortfall` says why."""
        playable = self.playable()
        if playable is not None and not playable.any():
            self.shortfall = "the filters and bans leave no track to play"
            return []
        self.shortfall = None
        self.rotation.take_care(self.margin, self.avoid)
        picks = self._open(n, playable)
        while len(picks) < n:
            history = self._anchors.history(self._heard, self._played)
            run = self._run_chain(history, n - len(picks), playable)
            picks += run or [self._pick(self._source, history, playable)]
        return picks

    def route(self, to: str, n: int | None = None, seconds: float | None = None) -> list[Pick]:
        """A smooth path that ends on the track `to`, of `n` tracks or about `seconds`."""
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
            picks.append(self._pick(self._source, history, playable, reserved))
            left -= lengths[picks[-1].track]
        bridge, whole = Bridge(self.predictor, (self._heard or [target])[-1], target), left
        while left > step / 2:
            bridge.aim(1 - (left - step / 2) / whole, step / whole)
            history = np.array(self._heard[-2:], np.int32)
            # Lengths vary, so by the clock the end may come sooner than the median suggests.
            between = left - 1 if n else left / step / 2 - 1
            reserved = ending.reserved(played + [pick.track for pick in picks], between)
            picks.append(self._pick(bridge, history, playable, reserved))
            left -= max(lengths[picks[-1].track], 1)
        return [*picks, self._play(target, "where you asked to end")]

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
        tilt = self._tilt and (lambda tracks: self._appeal(tracks, np.ones(len(tracks))))
        tracks, reasons = self._chain_player.play(
            history, n, self.rotation, playable, tilt, self._rng
        )
        self._remember(tracks)
        return list(map(Pick, tracks, reasons))

    def _pick(
        self, source: Source, history: Indices, playable: Mask | None, reserved: Array | None = None
    ) -> Pick:
        tracks, chances, drawn = source.propose(history, self._rng)
        appeal = self._appeal(tracks, chances)
        if playable is not None:
            appeal *= playable[tracks]
        if reserved is not None:
            appeal *= reserved[tracks] == 0
        power, mark = self.steering.sharpness, self._rng.random()
        track = self.rotation.draw(tracks, chances, power - drawn, appeal, mark)
        if track < 0:
            tracks, chances = self._search_catalog(source.scores(history), playable, reserved)
            appeal = np.maximum(self._appeal(tracks, chances), LEAST_CHANCE)
            track = self.rotation.draw(tracks, chances, power, appeal, mark, strictly=False)
        return self._play(track, self._reason(source, history, track))

    def _reason(self, source: Source, history: Indices, track: int) -> str:
        if self._unheard:
            # An anchor that is only woven into the history must not be named as if it had played.
            history = np.array([t for t in history.tolist() if t not in self._unheard], np.int32)
            if not len(history):
                return "close to what you asked for"
        return source.explain(history, track)

    def _search_catalog(
        self, scores: Floats, playable: Mask | None, reserved: Array | None
    ) -> tuple[Indices, Floats]:
        """The likeliest of the playable tracks that break the rules least, and their chances."""
        numbers = np.arange(len(scores), dtype=np.int32)
        tracks: Indices = numbers if playable is None else numbers[playable]
        breaches = self.rotation.breaches(tracks)
        if reserved is not None:
            breaches |= reserved[tracks]
        least = breaches.min()
        tracks = tracks[breaches == least]
        if least & Breach.SONG_REPEAT:
            tracks = self._longest_rested(tracks)
        chances = _as_chances(scores[tracks])
        # A slight shuffle gives every track of a tie its turn.
        chances *= 1 + 1e-9 * self._rng.random(len(tracks))
        best = best_of(chances, SECOND_CHOICES)
        return tracks[best], chances[best]

    def _longest_rested(self, tracks: Indices) -> Indices:
        """Leave out the most recently heard, up to two thirds of them."""
        among = set(tracks.tolist())
        recent = [track for track in dict.fromkeys(reversed(self._heard)) if track in among]
        return tracks[~np.isin(tracks, recent[: len(tracks) * 2 // 3])]

    def _appeal(self, tracks: Indices, chances: Floats) -> Floats:
        if self._tilt is None:
            return np.ones(len(tracks))
        return self._anchors.confine(tracks, chances, np.array(self._tilt(tracks), np.float64))

    def _play(self, track: int, reason: str) -> Pick:
        broken = self.rotation.play(track)
        self._remember([track])
        if not broken:
            return Pick(track, reason)
        relaxed = Breach(broken).labels
        return Pick(track, f"{reason} (relaxed: {', '.join(relaxed)})", relaxed)

    def _remember(self, tracks: list[int]) -> None:
        self._heard += tracks
        del self._heard[:-REMEMBERED]
        self._played += len(tracks)
        self._unheard.difference_update(tracks)

    def _play_outsider(self, airing: Airing) -> None:
        names = airing._replace(seconds=None, skipped=False, requested=False)
        if names not in self._outsiders:
            self._outsiders[names] = kinship(self.catalog, names.artist, names.title, names.album)
        seconds = UNKNOWN_DURATION if airing.seconds is None else airing.seconds
        self.rotation.play_outsider(*self._outsiders[names], seconds)


def _as_chances(scores: Floats) -> Floats:
    """Positive weights. Where no score is above 0, the scores are taken for logarithms."""
    best = np.fmax.reduce(scores)
    if -np.inf < best <= 0:
        scores = np.exp(scores - best)
    return np.fmax(scores, LEAST_CHANCE, dtype=np.float64)
