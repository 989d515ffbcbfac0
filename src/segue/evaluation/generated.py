"""What a model's own playlists are like, beside real ones with the same starts and lengths."""

import numpy as np

from segue.core.arrays import Indices
from segue.corpus.corpus import Corpus
from segue.corpus.splits import Split
from segue.evaluation.intervals import Figures, ratio, resampled_totals, with_intervals
from segue.models.base import Predictor
from segue.models.rivals.matrices import artist_codes, artist_matrix, play_matrix, unit_rows
from segue.radio.filters import Playable
from segue.radio.plan import Plan
from segue.radio.station import Station

LONGEST = 30


def real_playlists(split: Split, limit: int, seed: int) -> list[Indices]:
    """The openings of up to `limit` test playlists."""
    test = split.test
    long_enough = np.flatnonzero(np.diff(test.offsets) > 1)
    # Not every model could start from a track that training does not play.
    usable = long_enough[split.train.play_counts[test.plays[test.offsets[long_enough]]] > 0]
    chosen = np.random.default_rng(seed).permutation(usable)[:limit]
    return [test.playlist(playlist)[:LONGEST] for playlist in chosen]


def imitate(predictor: Predictor, train: Corpus, real: list[Indices], seed: int) -> list[Indices]:
    """For each real playlist, what a station plays from its first track, in `train`'s numbers."""
    track_ids = train.listed.tracks["track_id"]
    numbers = train.listed.indices(predictor.catalog.tracks["track_id"])
    made = []
    for playlist, own_seed in zip(
        real, np.random.default_rng(seed).integers(2**31, size=len(real)), strict=True
    ):
        plan = Plan.of(start=track_ids[int(playlist[0])], seed=int(own_seed))
        playable = Playable(predictor.catalog, plan.steering, everything=True)
        picks = Station(predictor, plan, playable=playable).next(len(playlist))
        made.append(numbers[[pick.track for pick in picks]])
    return made


class Yardstick:
    """Measures playlists against the training playlists, and so alike for every model."""

    def __init__(self, train: Corpus) -> None:
        self._size = len(train.listed)
        self._plays = train.play_counts
        self._has_artists = train.listed.has("artist")
        self._makers = artist_codes(train.listed)
        self._company = unit_rows((play_matrix(train) @ artist_matrix(train.listed)).T.sign())

    def measure(self, playlists: list[Indices], seed: int) -> Figures:
        """The first track of each playlist was given, so only the later ones count."""
        later = [playlist[1:] for playlist in playlists]
        totals = resampled_totals(
            {
                "tracks": np.array([len(tracks) for tracks in later]),
                "plays": np.array([self._plays[tracks].sum() for tracks in later]),
                "repeats": np.array([self._repeats(playlist) for playlist in playlists]),
                "drift": np.array([self._drift(playlist) for playlist in playlists]),
                "playlists": np.ones(len(playlists)),
            },
            seed,
        )
        # The mean play count of the track of a random training play.
        usual = np.average(self._plays, weights=self._plays)
        repeats = ratio(totals["repeats"], totals["tracks"])
        coverage = len(np.unique(np.concatenate(later))) / self._size if later else None
        return {"coverage": coverage} | with_intervals(
            {
                "popularity_bias": ratio(totals["plays"], totals["tracks"]) / usual,
                "artist_repeats": repeats if self._has_artists else repeats * np.nan,
                "drift": ratio(totals["drift"], totals["playlists"]),
            }
        )

    def _repeats(self, playlist: Indices) -> int:
        return len(playlist) - len(np.unique(self._makers[playlist]))

    def _drift(self, playlist: Indices) -> float:
        """How few training playlists the first artist shares with those of the second half."""
        makers = self._makers[playlist]
        cosines = self._company[makers[len(makers) // 2 :]] @ self._company[makers[0]].T
        return max(0.0, 1 - float(cosines.toarray().mean()))
