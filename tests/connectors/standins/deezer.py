"""Deezer's API: errors inside HTTP 200, short pages, and embedded tracks that are incomplete."""

import hashlib
import json
from itertools import count

from tests.connectors.standins.base import Reply, StandIn

TOKEN = "frT0kenOfAda"
USER = 42


def error(code, message):
    return {"error": {"type": "Exception", "message": message, "code": code}}


QUOTA = error(4, "Quota limit exceeded")


class Deezer(StandIn):
    def __init__(self):
        super().__init__()
        self.tracks, self.playlists, self.history = {}, {}, []
        self.favourites = {"tracks": [], "albums": [], "artists": []}
        self.tokens = {TOKEN: USER}
        self.finds_by_fields = False
        """Each kind of search, by free text or by fields, misses tracks that the other finds."""
        self._artists = {}
        self._signatures = count()

    def artist(self, name):
        id = self._artists.setdefault(name, len(self._artists) + 1)
        return {"id": id, "name": name, "type": "artist"}

    def track(self, artist, title):
        id = len(self.tracks) + 1000
        self.tracks[id] = {
            "id": id,
            "readable": True,
            "title": title,
            "duration": 240,
            "rank": 1,
            "artist": self.artist(artist),
            "album": {"id": id, "title": f"{title} (album)", "type": "album"},
            "type": "track",
        }
        return self.tracks[id]

    def add_playlist(self, id, title, artists):
        self.playlists[id] = (title, [self.track(a, f"{title} {i}") for i, a in enumerate(artists)])

    def answer(self, request):
        query = request.get("q", "").lower()
        user = self.tokens.get(request.get("access_token"))
        match request.path.strip("/").split("/"):
            case ["search", "playlist"]:
                ids = [id for id, (title, _) in self.playlists.items() if query in title.lower()]
                return self._page(request, [self._listing(id) for id in ids])
            case ["search", "artist"]:
                names = [name for name in self._artists if query in name.lower()]
                return self._page(request, [self.artist(name) for name in names])
            case ["search", "track"]:
                found = [t for t in self.tracks.values() if t["artist"]["name"].lower() in query]
                if ('artist:"' in query) != self.finds_by_fields:
                    found = []
                return self._page(request, [self._with_preview(track) for track in found])
            case ["artist", artist, "playlists"]:
                found = [
                    {key: value for key, value in self._listing(id).items() if key != "nb_tracks"}
                    for id, (_, tracks) in self.playlists.items()
                    if any(track["artist"]["id"] == int(artist) for track in tracks)
                ]
                return self._page(request, found)
            case ["playlist", id] if int(id) in self.playlists:
                some = self.playlists[int(id)][1][:5]
                return self._listing(int(id)) | {"tracks": {"data": some}}
            case ["playlist", id, "tracks"] if int(id) in self.playlists:
                tracks = [track | {"time_add": 0} for track in self.playlists[int(id)][1]]
                return self._page(request, tracks)
            case ["user", "me", *_] if user is None:
                return error(300, f"Invalid OAuth access token {request.get('access_token')}")
            case ["user", "me"]:
                return {"id": user, "name": "ada", "type": "user"}
            case ["user", "me", "history"]:
                return self._page(request, self.history)
            case ["user", id, kind] if id in ("me", str(USER)):
                return self._page(request, self.favourites[kind])
            case ["track", id] if int(id) in self.tracks:
                return self._with_preview(self.tracks[int(id)])
            case ["preview", id]:
                title = self.tracks[int(id)]["title"]
                return Reply(title.encode(), headers={"Content-Type": "audio/mpeg"})
        return error(800, "no data")

    def _with_preview(self, track):
        signed = f"{self.address}/preview/{track['id']}?hdnea=exp={next(self._signatures)}~acl=/*"
        return {"preview": signed} | track

    def _listing(self, id):
        title, tracks = self.playlists[id]
        checksum = hashlib.md5(json.dumps(tracks).encode()).hexdigest()
        listing = {"id": id, "title": title, "nb_tracks": len(tracks), "checksum": checksum}
        return listing | {"user": {"id": 1, "name": "curator"}, "type": "playlist"}

    def _page(self, request, items):
        start = int(request.get("index", 0))
        # The first page is short although more follow.
        end = start + min(int(request.get("limit", 25)), 25 if start else 7)
        page = {"data": items[start:end], "total": len(items), "error": []}
        if end < len(items):
            token = request.get("access_token", "")
            page["next"] = f"{self.address}/elsewhere?access_token={token}&index={end}"
        return page
