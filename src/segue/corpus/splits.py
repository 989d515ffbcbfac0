"""Divide plays into a part to learn from and a part to test on."""

from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.core.arrays import Array, Indices, Mask, Offsets, offsets_of, row_numbers
from segue.core.errors import InputError
from segue.corpus.corpus import Corpus
from segue.corpus.timeline import Timeline

FEWEST_PLAYLISTS = 5


class TooLittleDataError(InputError):
    """The playlists leave nothing to learn from, or nothing to test."""


class Keep(NamedTuple):
    """What a split leaves out unless it is asked to keep it."""

    duplicates: bool = False
    """Playlists that repeat another."""
    unplayed: bool = False
    """Tracks that training does not play, and so their plays in the test."""


NOTHING = Keep()


@dataclass(frozen=True, eq=False)
class Split:
    """Two corpora over one catalog."""

    train: Corpus
    test: Corpus
    """Without the tracks that the catalog lacks; the gaps are closed."""
    held_out: Mask = field(repr=False)
    """Which of `test.plays` are tested. The others are in training, and are only history here."""
    places: Offsets = field(repr=False)
    """The position of each of `test.plays` in its playlist as that was given, from 1."""
    unknown_plays: int
    """Test plays left out because the catalog lacks their track."""
    duplicates: int = 0
    """Playlists left out because they repeat another."""
    undated: int = 0
    """Playlists left out of a split by time."""
    late_plays: int = 0
    """Plays cut from training playlists that ran on into the time of the test."""
    cut: str = ""
    """The moment at which one cut in time divided all plays."""

    @classmethod
    def of(
        cls, train: Corpus, test: Corpus, keep: Keep = NOTHING, held_out: Mask | None = None
    ) -> Self:
        """From two parts as they are. The functions below also take duplicates out."""
        train = train if keep.unplayed else train.played()
        plays = train.listed.lookup(test.listed.tracks["track_id"])[test.plays]
        known = plays >= 0
        held_out = np.ones(len(plays), np.bool_) if held_out is None else held_out
        unknown, places = int(np.count_nonzero(held_out & ~known)), places_of(test)[known]
        # The training catalog, so that no genre is voted from the labels of test playlists.
        offsets, names = offsets_of(known)[test.offsets], test.playlists.select("playlist")
        test = Corpus(train.catalog, offsets, plays[known], names)
        split = cls(train, test, held_out[known], places, unknown)
        if not len(split.positions()):
            raise TooLittleDataError(
                "too little data to evaluate: no test playlist has two tracks that training plays"
            )
        return split

    def positions(self, limit: int | None = None, seed: int = 0) -> Offsets:
        """Held-out places in `test.plays` that follow a play; a random `limit`, in order."""
        places = np.flatnonzero(self.held_out & (places_of(self.test) > 1))
        if limit is None or limit >= len(places):
            return places
        return np.sort(np.random.default_rng(seed).choice(places, limit, replace=False))

    def plays_for(self, catalog: Catalog) -> Indices:
        """`test.plays` in the numbers of a model's own catalog, and -1 where it lacks the track."""
        return catalog.lookup(self.train.listed.tracks["track_id"])[self.test.plays]

    def rows(self) -> pl.DataFrame:
        """A row per play: its `part` (train, history or test), playlist, position and track.

        The track has its names too, since an id that Segue made means nothing to another program.
        """
        tracks = self.train.listed.tracks.select("track_id", "artist", "title")
        tested = pl.Series(["history", "test"]).gather(self.held_out.astype(np.int8))
        parts = (
            (self.train, pl.lit("train"), places_of(self.train)),
            (self.test, tested, self.places),
        )
        return pl.concat(
            pl.select(
                part=part,
                playlist=corpus.playlists["playlist"].gather(row_numbers(corpus.offsets)),
                position=pl.Series(places),
            ).hstack(tracks[corpus.plays])
            for corpus, part, places in parts
        )


def split_by_playlist(
    corpus: Corpus, test_share: float = 0.1, seed: int = 0, keep: Keep = NOTHING
) -> Split:
    """Test on a random share of the playlists."""
    kept = _distinct(corpus, keep)
    train, test = deal(np.arange(len(kept)), test_share, seed)
    split = Split.of(kept.select(train), kept.select(test), keep)
    return replace(split, duplicates=len(corpus) - len(kept))


