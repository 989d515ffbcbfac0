"""Mixes for a music server that asks by its own ids. They hold only tracks that it has."""

import time
from collections import defaultdict, deque
from typing import Any, NamedTuple

import numpy as np

from segue.catalog.catalog import Catalog
from segue.catalog.describing import names_of
from segue.connectors.collection import on_server
from segue.connectors.subsonic.sync import ARTISTS
from segue.core.errors import NotFoundError
from segue.live.stations import LiveStations
from segue.radio.filters import tracks_with
from segue.radio.plan import Plan
from segue.radio.similar import following
from segue.radio.station import Airing, Station
from segue.storage.store import Store
from segue.storage.sync_state import SyncState

SERVERS = ("subsonic", "jellyfin")
SEEDS_REMEMBERED = 50
SONGS_OF_AN_ARTIST = 3


class Item(NamedTuple):
    id: str
    artist: str | None
    title: str | None
    album: str | None


class Neighbour(NamedTuple):
    name: str
    id: str
    songs: list[Item]
    songs_of_seed: list[Item]


class InstantMixes:
    def __init__(self, store: Store, live: LiveStations) -> None:
        self._store, self._live = store, live
        self._seeds: defaultdict[str, deque[tuple[float, str]]] = defaultdict(
            lambda: deque(maxlen=SEEDS_REMEMBERED)
        )

    def after(self, who: str, id: str, n: int) -> list[Item]:
        """Tracks to play after one, without it."""
        server, seed = self._find(id)
        station = self._station(who, server, near=[seed])
        # Some players ask again from each track that they reach. The rules count those tracks,
        # or the mix would go round in circles, but they do not steer it.
        now, seeds = time.monotonic(), self._seeds[who]
        recent = [t for when, t in seeds.copy() if now - when < station.rules.window and t != seed]
        station.replay([*(Airing(t, skipped=True) for t in dict.fromkeys(recent)), Airing(seed)])
        seeds.append((now, seed))
        station.avoid_repeats(n)
        own = station.catalog.indices([seed])[0]
        picks = station.next(min(n, len(self._store.last_seen.ids_on(server).tracks)))
        return self._items(
            server, station.catalog, [pick.track for pick in picks if pick.track != own]
        )

    def path(self, who: str, start: str, end: str, n: int) -> list[Item]:
        server, first = self._find(start)
        station = self._station(who, server, start=[first])
        *way, last = (pick.track for pick in station.route(self._find(end)[1], n))
        ends = [int(station.catalog.indices([first])[0]), last]
        between = self._items(
            server, station.catalog, [track for track in way if track not in ends]
        )
        # A server may hold two files of one track, and wants back the ones that it named.
        opening, closing = (self._items(server, station.catalog, [track])[0] for track in ends)
        return [opening._replace(id=start), *between, closing._replace(id=end)]

    def neighbours(self, who: str, artist: str, n: int) -> list[Neighbour]:
        """The artists that follow one, which is given by its Subsonic id or its name."""
        server = "subsonic"
        names: dict[str, str] = SyncState(self._store.database, server).get(ARTISTS, {})
        if not self._store.snapshot().ids_on(server).tracks:
            raise NotFoundError("no server's artists are known; run `segue sync subsonic`")
        station = self._station(who, server)
        catalog, playable = station.catalog, station.playable()
        assert playable is not None
        seed, *codes = catalog.codes(
            "artist", [names.get(artist, artist), *names.values()]
        ).tolist()
        if seed < 0:
            raise NotFoundError(f"no artist has the id {artist!r}; run `segue sync subsonic`")
        artist_ids = dict(zip(codes, names, strict=True))

        def songs(code: int, most: int) -> list[Item]:
            tracks = np.flatnonzero(tracks_with(catalog, "artist", [code]) & playable)
            best = tracks[np.argsort(-catalog.popularity[tracks], kind="stable")[:most]]
            return self._items(server, catalog, best.tolist())

        ranked = following(station.predictor, "artist", seed, n, playable)["artist"]
        own = songs(seed, n)
        return [
            Neighbour(
                name, artist_ids.get(code, ""), songs(code, SONGS_OF_AN_ARTIST), own[i : i + 1]
            )
            for i, (name, code) in enumerate(
                zip(ranked, catalog.codes("artist", ranked), strict=True)
            )
        ]

    def _station(self, who: str, server: str, **settings: Any) -> Station:
        return self._live.audition(who, on_server(server, Plan.of(**settings)))

    def _find(self, id: str) -> tuple[str, str]:
        """The server that has this id, and its track."""
        for server in SERVERS:
            tracks = self._store.snapshot().ids_on(server).tracks
            # Jellyfin writes one id with dashes and without.
            if track := tracks.get(id) or tracks.get(id.replace("-", "")):
                return server, track
        raise NotFoundError(f"no synced track has the id {id!r}; run `segue sync` for its server")

    def _items(self, server: str, catalog: Catalog, tracks: list[int]) -> list[Item]:
        """Each once. A model that is about to be refitted may know some that have gone."""
        ids = self._store.last_seen.ids_on(server).ids
        named = (names_of(catalog, track) for track in dict.fromkeys(tracks))
        return [
            Item(ids[n.track_id], n.artist, n.title, n.album) for n in named if n.track_id in ids
        ]
