import re
from itertools import pairwise

import numpy as np
import pytest

from segue.models.blend.model import Blend


@pytest.fixture(scope="module")
def explain(corpus_of):
    model = Blend.fit(
        corpus_of(
            [[0, 1, 0, 1, 2], [0, 1], [3, 0], [7, 8]],
            10,
            [1.0, 1.0, 1.0, 0.1],
            artist=["A", "B", "C", "D", "A", "B", "C", "E", "E", None],
            album=[None] * 7 + ["Live", "Live", None],
            genre=[None] * 7 + ["Jazz"] * 3,
        )
    )
    return lambda history, track: model.explain(np.array(history, np.int32), track)


@pytest.mark.parametrize(
    ("history", "track", "reason"),
    [
        ([0], 1, "follows A - T0 in 2 playlists"),
        ([0], 2, "shares 1 playlist with A - T0"),
        ([0, 9], 1, "shares 2 playlists with A - T0"),
        ([7], 8, "on the same album as E - T7"),
        ([0], 4, "by the same artist as A - T0"),
        ([4], 5, "its artist follows A in 2 playlists"),
        ([4], 6, "its artist shares 1 playlist with A"),
        ([7], 9, "Jazz, like E - T7"),
        ([], 0, "is in 3 playlists"),
        ([0], 9, "a change of direction"),
    ],
)
def test_the_strongest_tie_is_named(explain, history, track, reason):
    assert explain(history, track) == reason


def test_counts_are_exact_when_playlists_are_long(corpus_of):
    rng = np.random.default_rng(0)
    playlists = [rng.integers(150, size=n).tolist() for n in (30, 1100, 5, 600, 90, 2000, 40)]
    model = Blend.fit(corpus_of(playlists, 150))
    steps = [set(pairwise(playlist)) for playlist in playlists]
    for first, second in [*pairwise(playlists[1]), *pairwise(range(150))]:
        if first != second:
            reason = model.explain(np.array([first], np.int32), second)
            follows = sum((first, second) in pairs for pairs in steps)
            shared = sum(first in playlist and second in playlist for playlist in playlists)
            assert reason.startswith("follows" if follows else "shares")
            assert int(re.search(r"(\d+) playlist", reason)[1]) == (follows or shared)