def split_by_time(corpus: Corpus, test_share: float = 0.1, keep: Keep = NOTHING) -> Split:
    """Test on the playlists that start on the latest days. Training ends where the test begins."""
    kept, left_out = _in_order_of_time(corpus, keep)
    timeline = Timeline.of(kept)
    days = timeline.first_days()
    later = days[days > days[0]]
    first_tested = days[-_test_size(len(kept), test_share)]
    if not len(later):
        raise TooLittleDataError("cannot split by time: all playlists have the same date")
    tested = days >= max(first_tested, later[0])
    in_test = np.repeat(tested, np.diff(kept.offsets))
    early = timeline.moments < timeline.moments[in_test].min()
    split = Split.of(kept.only(early), kept.select(np.flatnonzero(tested)), keep)
    return replace(split, late_plays=int(np.count_nonzero(~early & ~in_test)), **left_out)


def split_at_moment(
    corpus: Corpus, test_share: float = 0.1, cut: str | date | None = None, keep: Keep = NOTHING
) -> Split:
    """Test on every play from `cut` on, or else on the latest share of the plays."""
    kept, left_out = _in_order_of_time(corpus, keep)
    timeline = Timeline.of(kept)
    moments = np.sort(timeline.moments)
    if cut is None:
        later = moments[moments > moments[0]]
        if not len(later):
            raise TooLittleDataError("cannot split by time: all plays have the same date")
        moment = max(moments[-_test_size(len(moments), test_share)], later[0])
    elif not moments[0] < (moment := timeline.moment_of(cut)) <= moments[-1]:
        raise TooLittleDataError(f"cannot cut at {cut}: all plays are on one side of it")
    split = _holding_out(kept, timeline.moments >= moment, keep)
    return replace(split, cut=timeline.written(moment), **left_out)


def split_last_out(corpus: Corpus, keep: Keep = NOTHING) -> Split:
    """Test on the last play of each playlist that has two or more."""
    kept = _distinct(corpus, keep)
    last = np.zeros(len(kept.plays), np.bool_)
    last[kept.offsets[1:][np.diff(kept.offsets) > 1] - 1] = True
    return replace(_holding_out(kept, last, keep), duplicates=len(corpus) - len(kept))


def split_given(train: Corpus, test: Corpus, keep: Keep = NOTHING) -> Split:
    """Keep a given division. A test playlist that is also in training is left out of the test."""
    numbers = train.listed.lookup(test.listed.tracks["track_id"])
    new = numbers < 0
    numbers[new] = len(train.listed) + np.arange(np.count_nonzero(new))
    if keep.unplayed:
        tracks = [train.listed.tracks, test.listed.tracks.filter(new)]
        train = replace(train, listed=Catalog(pl.concat(tracks, how="diagonal_relaxed")))
    first = keep.duplicates | _first_copies(
        np.concatenate([train.offsets[:-1], test.offsets + len(train.plays)]),
        np.concatenate([train.plays, numbers[test.plays]]),
    )
    in_train, in_test = (np.flatnonzero(part) for part in np.split(first, [len(train)]))
    if len(test) and not len(in_test):
        raise TooLittleDataError("nothing to test: every test playlist is also in training")
    split = Split.of(train.select(in_train), test.select(in_test), keep)
    return replace(split, duplicates=int(np.count_nonzero(~first)))


def deal(playlists: Array, test_share: float, seed: int) -> tuple[Array, Array]:
    """These playlist numbers in two random parts, training and test, each in order."""
    size = _test_size(len(playlists), test_share)
    shuffled = np.random.default_rng(seed).permutation(playlists)
    return np.sort(shuffled[size:]), np.sort(shuffled[:size])


def _holding_out(corpus: Corpus, held_out: Mask, keep: Keep) -> Split:
    """A playlist may be on both sides. Its training plays are then the history of its test."""
    tested = np.diff(offsets_of(held_out)[corpus.offsets]) > 0
    test = corpus.select(np.flatnonzero(tested))
    in_test = np.repeat(tested, np.diff(corpus.offsets))
    return Split.of(corpus.only(~held_out), test, keep, held_out[in_test])


def _in_order_of_time(corpus: Corpus, keep: Keep) -> tuple[Corpus, dict[str, Any]]:
    """The dated playlists by their starts, and how many were left out. Of copies, the earliest."""
    starts = Timeline.of(corpus).starts
    dated = corpus.select(np.argsort(starts, kind="stable")[: np.isfinite(starts).sum()])
    kept = _distinct(dated, keep)
    return kept, {"duplicates": len(dated) - len(kept), "undated": len(corpus) - len(dated)}


def _distinct(corpus: Corpus, keep: Keep) -> Corpus:
    if keep.duplicates:
        return corpus
    return corpus.select(np.flatnonzero(_first_copies(corpus.offsets, corpus.plays)))


def places_of(corpus: Corpus) -> Offsets:
    """The position of each play in its playlist, from 1."""
    starts = np.repeat(corpus.offsets[:-1], np.diff(corpus.offsets))
    return np.arange(1, len(starts) + 1) - starts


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
