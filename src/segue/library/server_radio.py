"""One listener's radio on a music server that asks by its own ids, a reply at a time.

Players shuffle, cut or merely show a reply, so none counts as aired. The rules count what was
really heard, and what was lately offered is held back while there is enough else to play.
"""

import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.catalog.describing import names_of
from segue.catalog.matching import find_track, search_tracks
from segue.connectors.collection import ARTISTS, LIBRARY, keep_to, on_server
from segue.core.arrays import Mask
from segue.core.errors import NotFoundError
from segue.live.stations import LiveStations
from segue.radio.filters import tracks_with
from segue.radio.personal.signals import WEIGHTS
from segue.radio.plan import Plan
from segue.radio.similar import following
from segue.radio.station import Airing, Station
from segue.storage.snapshot import ServerIds
from segue.storage.store import Store
from segue.storage.sync_state import SyncState

REMEMBERED_SECONDS = 6 * 3600
MOST_REMEMBERED = 500
MOST_HEARD = 100
MOST_ANCHORS = 12
EVENTS_FOR_TOP_SONGS = 10_000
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


class Lately:
    """The track ids that were noted in the last few hours. Any thread may use it."""

    def __init__(self) -> None:
        self._times: dict[str, float] = {}
        self._lock = threading.Lock()

    def note(self, track_ids: Iterable[str]) -> None:
        with self._lock:
            for track_id in track_ids:
                self._times.pop(track_id, None)
                self._times[track_id] = time.monotonic()
            self._times = dict(list(self._times.items())[-MOST_REMEMBERED:])

    def ids(self) -> list[str]:
        """Oldest first."""
        with self._lock:
            since = time.monotonic() - REMEMBERED_SECONDS
            return [track_id for track_id, when in self._times.items() if when > since]


class Memory(NamedTuple):
    """What one listener's radios have been started from, and what they have offered."""

    seeds: Lately
    offered: Lately


