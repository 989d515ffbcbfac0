"""Keeps a station near where it started, by choosing the history that the model is shown."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from segue.core.arrays import Array, Floats, Indices, Mask
from segue.models.base import Predictor, best_of
from segue.radio.filters import tracks_by
from segue.radio.steering import Steering

REMEMBERED = 40
TRACKS_PER_ARTIST = 4
RETURN_EVERY = 5
WEAVE_EVERY = 3
HOME_SHARE = 0.9
"""Of the chances after a start, among other artists than its own."""
HOMES_ASKED = 12


class Anchors:
    """The tracks that a steering names, and a few of the best known of each artist it names."""

    def __init__(self, predictor: Predictor, steering: Steering, playable: Mask | None) -> None:
        catalog = predictor.catalog
        self._predictor = predictor
        self.start: list[int] = catalog.indices(steering.start).tolist()
        self.of_artists: list[Indices] = []
        """The tracks of each named artist, best known first."""
        if steering.artists:
            renown = predictor.scores(np.empty(0, np.int32))
            for name in steering.artists:
                own = tracks_by(catalog, name)
                if playable is not None and (own & playable).any():
                    own &= playable
                tracks = np.flatnonzero(own).astype(np.int32)
                self.of_artists.append(tracks[best_of(renown[tracks], len(tracks))])
        groups = [[track] for track in self.start + catalog.indices(steering.near).tolist()]
        groups += [tracks[:TRACKS_PER_ARTIST].tolist() for tracks in self.of_artists]
        self._several = len(groups) > 1
        # From a single start, a first-order model walks on as its authors defined it.
        self._returns = self._several or (bool(groups) and not predictor.first_order)
        # Every track or artist that was named takes the same share of the turns.
        self._turns = [g[turn % len(g)] for turn in range(TRACKS_PER_ARTIST) for g in groups]
        self.tracks = frozenset(self._turns)

    def history(self, heard: Sequence[int], played: int) -> Indices:
        """The last tracks `heard`, with anchors woven in, for pick number `played`.

        Every few picks one comes last, in turn, which leads back out of a side road.
        """
        recent = list(heard[-REMEMBERED:])
        if not self._turns:
            return np.array(recent, np.int32)
        turn, since_return = divmod(played, RETURN_EVERY)
        anchor = self._turns[turn % len(self._turns)]
        if self._several:
            # Shown all that was heard, a model would follow whichever start had taken the lead.
            recent = self._without_strays(recent[max(0, len(recent) - since_return) :])
            return np.array([anchor, *recent], np.int32)
        if self._returns:
            recent = self._without_strays(recent)
        for place in range(len(recent) - WEAVE_EVERY + 1, 0, -WEAVE_EVERY):
            recent.insert(place, self._turns[(turn + place // WEAVE_EVERY) % len(self._turns)])
        if not recent or (self._returns and not since_return):
            recent.append(anchor)
        return np.array(recent, np.int32)

    def picks_until_return(self, played: int) -> int | None:
        return RETURN_EVERY - played % RETURN_EVERY if self._returns else None

    def confined(
        self, tilt: Callable[[Indices], Array], tracks: Indices, chances: Floats
    ) -> Floats:
        """The `tilt`, changed so that it reorders what was asked for but never leads out of it."""
        tilts = np.array(tilt(tracks), np.float64)
        if self._turns and len(tracks) and tilts.min() < tilts.max():
            at_home = self._home[self._artist_of.take(tracks)]
            weights = chances * at_home
            total = weights.sum()
            usual = tilts @ weights / total if total else tilts.min()
            np.minimum(tilts, usual, out=tilts, where=~at_home)
        return tilts

    def _without_strays(self, tracks: list[int]) -> list[int]:
        """A pick from further out may play, but nothing follows from it."""
        home, artist_of = self._home.data, self._artist_of.data
        return [track for track in tracks if home[artist_of[track]]]

    @cached_property
    def _artist_of(self) -> Indices:
        return self._predictor.catalog.attribute("artist").codes

    @cached_property
    def _home(self) -> Mask:
        """The artists that the model finds likely right after an anchor."""
        home = np.zeros(self._predictor.catalog.attribute("artist").size, np.bool_)
        home[self._artist_of[self._turns]] = True
        rng = np.random.default_rng(0)
        for anchor in list(dict.fromkeys(self._turns))[:HOMES_ASKED]:
            tracks, chances, drawn, _ = self._predictor.propose(np.array([anchor], np.int32), rng)
            artists, places = np.unique(self._artist_of[tracks], return_inverse=True)
            shares = np.bincount(places, None if drawn else chances, len(artists))
            shares = shares * (artists != self._artist_of[anchor])
            order = np.argsort(-shares, kind="stable")
            before = np.cumsum(shares[order]) - shares[order]
            home[artists[order[before < HOME_SHARE * shares.sum()]]] = True
        return home
