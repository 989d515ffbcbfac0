"""The Python face of the kernels that turn a history into probabilities."""

import numpy as np

from segue.core.arrays import Array, Floats, Indices, Weights
from segue.core.jit import specialised
from segue.models.blend.evidence import Evidence
from segue.models.blend.features import CONTEXT, FEATURES, OUTLINE, SHORTLIST, outline, survey
from segue.models.blend.network import BLOCK, Network, forward
from segue.models.blend.primitives import entry
from segue.models.blend.signals import NEIGHBOURS, TRACK
from segue.models.blend.tally import MATCHED, REMEMBERED, aligned, tally_for


class Scorer:
    """Looks at one history at a time, so each thread needs its own.

    `survey` comes first; the other methods and the attributes speak of the history it was given.
    """

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.tally = tally_for(evidence)
        self.tracks = np.empty(min(SHORTLIST, len(evidence.hits)), np.uint32)
        """The shortlist, in no order."""
        self.features = aligned(1, FEATURES * BLOCK)
        self.context = np.empty(CONTEXT, np.float32)
        self._logits = np.empty(BLOCK, np.float32)
        self._outputs = self.tally, self.tracks, self.features, self.context
        # Calling the compiled code directly saves numba a look at the types of fifty arrays.
        arguments = evidence, np.empty(0, np.float32), np.empty(0, np.int32), *self._outputs
        self._survey = specialised(survey, *arguments)

    def survey(self, history: Array, mixture: Weights) -> bool:
        """Returns whether any playlist has one of the history's tracks or artists."""
        latest = np.array(history[-REMEMBERED:], np.int32)
        self._survey(self.evidence, mixture, latest, *self._outputs)
        return bool(self.tally.filled.item(MATCHED) > 1)

    def rank(self, ranker: Network) -> tuple[Indices, Floats, float]:
        """The shortlist, best first; its probabilities; and that of all other tracks together."""
        forward(ranker, self.features, self.context, self.tally.spare, self._logits)
        tracks, chances = np.empty(len(self.tracks), np.int32), np.empty(len(self.tracks))
        others = len(self.tracks) < len(self.evidence.codes)
        return tracks, chances, _settle(self.tracks, self._logits, others, tracks, chances)

    def neighbours_shares(self) -> Floats:
        """Each track's share of the votes of the playlists that are most like the history."""
        seated = slice(1, self.tally.filled[TRACK])
        shares = np.zeros(len(self.evidence.codes))
        shares[self.tally.occupants[TRACK, seated]] = self.tally.votes[TRACK, NEIGHBOURS, seated]
        return shares / (float(shares.sum()) or 1)

    def outline(self, tracks: Array, mixture: Weights) -> Weights:
        """The first features of any tracks, in blocks."""
        features = np.empty((-(-len(tracks) // BLOCK), OUTLINE * BLOCK), np.float32)
        outline(self.evidence, mixture, self.tally, tracks.astype(np.uint32), features)
        return features

    def logits(self, mixture: Weights, tail: Network) -> Weights:
        """Of every track in the catalog."""
        size, stride = len(self.evidence.codes), 64 * BLOCK
        logits = np.empty(size + BLOCK, np.float32)
        for start in range(0, size, stride):
            features = self.outline(
                np.arange(start, min(start + stride, size), dtype=np.uint32), mixture
            )
            forward(tail, features, self.context, self.tally.spare, logits[start:])
        return logits[:size]


@entry
def _settle(
    listed: Array, logits: Weights, others: bool, tracks: Indices, chances: Floats
) -> float:
    """Softmax and sort, with ties going to the lower track. Returns the probability of the rest."""
    count = len(listed)
    peak = logits[0]
    for i in range(count + others):
        peak = max(peak, logits[i])
    total = 0.0
    for i in range(count + others):
        logits[i] = np.exp(max(logits[i] - peak, np.float32(-60)))
        total += logits[i]
    for i in range(count):
        own, track, rank = logits[i], listed[i], np.int32(0)
        for j in range(count):
            rank = np.int32(rank + ((logits[j] > own) | (logits[j] == own) & (listed[j] < track)))
        tracks[rank], chances[rank] = track, own / total
    return logits[count] / total if others else 0.0
