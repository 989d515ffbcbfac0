"""Generated playlists: how near they stay to their start, and whether the rules hold."""

import numpy as np

import segue
from benchmarks.harness import CORPORA, Figure, best_time, real_corpus
from segue.corpus.splits import split_by_playlist
from segue.evaluation.generated import Yardstick, imitate
from tests.rule_checker import breaches, plays_of

SEED = 1
STARTS = 300


def closeness():
    split = split_by_playlist(real_corpus("yes_complete"), 0.1, SEED)
    long_enough = np.flatnonzero(np.diff(split.test.offsets) >= 50)[:STARTS]
    real = [split.test.playlist(playlist)[:50] for playlist in long_enough]
    made = imitate(segue.fit(split.train).predictor, split.train, real, SEED)
    # The yardstick compares a playlist's first track with its second half: here, tracks 41 to 50.
    yardstick = Yardstick(split.train)
    ours, theirs = (
        yardstick.measure([np.r_[p[0], p[31:]] for p in playlists], SEED)
        for playlists in (made, real)
    )
    near, really = 1 - ours["drift"], 1 - theirs["drift"]
    yield Figure(
        "tracks 41 to 50: closeness to the start, against real playlists",
        near / really,
        at_least=1,
        detail=f"artist cosine {near:.3f} against {really:.3f}, {len(real)} held-out starts",
    )
    yield Figure(
        "tracks 32 to 50: plays of a track, against real playlists",
        ours["popularity_bias"] / theirs["popularity_bias"],
    )


def rotation():
    for name in CORPORA:
        model = segue.fit(real_corpus(name))
        found = breaches(plays_of(model.generate(100_000, seed=SEED)))
        seconds = best_time(lambda model=model: model.generate(30, seed=SEED))
        detail = f"a playlist of 30 takes {seconds * 1000:.1f} ms"
        yield Figure(f"{name}: in 100,000 tracks of blend", len(found), "breaches", None, 0, detail)


def run():
    yield from closeness()
    yield from rotation()
