"""The calls that Segue learns from, once the server has accepted them."""

import asyncio
from collections.abc import Awaitable, Callable

from segue.library.subsonic_listeners import SubsonicListeners
from segue.server.proxy.call import Call

STATES = ("starting", "playing", "paused", "stopped")
_NO, _YES = ("false", "0", "off"), ("true", "1", "on")


async def scrobble(listeners: SubsonicListeners, call: Call, who: str) -> None:
    client, ids = call.get("c"), call.all("id")
    if call.get("submission").lower() in _NO:
        await asyncio.to_thread(listeners.reported, who, client, call.get("id"), "starting", 0)
        return
    times = [_seconds(time) or None for time in call.all("time")]
    plays = list(zip(ids, times if len(times) == len(ids) else [None] * len(ids), strict=True))
    await asyncio.to_thread(listeners.scrobbled, who, client, plays)


async def playback(listeners: SubsonicListeners, call: Call, who: str) -> None:
    if (state := call.get("state")) in STATES:
        song, position = call.get("mediaId"), _seconds(call.get("positionMs"))
        counts = call.get("ignoreScrobble").lower() not in _YES
        await asyncio.to_thread(
            listeners.reported, who, call.get("c"), song, state, position, counts
        )


async def stars(listeners: SubsonicListeners, call: Call, who: str) -> None:
    """All of them are read again, as an id does not say whether it is a song's or an album's."""
    if reply := await call.ask("getStarred2"):
        await asyncio.to_thread(listeners.starred, who, reply.get("starred2") or {})


async def rating(listeners: SubsonicListeners, call: Call, who: str) -> None:
    if (value := call.get("rating")) in tuple("012345"):
        await asyncio.to_thread(listeners.rated, who, call.get("id"), int(value))


LESSONS: dict[str, Callable[[SubsonicListeners, Call, str], Awaitable[None]]] = {
    "scrobble": scrobble,
    "reportplayback": playback,
    "star": stars,
    "unstar": stars,
    "setrating": rating,
}


def _seconds(milliseconds: str) -> float:
    return int(milliseconds[:18]) / 1000 if milliseconds.isdecimal() else 0
