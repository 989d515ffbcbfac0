"""ListenBrainz's API: exclusive time bounds, listings without tracks, and real error statuses."""

import re

from tests.connectors.standins.base import Reply, StandIn

TOKEN = "0f0f0f0f-token-of-ada"
USER = "ada/l ü"


def names(artist, title):
    return {"artist_name": artist, "track_name": title}


def error(status, message):
    return Reply({"code": status, "error": message}, status)


class ListenBrainz(StandIn):
    def __init__(self):
        super().__init__()
        self.listens, self.feedback, self.playlists = [], [], {}
        self.page = 10

    def listen(self, time, artist, title):
        self.listens.append({"listened_at": time, "track_metadata": names(artist, title)})

    def rate(self, score, artist, title):
        rating = {"created": 1_700_000_000, "score": score, "recording_mbid": None}
        self.feedback.append(rating | {"track_metadata": names(artist, title)})

    def add_playlist(self, mbid, tracks, modified="2026-01-01T00:00:00+00:00"):
        self.playlists[mbid] = {
            "identifier": f"https://listenbrainz.org/playlist/{mbid}",
            "title": f"List {mbid}",
            "creator": USER,
            "extension": {
                "https://musicbrainz.org/doc/jspf#playlist": {"last_modified_at": modified}
            },
            "track": [{"creator": a, "title": t, "identifier": []} for a, t in tracks],
        }

    def answer(self, request):
        if not re.fullmatch(r"\S+/\S+ \( .+ \)", request.headers["User-Agent"]):
            return error(403, "Name a contact in the User-Agent")
        if request.headers.get("Authorization", f"Token {TOKEN}") != f"Token {TOKEN}":
            return error(401, "Invalid authorization token.")
        count = min(int(request.get("count", 25)), self.page)
        offset = int(request.get("offset", 0))
        match request.path.replace(USER, "ada").strip("/").split("/"):
            case ["1", "user", "ada", "listens"]:
                older = [
                    x for x in self.listens if x["listened_at"] < int(request.get("max_ts", 9e9))
                ]
                page = sorted(older, key=lambda listen: -listen["listened_at"])[:count]
                return {"payload": {"count": len(page), "listens": page}}
            case ["1", "feedback", "user", "ada", "get-feedback"]:
                page = self.feedback[offset : offset + count]
                return {"feedback": page, "offset": offset, "total_count": len(self.feedback)}
            case ["1", "user", "ada", "playlists"]:
                listed = [{"playlist": p | {"track": []}} for p in self.playlists.values()]
                return {"playlists": listed[offset : offset + count], "playlist_count": len(listed)}
            case ["1", "user", "ada", "playlists", "collaborator"]:
                return {"playlists": [], "playlist_count": 0}
            case ["1", "playlist", mbid] if mbid in self.playlists:
                return {"playlist": self.playlists[mbid]}
        return error(404, "Cannot find it")
