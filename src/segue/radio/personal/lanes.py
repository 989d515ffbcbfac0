"""Where a personal station's tracks come from: the familiar, the new and the long-forgotten."""

from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from segue.core.arrays import Array, Floats, Indices, Mask, row_numbers
from segue.models.base import best_of
from segue.radio.filters import Playable
from segue.radio.personal.artist_index import ArtistIndex
from segue.radio.personal.discovery import discover
from segue.radio.personal.memory import Memory
from segue.radio.personal.profile import History, Profile
from segue.radio.personal.sparse import Sparse
from segue.radio.steering import USUAL_ADVENTURE, Steering

FAMILIAR, NEW, FORGOTTEN, ELSEWHERE = range(4)

NEW_SHARES = {0.0: 0.15, USUAL_ADVENTURE: 0.47, 1.0: 0.85}
"""By adventure."""
FORGOTTEN_SHARES = (0.15, 0.4)
"""Of the rest: their weight in the profile, within these bounds."""
SHARE_PER_ARTIST = 0.06
"""A lane of few artists is narrowed, as rotation would keep most of it off the air anyway."""

VOTE_POWER = 3
LEVELLED = 6
LOWEST_LEVEL = 0.4
"""So that none takes over, the best few new artists weigh the same if they are this close."""
ARTISTS_PER_LANE = 2000
POOL = 4096


class Lane(NamedTuple):
    artists: Indices
    weights: Floats
    tracks: Indices
    chances: Floats


@dataclass(frozen=True)
class Lanes:
    shares: Floats
    """Of the picks, for each lane; 0 for `ELSEWHERE`."""
    pools: Indices
    """A row for each lane, in which tracks appear as often as their chances ask."""
    artists: Sparse
    """Each artist's lane."""
    lifts: Array
    """By place in `artists`: its chance within its lane, over its share of all plays."""
    last_days: Sparse
    """When each forgotten artist was last heard."""

    @property
    def empty(self) -> bool:
        return len(self.artists.keys) == 1


class Layouts:
    """One listener's lanes. Stations steered alike share them until the profile changes."""

    def __init__(self, index: ArtistIndex, memory: Memory) -> None:
        self.index, self._memory = index, memory
        self._shared: tuple[Profile | None, WeakValueDictionary[object, Lanes]]
        self._shared = None, WeakValueDictionary()

    def lanes(
        self, key: object, steering: Steering, members: Indices | None, playable: Playable
    ) -> Lanes:
        """`key` is equal where `steering` and `members` are."""
        history, profile = self._memory.recall(exact=False)
        laid_out_for, shared = self._shared
        if laid_out_for is not profile:
            _, shared = self._shared = profile, WeakValueDictionary()
        if (lanes := shared.get(key)) is None:
            lanes = shared[key] = _lay_out(
                self.index, history, profile.among(members), steering, playable()
            )
        return lanes


def _lay_out(
    index: ArtistIndex,
    history: History,
    profile: Profile,
    steering: Steering,
    playable: Mask | None,
) -> Lanes:
    """The lanes for a profile. They are empty if it is, or if none of their tracks is playable."""
    faded, own_tracks = history.faded, history.track_weights
    forgotten = np.isin(profile.artists, faded.artists)
    available = np.full(index.size, playable is None)
    if playable is not None:
        available[index.artist_of[playable]] = True
    found = discover(index, profile, history.met, available)
    lost = profile.artists[forgotten]

    def lane(artists: Indices, weights: Floats, power: float = 1, levelled: int = 1) -> Lane:
        kept = best_of(
            weights * available[artists], min(ARTISTS_PER_LANE, int(available[artists].sum()))
        )
        weights = weights[kept] / weights[kept].max(initial=0)
        weights = np.minimum(weights, max(weights[:levelled].min(initial=1), LOWEST_LEVEL))
        weights **= power * np.sqrt(steering.sharpness)
        return _lane(index, own_tracks, playable, artists[kept], weights / weights.sum())

    lanes = [
        lane(profile.artists[~forgotten], profile.weights[~forgotten]),
        lane(found.artists, found.votes, VOTE_POWER, LEVELLED),
        lane(lost, faded.plays[faded.artists.searchsorted(lost)]),
    ]
    sizes = np.array([len(lane.artists) for lane in lanes])
    # Seeded by the history, so that rare tracks take turns in the pools and results repeat.
    rng = np.random.default_rng(len(history.signals.track))
    artists = np.concatenate([lane.artists for lane in lanes])
    order = artists.argsort()
    plays = index.artist_plays
    lifts = np.concatenate([lane.weights for lane in lanes]) * plays.sum() / (plays[artists] + 1)
    return Lanes(
        _shares(lanes, steering.adventure, found.supply, profile.weights[forgotten].sum()),
        np.stack([_pool(lane, rng) for lane in lanes]),
        Sparse.of(artists[order], np.repeat(np.arange(3, dtype=np.int8), sizes)[order], ELSEWHERE),
        np.append(lifts[order], 0).astype(np.float32),
        Sparse.of(faded.artists, faded.last_days),
    )


def _lane(
    index: ArtistIndex,
    own_tracks: Sparse,
    playable: Mask | None,
    artists: Indices,
    weights: Floats,
) -> Lane:
    offsets, tracks = index.tracks_of(artists)
    whose = row_numbers(offsets)
    if playable is not None:
        tracks, whose = tracks[playable[tracks]], whose[playable[tracks]]

    def total(amounts: Array) -> Array:
        return np.bincount(whose, amounts)[whose]

    # An artist's tracks go by their plays in playlists and by the listener's own, up to half each.
    plays, own = index.catalog.popularity[tracks] + 0.5, own_tracks.at(tracks)
    loved = np.maximum(own, 0)
    chances = (plays / total(plays) + loved / (total(loved) + 2)) * 4.0 ** np.clip(2 * own, -8, 0)
    return Lane(artists, weights, tracks, chances / total(chances) * weights[whose])


def _shares(lanes: list[Lane], adventure: float, supply: float, faded_weight: float) -> Floats:
    room = SHARE_PER_ARTIST * np.array([_breadth(lane.weights) for lane in lanes])
    new = supply * np.interp(adventure, list(NEW_SHARES), list(NEW_SHARES.values()))
    forgotten = min((1 - new) * np.clip(faded_weight, *FORGOTTEN_SHARES), room[FORGOTTEN] / 3)
    shares = np.minimum([1 - new - forgotten, new, forgotten], room)
    return np.append(shares / (shares.sum() or 1), 0)


def _breadth(weights: Floats) -> float:
    """The number of equal weights that would have the same entropy."""
    return float(np.prod(weights**-weights)) if len(weights) else 0


def _pool(lane: Lane, rng: np.random.Generator) -> Indices:
    """An evenly spaced sample. It is of one size for any history, and a draw is one look-up."""
    if not len(lane.tracks):
        return np.zeros(POOL, np.int32)
    totals = lane.chances.cumsum()
    marks = (np.arange(POOL) + rng.random()) / POOL * totals[-1]
    return np.asarray(lane.tracks[totals.searchsorted(marks)])
