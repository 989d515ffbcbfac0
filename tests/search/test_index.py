import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.core.arrays import offsets_of
from segue.search.index import QUERY_VALUES, PlaylistIndex


def index_of(playlists, size):
    values = np.array([value for playlist in playlists for value in playlist], np.int32)
    return PlaylistIndex.build(offsets_of(np.array([len(p) for p in playlists])), values, size)


def plain_scores(playlists, query):
    bags = [[value for value in playlist if value >= 0] for playlist in playlists]
    idf = {v: 1 + math.log(len(bags) / (sum(v in bag for bag in bags) + 1)) for v in query}
    return [
        sum(w * math.sqrt(bag.count(v) / len(bag)) * idf[v] ** 2 for v, w in query.items() if bag)
        for bag in bags
    ]


@given(
    st.lists(st.lists(st.integers(-1, 7), max_size=9), min_size=1, max_size=60),
    st.dictionaries(st.integers(-1, 9), st.floats(0.01, 5)),
    st.integers(0, 8),
)
def test_best_follows_the_formula(playlists, query, n):
    index = PlaylistIndex.from_arrays(index_of(playlists, 8).to_arrays())
    found, scores = index.best(list(query), list(query.values()), n)
    expected = plain_scores(playlists, query)
    assert scores == pytest.approx(sorted(filter(None, expected), reverse=True)[:n])
    assert scores == pytest.approx([expected[playlist] for playlist in found])


def test_ties_go_to_the_earlier_playlist():
    found, _ = index_of([[1]] + [[0, 1]] * 50, 2).best([0], [1], 3)
    assert found.tolist() == [1, 2, 3]


def test_only_the_heaviest_values_count():
    size = QUERY_VALUES + 1
    index = index_of([[value] for value in range(size)], size)
    found, _ = index.best(np.arange(size), np.arange(size) + 1, size)
    assert found.tolist() == list(range(size - 1, 0, -1))
