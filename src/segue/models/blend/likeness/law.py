"""A track's log-odds of coming next, as a weighted sum of what is known of it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from segue.core.arrays import Array, Arrays, Floats, Indices, Mask, Weights, prefixed, section
from segue.models.blend.likeness.trait import Trait

RECENT = 15
_RECENCY = (np.arange(RECENT, 0, -1) ** -0.5).astype(np.float32)
SEQUENCE = "sequence"
"""The name of the term that is the log of the chance from playlists alone."""
REPEAT = "repeat"
"""That of the term that is 1 for the history's own tracks, which are the most like it of all."""
FAINT = np.float32(0.2)
"""A likeness well below this is as good as none."""
TELLING = ("style", "playlists", "related", "circle")
LEAST_CHANCE = 1e-12
LEAST_TRUST, FULL_TRUST = 0.01, 0.9


@dataclass(frozen=True)
class Likeness:
    """Each term has two weights: where playlists say nothing of the history, and where plenty."""

    traits: dict[str, Trait]
    standings: dict[str, Weights]
    """Terms that are the same after any history, such as how often a track is played."""
    trust: Weights
    """For each track, from 0 to 1, how much the playlists say of what lies around it."""
    weights: dict[str, tuple[float, float]]
    styles: Indices
    """Each track's main one of `style_names`, or -1."""
    style_names: list[str]

    def trust_after(self, history: Indices) -> float:
        recent = history[-RECENT:]
        if not len(recent):
            return float(self.trust.mean())
        recency = _RECENCY[-len(recent) :]
        trust = float(self.trust[recent] @ recency / recency.sum())
        # At either end some terms have no weight, and need not be worked out.
        return min(max((trust - LEAST_TRUST) / (FULL_TRUST - LEAST_TRUST), 0), 1)

    def weights_after(self, history: Indices) -> dict[str, float]:
        """Those that are not 0."""
        trust = self.trust_after(history)
        mixed = (
            (name, cold + trust * (warm - cold)) for name, (cold, warm) in self.weights.items()
        )
        return {name: weight for name, weight in mixed if weight}

    def terms(
        self, history: Indices, sequence: Callable[[Indices], Floats], weights: Mapping[str, float]
    ) -> Iterator[tuple[str, Weights]]:
        """Each term that `weights` names, times its weight, for every track."""
        for name, weight in weights.items():
            scale = np.float32(weight)
            if name == SEQUENCE:
                yield (
                    name,
                    scale * np.log(np.maximum(sequence(history), LEAST_CHANCE), dtype=np.float32),
                )
            elif name == REPEAT:
                repeats = np.zeros(len(self.trust), np.float32)
                repeats[history] = scale
                yield name, repeats
            elif name in self.standings:
                yield name, scale * self.standings[name]
            elif (
                name in self.traits
                and (alike := _likeness_to(history, self.traits[name])) is not None
            ):
                yield name, (scale * np.log(alike + FAINT)).take(self.traits[name].kinds)

    def logits(
        self, history: Indices, sequence: Callable[[Indices], Floats], weights: Mapping[str, float]
    ) -> Weights:
        total = np.zeros(len(self.trust), np.float32)
        for _, term in self.terms(history, sequence, weights):
            total += term
        return total

    def kindred(self, history: Indices, tracks: Indices) -> Mask:
        """Whether style, playlists or related artists tie each of these tracks to the history."""
        found = np.zeros(len(tracks), np.bool_)
        for trait in filter(None, map(self.traits.get, TELLING)):
            if (alike := _likeness_to(history, trait)) is not None:
                alike[-1] = 0
                found |= alike[trait.kinds[tracks]] >= FAINT
        return found

    def state(self) -> tuple[dict[str, Any], dict[str, Array]]:
        arrays: dict[str, Array] = {"trust": self.trust, "styles": self.styles}
        for number, trait in enumerate(self.traits.values()):
            arrays |= prefixed(f"trait{number}", trait.to_arrays())
        arrays |= prefixed("standing", self.standings)
        return {
            "traits": list(self.traits),
            "weights": self.weights,
            "styles": self.style_names,
        }, arrays

    @classmethod
    def restore(cls, settings: Mapping[str, Any], arrays: Arrays) -> Self:
        traits = {
            name: Trait.from_arrays(section(f"trait{number}", arrays))
            for number, name in enumerate(settings["traits"])
        }
        standings, weights = section("standing", arrays), settings["weights"]
        return cls(
            traits, standings, arrays["trust"], weights, arrays["styles"], settings["styles"]
        )


def _likeness_to(history: Indices, trait: Trait) -> Weights | None:
    recent = np.asarray(history[-RECENT:], np.int32)
    return trait.likeness(recent, _RECENCY[RECENT - len(recent) :])
