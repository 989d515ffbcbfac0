"""The Python face of the kernels that turn a history into features."""

import numpy as np

from segue.core.arrays import Array, Indices, Weights
from segue.models.blend.evidence import Evidence
from segue.models.blend.features import CONTEXT, FEATURES, OUTLINE, SHORTLIST, outline, survey
from segue.models.blend.tally import REMEMBERED, tally_for


class Scout:
    """Looks at one history at a time, so each thread needs its own."""

    def __init__(self, evidence: Evidence, mixture: Weights) -> None:
        self.evidence = evidence
        self.mixture = mixture
        self.tally = tally_for(evidence, CONTEXT)

    def survey(self, history: Array) -> tuple[Indices, Weights, Weights]:
        """The shortlist; its features, with a last row for all other tracks; and the context."""
        tracks = np.empty(min(SHORTLIST, len(self.evidence.hits)), np.uint32)
        features = np.empty((len(tracks) + 1, FEATURES), np.float32)
        history = np.array(history[-REMEMBERED:], np.uint32)
        survey(self.evidence, self.mixture, history, self.tally, tracks, features)
        return tracks.view(np.int32), np.log(features, out=features), np.log(self.tally.context)

    def outline(self, tracks: Array) -> Weights:
        """The first features of any tracks, for the history that was surveyed last."""
        features = np.empty((len(tracks), len(OUTLINE)), np.float32)
        outline(self.evidence, self.mixture, self.tally, tracks.astype(np.uint32), features)
        return np.log(features, out=features)
