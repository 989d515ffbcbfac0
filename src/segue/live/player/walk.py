"""Where the player could go from a track, at the levels of genre, artist and track."""

from typing import NamedTuple

from segue.live.player.course import owns_music
from segue.radio.filters import Playable
from segue.radio.personal.listener import Listener
from segue.radio.similar import following
from segue.radio.steering import Steering

Steps = list[tuple[str, float]]
"""Names, or ids for tracks, with their scores."""


class Walk(NamedTuple):
    genres: Steps
    artists: Steps
    tracks: Steps


def walk_from(listener: Listener, track_id: str, n: int, owned: bool) -> Walk:
    catalog = listener.catalog
    track = int(catalog.indices([track_id])[0])
    playable = Playable(catalog, Steering(owned=owned and owns_music(catalog)), listener.bans)()

    def steps(layer: str, code: int, column: str) -> Steps:
        return (
            following(listener.predictor, layer, code, n, playable).select(column, "score").rows()
        )

    def values(layer: str) -> Steps:
        if not catalog.has(layer):
            return []
        attribute = catalog.attribute(layer)
        code = int(attribute.codes[track])
        return [] if code == attribute.unknown else steps(layer, code, layer)

    return Walk(values("genre"), values("artist"), steps("track", track, "track_id"))
