"""Draws one track: from the model's short list if that will do, and else from the whole catalog."""

from collections.abc import Callable
from functools import cached_property
from math import inf
from typing import NamedTuple, Protocol

import numpy as np

from segue.core.arrays import Array, Floats, Indices, Mask
from segue.models.base import Candidates
from segue.radio.director import Director
from segue.radio.fitting import FITTED_PICKS, LONGEST_SPAN, Choice, prospects
from segue.radio.plan import Plan
from segue.radio.ranking import LEAST_CHANCE, LEAST_WEIGHT, NO_BITS, Ranking, Wishes, rank
from segue.radio.rests import ages_of
from segue.radio.rotation import Rotation
from segue.radio.rules import Breach

SECOND_CHOICES = 30
"""How many of the whole catalog's tracks are in the draw."""
FITTING_CHOICES = 100
SPARES = 120
TRACKS_PER_REUSE = 2_500
"""Scoring a large catalog is slow, so its best tracks serve a further pick for each so many."""
CLOCK, SONG_REPEAT = int(Breach.CLOCK), int(Breach.SONG_REPEAT)


class Source(Protocol):
    """Where candidates come from: a `Predictor`, or something laid over one."""

    def propose(self, history: Indices, rng: np.random.Generator) -> Candidates: ...
    def scores(self, history: Indices) -> Floats: ...
    def explain(self, history: Indices, track: int) -> str: ...


class Place(NamedTuple):
    """What is known of the place that a track is wanted for."""

    source: Source
    history: Indices
    playable: Mask | None
    slot: str | None = None
    reserved: Array | None = None
    """Further `Breach` bits for each track."""
    left: float | None = None
    """The seconds until the music should end."""


