"""The personal radio on yes_complete: its speed, and a simulation of feedback."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import segue
from benchmarks.harness import Figure, best_time, real_corpus, speedup
from benchmarks.listeners import NOW, SESSION, commonest_genre, history, skips
from benchmarks.plain_radio import PlainRadio
from segue.corpus.corpus import Corpus
from segue.models.base import Predictor
from segue.models.registry import fit_predictor
from segue.radio.personal.listener import Listener
from segue.radio.station import Station

TRACKS = 1000
TIMED_LISTENERS = 5
SIMULATED_LISTENERS = 60


def run() -> Iterator[Figure]:
    corpus = real_corpus("yes_complete")
    hmm, blend = (fit_predictor(corpus, name) for name in ("hmm", "blend"))
    yield from _against_plain(corpus, hmm)
    yield from _blend_times(corpus, blend)
    for model in blend, hmm:
        yield from _simulation(corpus, model)


def _play(listener: Listener) -> None:
    listener.station(seed=0).next(TRACKS)


def _against_plain(corpus: Corpus, hmm: Predictor) -> Iterator[Figure]:
    plain = PlainRadio(corpus)
    for playlists in 2, 20:
        ours = theirs = artists = 0
        for seed in range(TIMED_LISTENERS):
            listener = Listener(hmm, history(corpus, seed, playlists), NOW)
            profile = dict(zip(*(part.tolist() for part in listener.profile), strict=True))
            ours += best_time(partial(_play, listener), 5) / TIMED_LISTENERS
            theirs += best_time(partial(plain.play, profile, TRACKS, 0), 5) / TIMED_LISTENERS
            artists += len(profile) / TIMED_LISTENERS
        name = f"hmm, a profile of {artists:.0f} artists to 1,000 tracks, against dictionaries"
        yield speedup(name, ours, theirs, at_least=10)


def _blend_times(corpus: Corpus, blend: Predictor) -> Iterator[Figure]:
    listener = Listener(blend, history(corpus, 0, 20), NOW)
    seconds = best_time(partial(_play, listener))
    yield Figure("blend, profile to 1,000 tracks", seconds, "s", detail="the post reports 0.25 s")
    picks = np.array([pick.track for pick in listener.station(seed=0).next(TRACKS)], np.int32)
    rng = np.random.default_rng(0)
    alone = best_time(
        lambda: [blend.propose(picks[max(0, i - 40) : i], rng) for i in range(TRACKS)]
    )
    yield Figure("blend, a personal pick against the model's proposal alone", seconds / alone)
    impersonal = best_time(lambda: Station(blend, segue.Plan(seed=0)).next(TRACKS))
    yield Figure("blend, a personal pick against an impersonal one", seconds / impersonal)


def _simulation(corpus: Corpus, model: Predictor) -> Iterator[Figure]:
    people = [history(corpus, seed, 2) for seed in range(1000, 1000 + SIMULATED_LISTENERS)]
    genres = [commonest_genre(model, events, seed=10_000) for events in people]
    for noise, whose in (0, "only a disliked genre"), (0.05, "at odds with it 5% of the time"):
        before, after = (
            np.array(
                [
                    skips(model, events, genre, seed, feedback=feedback, noise=noise)
                    for seed, (events, genre) in enumerate(zip(people, genres, strict=True))
                ]
            )
            for feedback in (False, True)
        )
        yield Figure(
            f"{model.name}, simulated skips in {SESSION} tracks, with feedback to without: {whose}",
            after.mean() / before.mean(),
            at_most=None if noise else 0.5,
            detail=f"{after.mean():.1%} against {before.mean():.1%}; "
            f"in the last ten, {after[:, -10:].mean():.1%} against {before[:, -10:].mean():.1%}",
        )