class ServerRadio:
    """`ids` are those of the songs that the listener is shown. Replies hold no others."""

    def __init__(
        self,
        store: Store,
        live: LiveStations,
        memory: Memory,
        who: str,
        server: str,
        ids: ServerIds,
    ) -> None:
        self._store, self._live, self._memory = store, live, memory
        self._who, self._server, self.ids = who, server, ids

    def after(self, id: str, n: int) -> list[Item]:
        """Tracks to play after one, without it, and from its library if the server has several."""
        seed = self._track_id(id)
        station = self._station(near=[seed])
        catalog, track = station.catalog, station.catalog.indices([seed])[0]
        others = np.arange(len(catalog)) != track
        if self._server == "jellyfin" and catalog.has(LIBRARY):
            libraries = catalog.attribute(LIBRARY).codes
            others &= libraries == libraries[track]
        station.playable.keep_to(others)
        # A player that asks from a track that it was offered has queued that reply. One that asks
        # from any other begins afresh, and should get the best picks again.
        offered, seeds = self._memory.offered.ids(), self._memory.seeds.ids()
        self._memory.seeds.note([seed])
        tracks = self._picks(station, n, offered if seed in offered else [], seeds, Airing(seed))
        return self._offer(catalog, tracks)

    def around(self, ids: Sequence[str], n: int) -> list[Item]:
        """A radio near an album or a playlist, given by its songs. Each call goes on with it."""
        tracks = [self.ids.tracks[id] for id in ids if id in self.ids.tracks]
        if not tracks:
            raise NotFoundError("none of these songs has been synced")
        station = self._station(near=tracks[:: -(-len(tracks) // MOST_ANCHORS)])
        return self._offer(station.catalog, self._picks(station, n, self._memory.offered.ids()))

    def of_artist(self, artist: str, n: int) -> list[Item]:
        """A radio near an artist, given by id or name. Each call goes on with it."""
        station = self._station(artists=[self._artist(artist)[0]])
        return self._offer(station.catalog, self._picks(station, n, self._memory.offered.ids()))

    def path(self, start: str, end: str, n: int) -> list[Item]:
        first = self._track_id(start)
        station = self._station(start=[first])
        *way, last = (pick.track for pick in station.route(self._track_id(end), n))
        ends = [int(station.catalog.indices([first])[0]), last]
        between = self._items(station.catalog, [track for track in way if track not in ends])
        # A server may hold two files of one track, and wants back the ones that it named.
        opening, closing = (self._items(station.catalog, [track])[0] for track in ends)
        return [opening._replace(id=start), *between, closing._replace(id=end)]

    def top_songs(self, artist: str, n: int) -> list[Item]:
        """An artist's tracks, by their places in playlists and the listener's plays and likes."""
        name, code = self._artist(artist)
        station = self._station(artists=[name])
        catalog = station.catalog
        events = self._store.listeners.events(self._who, EVENTS_FOR_TOP_SONGS)
        deeds = events.filter(subject="track").select("track_id", deed=pl.col("kind") + " track")
        weights = deeds["deed"].replace_strict(WEIGHTS, default=0.0).to_numpy()
        heard = catalog.lookup(deeds["track_id"])
        scores = catalog.popularity + np.bincount(heard + 1, weights, len(catalog) + 1)[1:]
        tracks = np.flatnonzero(tracks_with(catalog, "artist", [code]) & _playable(station))
        return self._items(catalog, tracks[np.argsort(-scores[tracks], kind="stable")[:n]].tolist())

    def neighbours(self, artist: str, n: int, with_songs: bool = True) -> list[Neighbour]:
        """The artists that follow one, likeliest first.

        `with_songs`, they are those of the artist's radio, each with what it plays of them now.
        """
        name, code = self._artist(artist)
        station = self._station(artists=[name])
        catalog = station.catalog
        most = len(catalog) if with_songs else n
        ranked = following(station.predictor, "artist", code, most, _playable(station))["artist"]
        songs: dict[int, list[Item]] = {}
        if with_songs:
            tracks = self._picks(station, SONGS_OF_AN_ARTIST * n, self._memory.offered.ids())
            for item in self._offer(catalog, _by_few_artists(catalog, tracks, code, n)):
                songs.setdefault(self._lead(catalog, item), []).append(item)
        own, names = songs.pop(code, []), self._artist_names()
        ids = dict(zip(catalog.codes("artist", list(names.values())).tolist(), names, strict=True))
        others = zip(ranked, catalog.codes("artist", ranked).tolist(), strict=True)
        chosen = [(name, code) for name, code in others if code in songs or not with_songs]
        return [
            Neighbour(name, ids.get(code, ""), songs.get(code, []), own[i :: len(chosen)])
            for i, (name, code) in enumerate(chosen)
        ]

    def search(self, text: str, n: int) -> list[Item]:
        """The songs that fit a partly typed name, best first."""
        catalog = self._live.profiles.catalog(self._who)
        return self._items(catalog, search_tracks(catalog, text, 10 * n).tolist())[:n]

    def find(self, name: str) -> str:
        """The id of the song with this name."""
        catalog = self._live.profiles.catalog(self._who)
        for item in self._items(catalog, [find_track(catalog, name)]):
            return item.id
        raise NotFoundError(f"the server does not have {name!r}")

    def _picks(
        self,
        station: Station,
        n: int,
        offered: list[str],
        seeds: Sequence[str] = (),
        seed: Airing | None = None,
    ) -> list[int]:
        """The station's next `n`, holding back what was lately heard or offered."""
        heard = self._heard(station.rules.window)
        skipped = [id for id, kind in heard.items() if kind == "skipped"]
        _leave_out(station, skipped, _count(station) - 1)
        playable = _count(station)
        _leave_out(station, [*offered, *seeds, *heard], min(playable // 2, playable - n))
        # The rules count these, but only the seed steers.
        past = [id for id in dict.fromkeys([*seeds[-MOST_HEARD:], *heard]) if Airing(id) != seed]
        steering = [seed] if seed else []
        station.replay([*map(Airing, past), *steering], since=len(steering))
        return _distinct_picks(station, n)

    def _offer(self, catalog: Catalog, tracks: list[int]) -> list[Item]:
        items = self._items(catalog, tracks)
        self._memory.offered.note(self.ids.tracks[item.id] for item in items)
        return items

    def _heard(self, seconds: float) -> dict[str, str]:
        """Whether each track of these last seconds was played or skipped, oldest first."""
        events = self._store.listeners.events(self._who, MOST_HEARD).filter(
            pl.col("kind").is_in(["played", "skipped"]),
            pl.col("time") > datetime.now(UTC) - timedelta(seconds=seconds),
        )
        return dict(events.select("track_id", "kind").rows())

    def _station(self, **settings: Any) -> Station:
        station = self._live.audition(self._who, on_server(self._server, Plan.of(**settings)))
        if self.ids is not self._store.last_seen.ids_on(self._server):
            keep_to(station, self.ids)
        return station

    def _track_id(self, id: str) -> str:
        if track_id := self.ids.tracks.get(id) or self.ids.tracks.get(plain_id(id)):
            return track_id
        raise NotFoundError(f"no synced track has the id {id!r}; run `segue sync` for its server")

    def _artist(self, id_or_name: str) -> tuple[str, int]:
        """An artist's name, and their code in the listener's model."""
        names = self._artist_names()
        name = names.get(id_or_name) or names.get(plain_id(id_or_name), id_or_name)
        catalog = self._live.profiles.listener(self._who, Plan().model).catalog
        if (code := int(catalog.codes("artist", [name])[0])) < 0:
            raise NotFoundError(
                f"no artist has the id or name {id_or_name!r}; run `segue sync {self._server}`"
            )
        return str(catalog.names("artist")[code]), code

    def _artist_names(self) -> Mapping[str, str]:
        return artists_on(self._store, self._server)

    def _lead(self, catalog: Catalog, item: Item) -> int:
        track = catalog.indices([self.ids.tracks[item.id]])[0]
        return int(catalog.attribute("artist").codes[track])

    def _items(self, catalog: Catalog, tracks: list[int]) -> list[Item]:
        """Each once. A model that is about to be refitted may know some that have gone."""
        ids = self.ids.ids
        named = (names_of(catalog, track) for track in dict.fromkeys(tracks))
        return [
            Item(ids[n.track_id], n.artist, n.title, n.album) for n in named if n.track_id in ids
        ]


def artists_on(store: Store, server: str) -> Mapping[str, str]:
    """Each artist's name, by the server's id."""
    names: dict[str, str] = SyncState(store.database, server).get(ARTISTS, {})
    return names


def plain_id(id: str) -> str:
    """Jellyfin writes one id with dashes and without."""
    return id.replace("-", "")


def _playable(station: Station) -> Mask:
    playable = station.playable()
    assert playable is not None  # It is kept to a server.
    return playable


def _count(station: Station) -> int:
    return int(_playable(station).sum())


def _distinct_picks(station: Station, n: int) -> list[int]:
    """Where the rules must give way, a track that was just heard is better than one given twice."""
    station.avoid_repeats(n)
    tracks: dict[int, None] = {}
    while picks := station.next(min(n - len(tracks), _count(station))):
        tracks |= dict.fromkeys(pick.track for pick in picks)
        station.playable.keep_to(~np.isin(np.arange(len(station.catalog)), list(tracks)))
    return list(tracks)


def _by_few_artists(catalog: Catalog, tracks: list[int], artist: int, others: int) -> list[int]:
    """Those of the tracks that are by this artist, or by one of the first so many others."""
    leads = catalog.attribute("artist").codes[tracks].tolist()
    kept = list(dict.fromkeys([artist, *leads]))[: others + 1]
    return [track for track, lead in zip(tracks, leads, strict=True) if lead in kept]


def _leave_out(station: Station, track_ids: Sequence[str], most: int) -> None:
    """Keep the last `most` of these tracks off the station."""
    tracks = station.catalog.lookup(dict.fromkeys(reversed(track_ids)))
    kept = _playable(station).copy()
    tracks = tracks[tracks >= 0]
    kept[tracks[kept[tracks]][: max(most, 0)]] = False
    station.playable.keep_to(kept)
