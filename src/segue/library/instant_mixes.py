"""Mixes for a music server that asks by its own ids. They hold only tracks that it has."""

import time
from collections import defaultdict, deque
from typing import NamedTuple

import numpy as np

from segue.catalog.catalog import Catalog
from segue.connectors.collection import on_server
from segue.connectors.subsonic.sync import ARTISTS
from segue.core.errors import NotFoundError
from segue.library.library import Library
from segue.live.records import Plan
from segue.live.stations import LiveStations
from segue.radio.filters import tracks_with
from segue.radio.similar import following_values
from segue.radio.station import Airing, Station
from segue.radio.steering import Steering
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


class _Ids:
    """One server's ids, both ways."""

    def __init__(self, library: Library, server: str) -> None:
        self.server = server
        pairs = library.external_ids(server).select("external_id", "track_id")
        self.tracks: dict[str, str] = dict(pairs.iter_rows())
        self._ids = {track: id for id, track in self.tracks.items()}

    def items(self, catalog: Catalog, tracks: list[int]) -> list[Item]:
        """Each once. A model that is about to be refitted may know some that have gone."""
        rows = catalog.tracks[np.array(list(dict.fromkeys(tracks)), np.int64)]
        return [
            Item(self._ids[row["track_id"]], row["artist"], row["title"], row.get("album"))
            for row in rows.iter_rows(named=True)
            if row["track_id"] in self._ids
        ]


class Mixer:
    def __init__(self, library: Library, live: LiveStations) -> None:
        self._library, self._live = library, live
        self._known: tuple[object, list[_Ids]] = (None, [])
        self._seeds: defaultdict[str, deque[tuple[float, str]]] = defaultdict(
            lambda: deque(maxlen=SEEDS_REMEMBERED)
        )

    def after(self, who: str, id: str, n: int) -> list[Item]:
        """Tracks to play after one, without it."""
        ids, seed = self._find(id)
        station = self._station(who, ids, Steering(near=[seed]))
        # Some players ask again from each track that they reach. The rules count those tracks,
        # or the mix would go round in circles, but they do not steer it.
        now, seeds = time.monotonic(), self._seeds[who]
        recent = [t for when, t in seeds.copy() if now - when < station.rules.window and t != seed]
        station.replay([*(Airing(t, skipped=True) for t in dict.fromkeys(recent)), Airing(seed)])
        seeds.append((now, seed))
        station.rotation.rest_tracks_for(n)
        own = station.catalog.indices([seed])[0]
        picks = station.next(min(n, len(ids.tracks)))
        return ids.items(station.catalog, [pick.track for pick in picks if pick.track != own])

    def path(self, who: str, start: str, end: str, n: int) -> list[Item]:
        ids, first = self._find(start)
        station = self._station(who, ids, Steering(start=[first]))
        *way, last = (pick.track for pick in station.route(self._find(end)[1], n))
        ends = [int(station.catalog.indices([first])[0]), last]
        between = ids.items(station.catalog, [track for track in way if track not in ends])
        # A server may hold two files of one track, and wants back the ones that it named.
        opening, closing = (ids.items(station.catalog, [track])[0] for track in ends)
        return [opening._replace(id=start), *between, closing._replace(id=end)]

    def neighbours(self, who: str, artist: str, n: int) -> list[Neighbour]:
        """The artists that follow one, which is given by its Subsonic id or its name."""
        names: dict[str, str] = SyncState(self._library.database, "subsonic").get(ARTISTS, {})
        ids = self._servers()[SERVERS.index("subsonic")]
        if not ids.tracks:
            raise NotFoundError("no server's artists are known; run `segue sync subsonic`")
        station = self._station(who, ids, Steering())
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
            return ids.items(catalog, best.tolist())

        leads = catalog.attribute("artist")
        ranked = following_values(station.predictor, "artist", seed, leads.size)["artist"]
        codes = catalog.codes("artist", ranked)
        places = np.flatnonzero(np.isin(codes, leads.codes[playable]))[:n].tolist()
        own = songs(seed, n)
        return [
            Neighbour(
                ranked[place],
                artist_ids.get(codes[place], ""),
                songs(codes[place], SONGS_OF_AN_ARTIST),
                own[rank : rank + 1],
            )
            for rank, place in enumerate(places)
        ]

    def _station(self, who: str, ids: _Ids, steering: Steering) -> Station:
        return self._live.audition(who, Plan(on_server(ids.server, steering)))

    def _find(self, id: str) -> tuple[_Ids, str]:
        for ids in self._servers():
            # Jellyfin writes one id with dashes and without.
            if track := ids.tracks.get(id) or ids.tracks.get(id.replace("-", "")):
                return ids, track
        raise NotFoundError(f"no synced track has the id {id!r}; run `segue sync` for its server")

    def _servers(self) -> list[_Ids]:
        stamp = self._library.stamp()
        if stamp != self._known[0]:
            self._known = stamp, [_Ids(self._library, server) for server in SERVERS]
        return self._known[1]
