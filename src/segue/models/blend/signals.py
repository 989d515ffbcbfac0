"""The layers at which the blend sees a track, and the signals that vote at each."""

import numpy as np

TRACK, ARTIST, ALBUM, GENRE = range(4)
LAYERS = 4

(
    PLAYED,  # how often it is in the history
    LATELY,  # the same, mostly for the last few plays
    NEXT,  # what directly follows the last play
    NEAR,  # what is played close to the recent plays
    SOON,  # what follows the last track a little later
    PHRASE,  # what follows it where the plays before it match as well
    NEIGHBOURS,  # what the playlists that resemble the history hold
    CLOSEST,  # the same, mostly for the best few of them
    ALIGNED,  # what those hold at the place that corresponds to now
    ECHO,  # what followed the last track earlier in the history itself
    CYCLE,  # what the history held when the recent tracks last came round
    TASTE,  # the popular tracks that the latent factors favour
) = range(12)
SIGNALS = 12

_PRIOR = np.zeros((LAYERS, SIGNALS), np.float32)
_PRIOR[TRACK, [PLAYED, ECHO, CYCLE]] = 0.01
_PRIOR[TRACK, [NEXT, NEAR, NEIGHBOURS]] = 0.1
_PRIOR[TRACK, [SOON, PHRASE, CLOSEST, ALIGNED, TASTE]] = 0.03
_PRIOR[ARTIST, [PLAYED, LATELY, NEXT, NEAR]] = 0.06
_PRIOR[ALBUM, LATELY] = 0.05
_PRIOR[GENRE, [PLAYED, LATELY, NEXT]] = 0.06

VOTERS = np.ascontiguousarray(np.argwhere(_PRIOR))
"""The (layer, signal) pairs that vote."""
PRIOR = np.append(_PRIOR[_PRIOR > 0], 0.2)
"""The mixture's weights before any data: the voters', and then popularity's."""
POPULARITY, REPLAY = len(VOTERS), len(VOTERS) + 1
"""Places in a fitted mixture. It ends with the factor for a track that is in the history."""
