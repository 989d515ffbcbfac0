"""The layers at which the blend sees a track, and the signals that vote at each."""

import numpy as np

TRACK, ARTIST, ALBUM, GENRE = range(4)
LAYERS = 4

(
    PLAYED,  # how often it is in the history
    LATELY,  # the same, mostly for the last few plays
    NEXT,  # what directly follows the last play, in the graph
    NEAR,  # what is played close to the recent plays, in the graph
    NEIGHBOURS,  # what the playlists that resemble the history hold
    CLOSEST,  # the same, mostly for the best few of them
    ALIGNED,  # what those hold at the place that corresponds to now
    FOLLOWS,  # what directly follows the last track, mostly in similar playlists
    SOON,  # what follows it there a little later
    PHRASE,  # what follows it where the plays before it match as well
    ECHO,  # what followed it earlier in the history itself
    CYCLE,  # what the history held when the recent tracks last came round
    TASTE,  # the popular tracks that the latent factors favour
) = range(13)
SIGNALS = 13

PRIOR = np.zeros((LAYERS, SIGNALS), np.float32)
"""The mixture's weights before any data. A signal with none does not vote at that layer."""
PRIOR[TRACK, [PLAYED, ECHO, CYCLE]] = 0.01
PRIOR[TRACK, [NEXT, NEAR, NEIGHBOURS]] = 0.1
PRIOR[TRACK, [CLOSEST, ALIGNED, FOLLOWS, SOON, PHRASE, TASTE]] = 0.03
PRIOR[ARTIST, [PLAYED, LATELY, NEXT, NEAR, NEIGHBOURS]] = 0.05
PRIOR[ALBUM, [PLAYED, LATELY]] = 0.025
PRIOR[GENRE, [PLAYED, LATELY, NEXT]] = 0.05
POPULARITY_PRIOR = 0.02

VOTERS = np.argwhere(PRIOR)
"""The (layer, signal) pairs that vote."""
