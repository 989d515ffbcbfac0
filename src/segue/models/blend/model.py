"""The blend as a predictor."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.core.arrays import Array, Arrays, Floats, Indices, Offsets, Weights, prefixed, section
from segue.core.threads import in_threads
from segue.corpus.corpus import Corpus
from segue.graph.counting.playlists import InMemory, Playlists
from segue.models.base import Candidates, Judgement, playlist_starts
from segue.models.blend.evidence import PLAYS, Evidence, gather
from segue.models.blend.folds import CASES
from segue.models.blend.likeness.cover import is_covered
from segue.models.blend.likeness.law import SEQUENCE, Likeness
from segue.models.blend.likeness.proposing import proposal
from segue.models.blend.network import Network
from segue.models.blend.reasons import Reasons
from segue.models.blend.scorer import Scorer
from segue.models.blend.signals import ARTIST
from segue.models.blend.training import SAMPLED_PLAYS, UNTAUGHT, Learned, learn
from segue.models.scalable import ScalablePredictor
from segue.search.index import PlaylistIndex

UNPLAYED = 0.5
"""The plays that a track in no playlist is credited with."""
HEAD = 50
"""No track from outside the shortlist ranks this high, so `top` need not look at them."""
JUDGED_TOGETHER = 250
VANTAGES = 5
UNHEARD_OF = 1e-4
"""The share of the nearest playlists' votes that is credited to a track which none of them has."""


