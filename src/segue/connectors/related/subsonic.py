"""Related artists from the synced Subsonic server."""

import polars as pl

from segue.catalog.values import keys_of
from segue.connectors.related.answers import Neighbours
from segue.connectors.subsonic.client import NOT_FOUND, Subsonic, listed
from segue.core.errors import ServiceError
from segue.core.http import RefusedError
from segue.core.wording import counted

MOST = 100
_NO_SUCH_CALL = (0, 404)
"""The protocol has no code for that, so servers give the generic one, or only an HTTP status."""


class Server:
    def __init__(self, server: Subsonic, names: dict[str, str]) -> None:
        """`names` has the server's artists by their ids."""
        self._server, self.asked = server, server.address
        keys = keys_of("artist", pl.Series(list(names.values()), dtype=pl.String))
        self._ids = {key: id for key, id in zip(keys, names, strict=True) if key}

    def askable(self, artists: pl.DataFrame) -> pl.DataFrame:
        return artists.filter(pl.col("key").is_in(list(self._ids)))

    def notice(self, artists: int) -> str:
        return (
            f"This sends the ids of {counted(artists, 'artist')} to your Subsonic server at "
            f"{self._server.address}, which may look their names up with outside services."
        )

    def identify(self, keys: list[str]) -> dict[str, str]:
        return {key: self._ids[key] for key in keys}

    def neighbours(self, id: str) -> Neighbours:
        try:
            reply = self._server.call("getArtistInfo2", id=id, count=MOST, includeNotPresent=True)
        except RefusedError as refusal:
            if refusal.code == NOT_FOUND:
                return []
            if refusal.code in _NO_SUCH_CALL:
                hint = "if it knows no related artists, use --from listenbrainz"
                raise ServiceError(f"{refusal}; {hint}") from None
            raise
        similar = listed(reply.get("artistInfo2"), "similarArtist")
        names = [str(artist["name"]) for artist in similar if artist.get("name")]
        # It gives no scores, but lists the closest first.
        return [(name, place**-0.5) for place, name in enumerate(names, 1)]
