"""What each group of the blend's signals earns: the blend is fitted again without it."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from benchmarks.harness import Figure, real_corpus
from segue.corpus.splits import Split, split_by_playlist
from segue.evaluation.next_track import gains
from segue.models.blend import features as f
from segue.models.blend import folds, training
from segue.models.blend import signals as s
from segue.models.blend.model import Blend
from segue.models.blend.network import BLOCK
from segue.models.blend.scorer import Scorer

CASES = 40_000
"""Fewer than the blend learns from, as there are many fits to make."""
RANKED, SCORED = 20_000, 1500
"""Test positions for MRR, and for perplexity."""


class Group(NamedTuple):
    layer: int = s.TRACK
    signals: tuple[int, ...] = ()
    features: tuple[int, ...] = ()


GROUPS = {
    "sequels of the last track": Group(signals=(s.NEXT, s.SOON, s.PHRASE)),
    "the track graph": Group(signals=(s.NEAR,)),
    "the nearest playlists' tracks": Group(signals=(s.NEIGHBOURS, s.CLOSEST)),
    "alignment with them": Group(signals=(s.ALIGNED,)),
    "rotation": Group(signals=(s.PLAYED, s.ECHO, s.CYCLE), features=(f.TRACK_AGE, f.PERIOD)),
    "latent factors": Group(s.TRACK, (s.TASTE,), (f.TRACK_TASTE, f.ARTIST_TASTE, f.RECENT_TASTE)),
    "the history's artists": Group(s.ARTIST, (s.PLAYED, s.LATELY), (f.ARTIST_AGE,)),
    "the artist graphs": Group(s.ARTIST, (s.NEXT, s.NEAR)),
    "albums": Group(s.ALBUM, (s.LATELY,)),
    "genres": Group(s.GENRE, (s.PLAYED, s.LATELY, s.NEXT)),
}
ATTRIBUTES = {s.ALBUM: "album", s.GENRE: "genre"}


def run() -> Iterator[Figure]:
    for name in ("buried_treasure", "yes_complete", "wfmu"):
        split = split_by_playlist(real_corpus(name), 0.2, seed=100)
        yield from _ablate(name, split)


def _ablate(name: str, split: Split) -> Iterator[Figure]:
    def figure(without: str, measures: tuple[float, float]) -> Figure:
        mrr, perplexity = 100 * (np.divide(measures, whole) - 1)
        return Figure(
            f"{name}: MRR without {without}", mrr, "%", detail=f"perplexity {perplexity:+.1f} %"
        )

    with _without(Group()):
        model = Blend.fit(split.train)
        whole = _measure(model, split)
    yield Figure(f"{name}: MRR at 20", whole[0], "", detail=f"perplexity {whole[1]:,.0f}")
    model.learned = training.UNTAUGHT._replace(mixture=model.learned.mixture)
    yield figure("the networks", _measure(model, split))
    for label, group in GROUPS.items():
        if group.layer not in ATTRIBUTES or model.catalog.has(ATTRIBUTES[group.layer]):
            with _without(group):
                yield figure(label, _measure(Blend.fit(split.train), split))


def _without(group: Group) -> ExitStack:
    """The group's signals get no weight in the mixture, and the networks see nothing of them."""
    layers, signals = s.VOTERS.T
    voters = np.flatnonzero((layers == group.layer) & np.isin(signals, group.signals))
    rows = np.array([*group.features, *(f.FIRST_VOTER + voters)], np.int64)
    prior, survey, outline = s.PRIOR.copy(), Scorer.survey, Scorer.outline
    prior[voters] = 0

    def blind_survey(scorer, history, mixture):
        matched = survey(scorer, history, mixture)
        scorer.features.reshape(-1, BLOCK)[rows] = scorer.context[voters] = 0
        return matched

    def blind_outline(scorer, tracks, mixture):
        features = outline(scorer, tracks, mixture)
        features.reshape(-1, f.OUTLINE, BLOCK)[:, rows[rows < f.OUTLINE]] = 0
        return features

    patches = ExitStack()
    patches.enter_context(patch.multiple(Scorer, survey=blind_survey, outline=blind_outline))
    patches.enter_context(patch.object(training, "PRIOR", prior))
    patches.enter_context(patch.object(folds, "CASES", CASES))
    return patches


def _measure(model: Blend, split: Split) -> tuple[float, float]:
    offsets, plays = split.test.offsets, split.plays_for(model.catalog)
    ends = split.positions(RANKED)
    ranks = [
        (model.top(plays[start:end], 20)[0] == plays[end]) @ np.arange(1, 21)
        for start, end in zip(offsets[offsets.searchsorted(ends, "right") - 1], ends, strict=True)
    ]
    judged = model.judge(offsets, plays, split.positions(SCORED))
    return gains(np.array(ranks), 20)["mrr"].mean(), np.exp(-judged.log_probability.mean())