class Blend(ScalablePredictor):
    name = "blend"
    normalised = True
    unaided: ClassVar = {"styles": False}

    def __init__(
        self,
        catalog: Catalog,
        evidence: Evidence,
        learned: Learned,
        starts: Offsets,
        likeness: Likeness | None = None,
    ) -> None:
        self.catalog = catalog
        self.evidence = evidence
        self.learned = learned
        self.starts = starts
        """The offsets of the playlists as they were given, before any was cut in pieces."""
        self.likeness = likeness
        """None where it would add nothing to the playlists."""
        self._reasons = Reasons(catalog, evidence, starts, likeness)
        self._threads = threading.local()

    @classmethod
    def fit_playlists(
        cls, playlists: Playlists, *, styles: bool = True, related: pl.DataFrame | None = None
    ) -> Self:
        """`styles` uses the built-in map. `related` has `artist`, `related` and `weight`."""
        return cls._built(playlists, None, styles, related)

    def recounted(self, corpus: Corpus, **settings: Any) -> Self:
        return self._built(InMemory(corpus), self, **settings)

    @classmethod
    def _built(
        cls,
        playlists: Playlists,
        teacher: Self | None,
        styles: bool = True,
        related: pl.DataFrame | None = None,
    ) -> Self:
        """With the weights of the `teacher`, or else with those that the playlists teach."""
        from threadpoolctl import threadpool_limits

        def sequence_from(corpus: Corpus) -> Callable[[Indices], Floats]:
            evidence = gather(InMemory(corpus), UNPLAYED)
            return cls(catalog, evidence, learned, corpus.offsets).from_playlists

        catalog, likeness = playlists.catalog, None
        covered = is_covered(catalog, playlists.play_counts)
        # The matrices are small, and how BLAS splits a sum among threads changes its last bits.
        with threadpool_limits(1, "blas"):
            learned = teacher.learned if teacher else learn(playlists)
            # Whether likeness is needed depends on the cover, so with that it is decided again.
            if teacher is None or covered != teacher._is_covered:
                from segue.models.blend.likeness.fitting import fit_likeness

                likeness = fit_likeness(playlists, sequence_from, styles, related)
            elif teacher.likeness:
                from segue.models.blend.likeness.fitting import recounted_likeness

                likeness = recounted_likeness(playlists, teacher.likeness, styles, related)
            evidence = gather(playlists, UNPLAYED)
        return cls(catalog, evidence, learned, playlists.offsets, likeness)

    @classmethod
    def working_bytes(cls, tracks: int, playlists: int, plays: int) -> int:
        """For the tracks' facts and factors, the playlists' factors, the sample and the cases."""
        sample, cases = min(plays, SAMPLED_PLAYS), min(plays, CASES)
        return 250 * tracks + 1400 * playlists + 35 * sample + 2500 * cases

    def scores(self, history: Indices) -> Floats:
        if (law := self._likeness_after(history)) is None:
            return self.from_playlists(history)
        return _chances(law.logits(history, self.from_playlists, law.weights_after(history)))

    def from_playlists(self, history: Indices) -> Floats:
        """Each track's chance by the playlists alone."""
        scorer, learned = self._survey(history)
        tracks, chances, rest = scorer.rank(learned.ranker)
        if rest:
            logits = scorer.logits(learned.mixture, learned.tail)
            logits[tracks] = -np.inf
            logits -= logits.max()
            shares = np.exp(np.maximum(logits, -60, out=logits), out=logits).astype(np.float64)
            shares[tracks] = 0
            scores = _spread(shares, rest, self._ceiling(chances, rest))
        else:
            scores = np.empty(len(tracks))
        scores[tracks] = chances
        return scores

    def top(self, history: Indices, n: int) -> tuple[Indices, Floats]:
        if n <= HEAD and not self._likeness_after(history):
            tracks, chances, rest = self._shortlist(history)
            if self._ceiling(chances, rest) < 1:
                return tracks[:n], chances[:n]
        return super().top(history, n)

    def later_scores(self, histories: Sequence[Indices]) -> Iterator[Floats]:
        """The mean chance from several places, times the say of the nearest playlists."""
        for history in histories:
            ends = np.linspace(-(-len(history) // 4), len(history), VANTAGES).astype(int)
            chances = np.mean([self.scores(history[:end]) for end in np.unique(ends)], 0)
            yield chances * (self._survey(history)[0].neighbours_shares() + UNHEARD_OF)

    def propose(self, history: Indices, rng: np.random.Generator) -> Candidates:
        if law := self._likeness_after(history):
            return proposal(self.scores(history), self.catalog, law, history, rng)
        tracks, chances, _ = self._shortlist(history)
        return Candidates(tracks, chances)

    def resemblance(self, tracks: Indices) -> Floats | None:
        if (law := self._likeness_after(tracks)) is None:
            return None
        weights = {name: w for name, w in law.weights_after(tracks).items() if name in law.traits}
        return _chances(law.logits(tracks, self.from_playlists, weights))

    def explain(self, history: Indices, track: int) -> str:
        return self._reasons.explain(history, track)

    def judge(self, offsets: Offsets, plays: Indices, positions: Offsets) -> Judgement:
        parts = np.array_split(positions, len(positions) // JUDGED_TOGETHER + 1)
        judged = in_threads(lambda part: self._judge(offsets, plays, part), parts)
        return Judgement(*map(np.concatenate, zip(*judged, strict=True)))

    @property
    def offsets(self) -> Offsets:
        return self.evidence.offsets

    @property
    def plays(self) -> Indices:
        return self.evidence.plays

    @cached_property
    def corpus_index(self) -> PlaylistIndex:
        """The playlists of `offsets` and `plays`, by artist."""
        return PlaylistIndex(*self.evidence.indexes[ARTIST], len(self.evidence.weights))

    def state(self) -> tuple[dict[str, Any], dict[str, Array]]:
        mixture, ranker, tail = self.learned
        arrays: dict[str, Array] = {"mixture": mixture, "starts": self.starts}
        arrays |= prefixed("ranker", ranker._asdict()) | prefixed("tail", tail._asdict())
        settings, alike = self.likeness.state() if self.likeness else ({}, {})
        arrays |= prefixed("evidence", self.evidence.to_arrays()) | prefixed("likeness", alike)
        return settings, arrays

    @classmethod
    def restore(cls, catalog: Catalog, settings: Mapping[str, Any], arrays: Arrays) -> Self:
        ranker, tail = (Network(**section(name, arrays)) for name in ("ranker", "tail"))
        evidence = Evidence.from_arrays(section("evidence", arrays))
        likeness = Likeness.restore(settings, section("likeness", arrays)) if settings else None
        learned = Learned(arrays["mixture"], ranker, tail)
        return cls(catalog, evidence, learned, arrays["starts"], likeness)

    @property
    def _is_covered(self) -> bool:
        return is_covered(self.catalog, self.evidence.facts[:, PLAYS])

    def _likeness_after(self, history: Indices) -> Likeness | None:
        """None where the playlists answer alone."""
        law = self.likeness
        return None if law is None or law.weights_after(history) == {SEQUENCE: 1} else law

    def _survey(self, history: Indices) -> tuple[Scorer, Learned]:
        """This thread's scorer, set to the history, and the weights that suit that history."""
        if not hasattr(self._threads, "scorer"):
            self._threads.scorer = Scorer(self.evidence)
        scorer = self._threads.scorer
        if scorer.survey(history, self.learned.mixture):
            return scorer, self.learned
        scorer.survey(history, UNTAUGHT.mixture)
        return scorer, UNTAUGHT

    def _shortlist(self, history: Indices) -> tuple[Indices, Floats, float]:
        scorer, learned = self._survey(history)
        return scorer.rank(learned.ranker)

    def _judge(self, offsets: Offsets, plays: Indices, positions: Offsets) -> Judgement:
        """The whole catalog is scored only where the track that came is not in the head."""
        judged = Judgement(np.zeros(len(positions)), *np.zeros((2, len(positions)), np.int32))
        starts = playlist_starts(offsets, positions)
        for i, (start, position) in enumerate(zip(starts, positions, strict=True)):
            history, target = plays[start:position], plays[position]
            if self._likeness_after(history):
                continue
            tracks, chances, rest = self._shortlist(history)
            chance = chances[tracks == target].sum()
            if chance > self._ceiling(chances, rest):
                ahead = tracks[chances >= chance]
                judged.log_probability[i], judged.rank[i] = np.log(chance), len(ahead)
                if target not in history:
                    judged.fresh_rank[i] = (ahead[:, None] != history).all(1).sum()
        left = judged.rank == 0
        plain = super().judge(offsets, plays, positions[left])
        judged.log_probability[left], judged.rank[left], judged.fresh_rank[left] = plain
        return judged

    def _ceiling(self, chances: Floats, rest: float) -> float:
        """The most that a track outside the shortlist may have; 1 if they are too few to cap."""
        if not rest:
            return 0
        ceiling = 0.999 * chances.item(HEAD - 1)
        return ceiling if ceiling * (len(self.evidence.codes) - len(chances)) > 2 * rest else 1


def _chances(logits: Weights) -> Floats:
    odds: Floats = np.exp(np.maximum(logits - logits.max(), -60), dtype=np.float64)
    return odds / float(odds.sum())


def _spread(shares: Floats, mass: float, ceiling: float) -> Floats:
    """Scale to sum to `mass`, with whatever would pass `ceiling` going to the others."""
    shares *= mass / shares.sum()
    while shares.max() > ceiling:
        full = shares >= ceiling
        shares[full] = 0
        shares *= (mass - ceiling * np.count_nonzero(full)) / shares.sum()
        shares[full] = ceiling
    return shares
