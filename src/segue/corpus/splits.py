"""Divide playlists into a part to learn from and a part to test on, with nothing in common."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.core.arrays import Array, Indices, Mask, Offsets, offsets_of
from segue.core.errors import InputError
from segue.corpus.corpus import Corpus

FEWEST_PLAYLISTS = 5


class TooLittleDataError(InputError):
    """The playlists leave nothing to learn from, or nothing to test."""


@dataclass(frozen=True, eq=False)
class Split:
    """Two corpora over one catalog: the tracks that `train` plays."""

    train: Corpus
    test: Corpus
    """Without the tracks that `train` lacks; the gaps are closed."""
    unknown_plays: int
    """How many plays that took out of `test`."""
    duplicates: int = 0
    """Playlists left out because they repeat another."""
    undated: int = 0
    """Playlists left out of a split by time."""

    @classmethod
    def of(cls, train: Corpus, test: Corpus, duplicates: int = 0, undated: int = 0) -> Self:
        """From two parts as they are. The functions below also take duplicates out."""
        train = train.played()
        plays = train.listed.lookup(test.listed.tracks["track_id"])[test.plays]
        known = plays >= 0
        offsets = offsets_of(known)[test.offsets]
        if not (np.diff(offsets) > 1).any():
            raise TooLittleDataError(
                "too little data to evaluate: no test playlist has two tracks that training plays"
            )
        # The training catalog, so that no genre is voted from the labels of test playlists.
        test = Corpus(train.catalog, offsets, plays[known], test.playlists.select("playlist"))
        return cls(train, test, int(np.count_nonzero(~known)), duplicates, undated)

    def positions(self, limit: int | None = None, seed: int = 0) -> Offsets:
        """Places in `test.plays` that follow another play; a random `limit` of them, in order."""
        follows = np.ones(len(self.test.plays) + 1, np.bool_)
        follows[self.test.offsets] = False
        places = np.flatnonzero(follows)
        if limit is None or limit >= len(places):
            return places
        return np.sort(np.random.default_rng(seed).choice(places, limit, replace=False))

    def plays_for(self, catalog: Catalog) -> Indices:
        """`test.plays` in the numbers of a model's own catalog, whose order may differ."""
        return catalog.indices(self.train.listed.tracks["track_id"])[self.test.plays]


def split_by_playlist(corpus: Corpus, test_share: float = 0.1, seed: int = 0) -> Split:
    """Test on a random share of the distinct playlists."""
    kept = np.flatnonzero(_first_copies(corpus.offsets, corpus.plays))
    train, test = deal(kept, test_share, seed)
    return Split.of(corpus.select(train), corpus.select(test), len(corpus) - len(kept))


def split_by_time(corpus: Corpus, test_share: float = 0.1) -> Split:
    """Test on the latest playlists. One date is never on both sides."""
    dates = corpus.playlists.get_column("date", default=pl.Series())
    if not (dates.dtype.is_temporal() or dates.dtype.is_numeric()):
        dates = _parse_dates(dates)
    if dates.is_null().all():
        raise InputError("a split by time needs a date for the playlists, and these have none")
    dated = corpus.select(dates.arg_sort(nulls_last=True).head(dates.count()).to_numpy())
    kept = np.flatnonzero(_first_copies(dated.offsets, dated.plays))
    days = dates.drop_nulls().sort().rank("dense").to_numpy()[kept]
    first_tested = max(days[-_test_size(len(kept), test_share)], days[0] + 1)
    if first_tested > days[-1]:
        raise TooLittleDataError("cannot split by time: all playlists have the same date")
    train, test = kept[days < first_tested], kept[days >= first_tested]
    duplicates, undated = len(dated) - len(kept), len(corpus) - len(dated)
    return Split.of(dated.select(train), dated.select(test), duplicates, undated)


def split_given(train: Corpus, test: Corpus) -> Split:
    """Keep a given division. A test playlist that is also in training is left out of the test."""
    numbers = train.listed.lookup(test.listed.tracks["track_id"])
    numbers = np.where(numbers < 0, len(train.listed) + np.arange(len(numbers)), numbers)
    first = _first_copies(
        np.concatenate([train.offsets[:-1], test.offsets + len(train.plays)]),
        np.concatenate([train.plays, numbers[test.plays]]),
    )
    in_train, in_test = (np.flatnonzero(part) for part in np.split(first, [len(train)]))
    if len(test) and not len(in_test):
        raise TooLittleDataError("nothing to test: every test playlist is also in training")
    return Split.of(train.select(in_train), test.select(in_test), int(np.count_nonzero(~first)))


def deal(playlists: Array, test_share: float, seed: int) -> tuple[Array, Array]:
    """These playlist numbers in two random parts, training and test, each in order."""
    size = _test_size(len(playlists), test_share)
    shuffled = np.random.default_rng(seed).permutation(playlists)
    return np.sort(shuffled[size:]), np.sort(shuffled[:size])


def _test_size(playlists: int, share: float) -> int:
    if not 0 < share < 1:
        raise InputError(f"the test share must lie between 0 and 1, not {share}")
    if playlists < FEWEST_PLAYLISTS:
        raise TooLittleDataError(
            f"too little data to split: that takes at least {FEWEST_PLAYLISTS} distinct "
            f"playlists, not {playlists}"
        )
    return min(max(1, round(playlists * share)), playlists - 1)


def _first_copies(offsets: Offsets, plays: Array) -> Mask:
    """Which playlists are the first with their tracks in their order."""
    spans = pl.DataFrame({"start": offsets[:-1], "length": np.diff(offsets)})
    whole = pl.lit(pl.Series(plays).implode())
    tracks = spans.select(whole.list.slice("start", "length")).to_series()
    return tracks.is_first_distinct().to_numpy()


def _parse_dates(dates: pl.Series) -> pl.Series:
    """The day of an ISO date. A guess between day and month could put the future in training."""
    written = dates.cast(pl.String).str.strip_chars().replace("", None)
    parsed = written.str.head(10).str.to_date("%Y-%m-%d", strict=False)
    if len(
        wrong := written.filter(parsed.is_null() | ~written.str.contains(r"^\d{4}")).drop_nulls()
    ):
        raise InputError(f"cannot read {wrong[0]!r} as a date; write it as 2024-01-31")
    return parsed
