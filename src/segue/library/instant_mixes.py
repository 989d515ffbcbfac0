"""Finds the radio for a music server's call, which names a song or an artist but no server."""

from collections import defaultdict

from segue.connectors.subsonic.accounts import Accounts
from segue.core.errors import NotFoundError
from segue.library.server_radio import Lately, Memory, ServerRadio, artists_on, plain_id
from segue.live.stations import LiveStations
from segue.storage.snapshot import ServerIds
from segue.storage.store import Store

SERVERS = ("subsonic", "jellyfin")


class InstantMixes:
    def __init__(self, store: Store, live: LiveStations) -> None:
        self._store, self._live = store, live
        self._memories: defaultdict[str, Memory] = defaultdict(lambda: Memory(Lately(), Lately()))

    def on(self, who: str, server: str, ids: ServerIds | None = None) -> ServerRadio:
        """Their radio on one server, over these songs, or else those of their account."""
        if ids is None and server == "subsonic":
            ids = Accounts(self._store).ids(who)
        ids = ids or self._store.snapshot().ids_on(server)
        return ServerRadio(self._store, self._live, self._memories[who], who, server, ids)

    def with_song(self, who: str, id: str) -> ServerRadio:
        for server in SERVERS:
            tracks = self._store.snapshot().ids_on(server).tracks
            if id in tracks or plain_id(id) in tracks:
                return self.on(who, server)
        Accounts(self._store).mend()
        raise NotFoundError(f"no synced track has the id {id!r}; run `segue sync` for its server")

    def with_artist(self, who: str, id_or_name: str) -> ServerRadio:
        for server in SERVERS:
            if not {id_or_name, plain_id(id_or_name)}.isdisjoint(artists_on(self._store, server)):
                return self.on(who, server)
        return self.by_name(who)

    def by_name(self, who: str) -> ServerRadio:
        """For a call that has no id to tell its server by. Only Jellyfin's plugin makes those."""
        for server in reversed(SERVERS):
            if self._store.snapshot().ids_on(server).tracks:
                return self.on(who, server)
        raise NotFoundError(
            "no server is synced; run `segue sync subsonic` or `segue sync jellyfin`"
        )

    def has_offered(self, who: str, track_id: str) -> bool:
        """Whether a reply has lately held this track."""
        return track_id in self._memories[who].offered.ids()
