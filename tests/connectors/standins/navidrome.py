"""OpenSubsonic as Navidrome speaks it: token logins, play counts, MBIDs and made-up paths."""

import hashlib
from collections import Counter
from itertools import count

from tests.connectors.standins.base import Reply, StandIn

PASSWORD = "open sesame&1"


def song(id, artist, title, **fields):
    return {
        "id": id,
        "artist": artist,
        "title": title,
        "artistId": f"ar-{artist}",
        "album": "[Unknown Album]",
        "duration": 200,
        "path": f"{artist}/[Unknown Album]/{title}.mp3",
        "musicBrainzId": "",
        "isrc": [],
        "type": "music",
    } | fields


class Navidrome(StandIn):
    def __init__(self, songs=()):
        super().__init__()
        self.songs = list(songs)
        self.lists = {}
        self.starred = {}
        self.similar = {}
        self.page = 500
        self.keeps_comments = True
        self.api_keys = {}
        """Navidrome takes none. Given some, it answers as a server that does."""
        self.hidden = {}
        """The ids that an account is not shown."""
        self.scan = None
        """The number of its last scan. With none, it is a server that cannot say what changed."""
        self.scanning = False
        self._numbers = count(1)

    def add_playlist(self, name, ids, owner="ada", comment="", public=True):
        id = f"pl-{next(self._numbers)}"
        self.lists[id] = {"id": id, "name": name, "owner": owner, "comment": comment}
        self.lists[id] |= {"created": f"2026-01-01T00:00:{len(self.lists):02}Z", "ids": list(ids)}
        self.lists[id]["public"] = public
        return id

    def answer(self, request):
        salted = hashlib.md5((PASSWORD + request.get("s", "")).encode()).hexdigest()
        if "getOpenSubsonicExtensions" in request.path:
            pass
        elif "u" not in request.values and not self.api_keys:
            return failure(10, "missing parameter: 'u'")
        elif "apiKey" in request.values and self.api_keys:
            if "u" in request.values or request.get("apiKey") not in self.api_keys:
                return failure(44, "Invalid API key")
        elif request.get("t") != salted:
            return failure(40, "Wrong username or password")
        method = request.path.removeprefix("/rest/").removesuffix(".view")
        try:
            reply = getattr(self, f"on_{method.lower()}")(request)
        except KeyError:
            return failure(70, "The requested data was not found")
        if isinstance(reply, Reply):
            return reply
        return {"subsonic-response": {"status": "ok", "openSubsonic": True} | reply}

    def on_ping(self, request):
        return {} if self.scan is None else {"type": "navidrome"}

    def on_getscanstatus(self, request):
        return {"scanStatus": {"scanning": self.scanning, "lastScan": "2026-01-01T00:00:00Z"}}

    def on_getindexes(self, request):
        return {"indexes": {"lastModified": 1_767_225_600_000 + 1_000 * self.scan}}

    def on_getmusicfolders(self, request):
        ids = [1] if self.hidden.get(request.get("u")) else [1, 2]
        return {"musicFolders": {"musicFolder": [{"id": id} for id in ids]}}

    def on_getalbumlist2(self, request):
        if request.get("type") != "frequent":
            raise KeyError
        plays = Counter()
        for song in self.songs:
            if "playCount" in song:
                plays[song.get("albumId", "")] += song["playCount"]
        page = plays.most_common()[int(request.get("offset")) :][: int(request.get("size"))]
        return {"albumList2": {"album": [{"id": id, "playCount": n} for id, n in page]}}

    def on_getuser(self, request):
        return {"user": {"username": request.get("u").lower()}}

    def on_getsong(self, request):
        return {"song": {song["id"]: song for song in self._shown(request)}[request.get("id")]}

    def on_getalbum(self, request):
        albums = {}
        for song in self.songs:
            albums.setdefault(song.get("albumId"), []).append(song)
        return {"album": {"name": "An album", "song": albums[request.get("id")]}}

    def on_getmusicdirectory(self, request):
        raise KeyError

    def on_getopensubsonicextensions(self, request):
        return {"openSubsonicExtensions": [{"name": "formPost", "versions": [1]}]}

    def on_getsimilarsongs2(self, request):
        return {"similarSongs2": {"song": [{"id": "the server's own"}]}}

    on_scrobble = on_reportplayback = on_star = on_unstar = on_setrating = on_ping

    def on_tokeninfo(self, request):
        return {"tokenInfo": {"username": self.api_keys[request.get("apiKey")]}}

    def on_search3(self, request):
        start = int(request.get("songOffset"))
        songs = self._shown(request)[start : start + min(int(request.get("songCount")), self.page)]
        return {"searchResult3": {"song": songs} if songs else {}}

    def on_getstarred2(self, request):
        return {"starred2": self.starred}

    def on_getplaylists(self, request):
        return {"playlists": {"playlist": [self._listing(id) for id in self.lists]}}

    def on_getplaylist(self, request):
        ids = self.lists[request.get("id")]["ids"]
        wanted = set(ids)
        songs = {song["id"]: song for song in self.songs if song["id"] in wanted}
        entries = [songs[id] for id in ids if id in songs]
        return {"playlist": self._listing(request.get("id")) | {"entry": entries}}

    def on_createplaylist(self, request):
        id = request.get("playlistId") or self.add_playlist(request.get("name"), [])
        self.lists[id]["ids"] = request.values.get("songId", [])
        return {"playlist": self._listing(id)}

    def on_updateplaylist(self, request):
        if self.keeps_comments:
            self.lists[request.get("playlistId")]["comment"] = request.get("comment")
        return {}

    def on_getartist(self, request):
        names = {song["artistId"]: song["artist"] for song in self.songs}
        return {"artist": {"id": request.get("id"), "name": names[request.get("id")]}}

    def on_getartistinfo2(self, request):
        names = self.similar.get(request.get("id"), [])
        if request.get("includeNotPresent") != "true":
            names = [name for name in names if any(song["artist"] == name for song in self.songs)]
        similar = [{"id": "-1", "name": name} for name in names[: int(request.get("count", 20))]]
        return {"artistInfo2": {"similarArtist": similar} if similar else {}}

    def on_stream(self, request):
        title = {song["id"]: song["title"] for song in self._shown(request)}[request.get("id")]
        return Reply(title.encode(), headers={"Content-Type": "audio/mpeg", "Set-Cookie": "a=b"})

    def _shown(self, request):
        hidden = self.hidden.get(request.get("u"))
        return [song for song in self.songs if song["id"] not in hidden] if hidden else self.songs

    def _listing(self, id):
        listing = dict(self.lists[id])
        if self.scan is not None:
            listing["changed"] = str(hash(tuple(listing["ids"])))
        return listing | {"songCount": len(listing.pop("ids"))}


def failure(code, message):
    return {"subsonic-response": {"status": "failed", "error": {"code": code, "message": message}}}
