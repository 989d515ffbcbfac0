"""AdamW, which can step along the principal axes of a matrix's gradients (SOAP, Vyas et al. 2024).

The features are strongly correlated, so along those axes it needs a third as many steps.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from segue.core.arrays import Weights

MOMENTUM, MEMORY, AXES_MEMORY = 0.9, 0.99, 0.98
"""What a step keeps of the running means: of gradients, their squares, and their covariances."""
DECAY = 0.03
STEPS_PER_TURN = 20


class Adam:
    """Moves `weights`, its own copy of the arrays that it was given."""

    def __init__(self, start: Sequence[Weights]) -> None:
        # All are kept in one flat array, so that a step takes few calls.
        self._flat, self._shapes = _flattened(start), [part.shape for part in start]
        self._spans = list(pairwise([0, *accumulate(part.size for part in start)]))
        self._mean, self._square = np.zeros((2, len(self._flat)), np.float32)
        self._steps = 0
        self.weights = self._parts(self._flat)

    def step(self, gradient: Sequence[Weights], rate: float) -> None:
        slopes = _flattened(gradient)
        self._steps += 1
        self._mean += (1 - MOMENTUM) * (slopes - self._mean)
        self._flat *= 1 - rate * DECAY
        self._flat -= rate / (1 - MOMENTUM**self._steps) * self._direction(self._mean, slopes)

    def _direction(self, mean: Weights, slopes: Weights) -> Weights:
        self._square += (1 - MEMORY) * (slopes * slopes - self._square)
        direction: Weights = mean / (np.sqrt(self._square / (1 - MEMORY**self._steps)) + 1e-6)
        return direction

    def _parts(self, flat: Weights) -> list[Weights]:
        places = zip(self._spans, self._shapes, strict=True)
        return [flat[start:stop].reshape(shape) for (start, stop), shape in places]


class Soap(Adam):
    def __init__(self, start: Sequence[Weights]) -> None:
        super().__init__(start)
        sides = [size for shape in self._shapes if len(shape) == 2 for size in shape]
        self._covariances = [np.zeros((size, size), np.float32) for size in sides]
        self._axes = [np.eye(size, dtype=np.float32) for size in sides]
        """Of each matrix's rows, and then its columns."""

    def _direction(self, mean: Weights, slopes: Weights) -> Weights:
        sides = [side for matrix in self._matrices(slopes) for side in (matrix, matrix.T)]
        for covariance, side in zip(self._covariances, sides, strict=True):
            covariance += (1 - AXES_MEMORY) * (side @ side.T - covariance)
        # From the second step on: the first finds the last layer at zero, and so no gradient.
        if self._steps % STEPS_PER_TURN == 2:
            self._axes = [np.linalg.eigh(covariance)[1] for covariance in self._covariances]
        turned = super()._direction(*(self._turned(flat, self._axes) for flat in (mean, slopes)))
        return self._turned(turned, [axes.T for axes in self._axes])

    def _turned(self, flat: Weights, axes: list[Weights]) -> Weights:
        turned = flat.copy()
        for matrix, left, right in zip(self._matrices(turned), axes[::2], axes[1::2], strict=True):
            matrix[:] = left.T @ matrix @ right
        return turned

    def _matrices(self, flat: Weights) -> list[Weights]:
        return [part for part in self._parts(flat) if part.ndim == 2]


def _flattened(parts: Sequence[Weights]) -> Weights:
    return np.concatenate(parts, axis=None)
