"""The calls that Segue answers in the server's place."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeAlias

from segue.connectors.subsonic.client import listed
from segue.core.errors import NotFoundError
from segue.core.http import Json
from segue.library.server_radio import Item, ServerRadio
from segue.library.subsonic_listeners import SubsonicListeners
from segue.server import limits
from segue.server.proxy.call import Call

MOST_SONGS = 500
SONIC = {"name": "sonicSimilarity", "versions": [1]}
NOT_MEASURED = -1
_HOLDERS = (
    ("getAlbum", "album"),
    ("getArtist", "artist"),
    ("getPlaylist", "playlist"),
    ("getMusicDirectory", "directory"),
)

Picker: TypeAlias = Callable[[ServerRadio], list[Item]]


class Answer:
    """Each gives the content of a reply, or raises `NotFoundError` if Segue has none."""

    def __init__(self, listeners: SubsonicListeners, call: Call, who: str) -> None:
        self._listeners, self._call, self._who = listeners, call, who

    async def similar_songs(self) -> Json:
        """Clients give either call the id of a song, an album, an artist or a playlist."""
        name = "similarSongs2" if self._call.name.endswith("2") else "similarSongs"
        return {name: {"song": await self._near(self._call.get("id"), self._count(50))}}

    async def top_songs(self) -> Json:
        artist, n = self._call.get("id") or self._call.get("artist"), self._count(50)
        return {"topSongs": {"song": await self._songs(lambda radio: radio.top_songs(artist, n))}}

    async def sonic_tracks(self) -> Json:
        return _matches(await self._near(self._call.get("id"), self._count(10)))

    async def sonic_path(self) -> Json:
        start, end = self._call.get("startSongId"), self._call.get("endSongId")
        n = max(2, min(self._count(25), limits.PATH_TRACKS))
        songs = await self._songs(lambda radio: radio.path(start, end, n))
        if (str(songs[0]["id"]), str(songs[-1]["id"])) != (start, end):
            raise NotFoundError("the caller is not shown an end of the path")
        return _matches(songs)

    async def _near(self, id: str, n: int) -> list[Json]:
        """An id does not show its kind, so the server is asked about one that is not known."""
        kind = await asyncio.to_thread(self._listeners.kind_of, id)
        if kind == "song":
            return await self._songs(lambda radio: radio.after(id, n))
        ids, artist = ([], id) if kind == "artist" else await self._contents(id)
        if ids:
            return await self._songs(lambda radio: radio.around(ids, n))
        return await self._songs(lambda radio: radio.of_artist(artist, n))

    async def _contents(self, id: str) -> tuple[list[str], str]:
        """The songs that an id holds, and a name that may be an artist's."""
        for method, name in _HOLDERS:
            if found := (await self._call.ask(method, id=id)).get(name):
                children = [c for key in ("song", "entry", "child") for c in listed(found, key)]
                return [str(c["id"]) for c in children if not c.get("isDir")], found.get("name", "")
        for song in await self._call.songs([id]):
            if song.get("type", "music") == "music":
                # It is newer than the last sync, and its artist must do until the next.
                await asyncio.to_thread(self._listeners.mend)
                return [], song.get("artist", "")
        raise NotFoundError(f"nothing has the id {id!r}")

    async def _songs(self, pick: Picker) -> list[Json]:
        """The server's records of the picks."""
        listeners, who = self._listeners, self._who
        songs, is_whole = await self._fetched(pick)
        if not is_whole and await asyncio.to_thread(listeners.lacks_listing, who):
            await asyncio.to_thread(listeners.take_listing, who, await self._call.every_song())
            songs, _ = await self._fetched(pick)
        elif not is_whole:
            await asyncio.to_thread(listeners.mend)
        if not songs:
            raise NotFoundError("there is nothing to play")
        return songs

    async def _fetched(self, pick: Picker) -> tuple[list[Json], bool]:
        items = await asyncio.to_thread(lambda: pick(self._listeners.radio(self._who)))
        songs = await self._call.songs([item.id for item in items])
        return songs, len(songs) == len(items)

    def _count(self, usual: int) -> int:
        count = self._call.get("count")
        return min(int(count[:9]), MOST_SONGS) if count.isascii() and count.isdecimal() else usual


ANSWERS: dict[str, Callable[[Answer], Awaitable[Json]]] = {
    "getsimilarsongs": Answer.similar_songs,
    "getsimilarsongs2": Answer.similar_songs,
    "gettopsongs": Answer.top_songs,
    "getsonicsimilartracks": Answer.sonic_tracks,
    "findsonicpath": Answer.sonic_path,
}


async def extensions(call: Call) -> Json:
    """The server's, and the one without which no client makes the sonic calls."""
    if not (reply := await call.ask("getOpenSubsonicExtensions")):
        raise NotFoundError("the server lists no extensions")
    theirs = [e for e in listed(reply, "openSubsonicExtensions") if e["name"] != SONIC["name"]]
    return {"openSubsonicExtensions": [*theirs, SONIC]}


def _matches(songs: list[Json]) -> Json:
    return {"sonicMatch": [{"entry": song, "similarity": NOT_MEASURED} for song in songs]}
