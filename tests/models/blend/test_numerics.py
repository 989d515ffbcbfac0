import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.models.blend import descent
from segue.models.blend.network import BLOCK, forward
from segue.models.blend.primitives import entry, sort_by, strongest, take_logs


@entry
def ranked(weights, n, chosen, spare):
    count = strongest(weights, n, chosen)
    sort_by(weights, chosen[:count], spare)
    return count


@entry
def logs_of(values, logs):
    take_logs(values, logs)


@given(
    st.lists(st.sampled_from([0, 1, 1.001, 2]) | st.floats(1e-30, 1e30), max_size=90),
    st.integers(1, 40),
)
def test_the_strongest_are_found_and_sorted(weights, n):
    weights, chosen = np.array(weights, np.float32), np.zeros(n + 1, np.uint32)
    kept = chosen[: ranked(weights, n, chosen, np.zeros(2 * n, np.float32))]
    assert len(set(kept)) == len(kept) == min(n, np.count_nonzero(weights))
    assert (np.diff(weights[kept]) <= 0).all()
    assert np.delete(weights, kept).max(initial=0) <= 1.02 * weights[kept].min(initial=1e30)


def test_logarithms_are_close():
    values = np.geomspace(1e-30, 1e30, 5000, dtype=np.float32)
    logs = np.empty_like(values)
    logs_of(values, logs)
    assert logs == pytest.approx(np.log(values), abs=0.006)


@pytest.mark.parametrize("plenty", [0, np.inf], ids=["brisk", "gentle"])
def test_the_network_learns_a_planted_law_and_the_kernel_applies_it(plenty, monkeypatch):
    monkeypatch.setattr(descent, "PLENTY", plenty)
    rng = np.random.default_rng(0)

    def law(features, context):
        return features[..., 0] + abs(features[..., 1] - 3) * np.sign(context[..., :1] - 5)

    features = rng.normal(3, 1, (16_000, 8, 8)).astype(np.float32)
    context = rng.choice(np.float32([4, 6]), (16_000, 2))
    order = np.argsort(-law(features, context) - rng.gumbel(size=(16_000, 8)))
    features = np.take_along_axis(features, order[..., None], 1)
    lists = descent.Lists.of(features, context, np.zeros((16_000, 8), np.float32))
    network = descent.train(lists, (16, 8), rng)

    block, logits = rng.normal(3, 1, (8, BLOCK)).astype(np.float32), np.empty(BLOCK, np.float32)
    spare = np.empty((3, 16 * BLOCK), np.float32)
    for mood in np.float32([[4, 4], [6, 4]]):
        forward(network, block.reshape(1, -1), mood, spare, logits)
        assert np.std(logits - law(block.T, mood)) < 0.3