class Chooser:
    """`tilt` gives a multiplier for each of some tracks, from their chances."""

    def __init__(
        self,
        durations: Floats,
        plan: Plan,
        director: Director | None,
        tilt: Callable[[Indices, Floats], Floats] | None,
        rng: np.random.Generator,
    ) -> None:
        sharpness, self._steered = plan.steering.sharpness, plan.is_steered
        self._durations, self._power, self._director = durations, sharpness, director
        self._tilt, self._rng = tilt, rng
        self._emphasis = 1 / min(sharpness, 1)
        """Adventure flattens what the model prefers, but not what the plan wants."""
        self._spares, self._spare_uses = Candidates(np.empty(0, np.int32), np.empty(0)), 0

    def choose(self, place: Place, rotation: Rotation) -> int:
        mark, fitting = (
            self._rng.random(),
            place.left is not None and place.left < self._fitting_span,
        )
        if not (place.slot or fitting or (self._director and self._director.quotas.pressing)):
            track = self._draw(
                place.source.propose(place.history, self._rng), place, rotation, mark
            )
            if track < 0 and place.reserved is None and len(self._durations) > 2 * TRACKS_PER_REUSE:
                track = self._from_spares(place, rotation, mark)
            if track >= 0:
                return track
        n = FITTING_CHOICES if fitting else SECOND_CHOICES
        tracks, weights, _ = self._from_catalog(place, rotation, mark, n)
        if fitting:
            fits = self._prospects(place, rotation, tracks, weights)
            weights = np.maximum(weights * (fits / fits.max()) ** self._emphasis, LEAST_WEIGHT)
        return self._draw_any(tracks, weights, rotation, mark)

    def _draw_any(self, tracks: Indices, weights: Floats, rotation: Rotation, mark: float) -> int:
        appeal = np.maximum(self._appeal(tracks, weights), LEAST_CHANCE)
        return rotation.draw(tracks, weights, self._power, appeal, mark, strictly=False)

    def _from_spares(self, place: Place, rotation: Rotation, mark: float) -> int:
        self._spare_uses -= 1
        track = self._draw(self._spares, place, rotation, mark) if self._spare_uses > 0 else -1
        if track < 0:
            tracks, weights, _ = self._from_catalog(place, rotation, mark, SPARES)
            self._spares = Candidates(tracks, weights)
            self._spare_uses = min(len(self._durations) // TRACKS_PER_REUSE, SECOND_CHOICES)
            best = slice(SECOND_CHOICES)
            return self._draw_any(tracks[best], weights[best], rotation, mark)
        return track

    def _draw(self, candidates: Candidates, place: Place, rotation: Rotation, mark: float) -> int:
        """One that breaks no rule and has had its rest; or -1."""
        tracks, chances, drawn, kindred = candidates
        appeal = self._appeal(tracks, chances)
        if self._director:
            appeal *= self._director.quotas.boosts(tracks)
        if place.playable is not None:
            appeal *= place.playable[tracks]
        if place.reserved is not None:
            appeal *= place.reserved[tracks] == 0
        if place.left is not None:
            appeal *= self._durations[tracks] < place.left
        kindred = kindred if self._steered else None
        return rotation.draw(tracks, chances, self._power - drawn, appeal, mark, kindred=kindred)

    def _from_catalog(self, place: Place, rotation: Rotation, mark: float, n: int) -> Ranking:
        """The best `n` by the model, their rest and the shares, of those that break rules least."""
        chances, wishes = _as_chances(place.source.scores(place.history)), self._wishes(place, mark)
        if self._director and place.slot:
            if (reserved := self._director.scarcity.reserved(rotation.ledger.rests)) is not None:
                wishes = wishes._replace(reserved=reserved)
            tracks = _among(self._director.week.tracks(place.slot), place.playable)
            if (ranking := rank(rotation.ledger, tracks, chances, wishes, n)).breaches < CLOCK:
                return ranking
            outside = CLOCK * ~self._director.week.members(place.slot)
            wishes = wishes._replace(reserved=outside.astype(np.uint16))
        tracks = _among(np.arange(len(chances), dtype=np.int32), place.playable)
        ranking = rank(rotation.ledger, tracks, chances, wishes, n)
        if ranking.breaches & SONG_REPEAT:
            ages = ages_of(rotation.ledger.rests, tracks)
            longest_rested = tracks[ages >= np.sort(ages)[len(ages) * 2 // 3]]
            return rank(rotation.ledger, longest_rested, chances, wishes, n)
        return ranking

    def _wishes(self, place: Place, mark: float) -> Wishes:
        salt = int(mark * 2**31)
        left = inf if place.left is None else float(place.left)
        reserved = NO_BITS if place.reserved is None else place.reserved
        boosts = self._director.quotas.by_kind if self._director else ()
        return Wishes(place.slot is not None, left, self._emphasis, salt, reserved, *boosts)

    def _prospects(
        self, place: Place, rotation: Rotation, tracks: Indices, weights: Floats
    ) -> Floats:
        later: list[Choice] = [(self._durations[tracks], np.sqrt(weights))] * (FITTED_PICKS + 1)
        no_model = np.ones(len(self._durations))
        for ahead in range(len(later)):
            if self._director and (slot := self._director.slot(ahead + 1)):
                others = _among(self._director.week.tracks(slot), place.playable)
                wishes = Wishes(evenly=True, left=inf, emphasis=0.5, salt=ahead)
                rested = rank(rotation.ledger, others, no_model, wishes, FITTING_CHOICES)
                if len(others):
                    later[ahead] = self._durations[rested.tracks], rested.weights
        return prospects(place.left or 0, self._durations[tracks], later)

    @cached_property
    def _fitting_span(self) -> float:
        """0 where lengths are unknown, and so all the same."""
        usual = float(np.median(self._durations))
        return min(FITTED_PICKS * usual, LONGEST_SPAN) if np.ptp(self._durations) else 0

    def _appeal(self, tracks: Indices, chances: Floats) -> Floats:
        return np.ones(len(tracks)) if self._tilt is None else self._tilt(tracks, chances)


def _among(tracks: Indices, playable: Mask | None) -> Indices:
    return tracks if playable is None else tracks.compress(playable.take(tracks))


def _as_chances(scores: Floats) -> Floats:
    """Where no score is above 0, the scores are taken for logarithms."""
    best = np.fmax.reduce(scores)
    if -np.inf < best <= 0:
        scores = np.exp(scores - best)
    return np.ascontiguousarray(scores, np.float64)
