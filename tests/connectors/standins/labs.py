"""ListenBrainz Labs: lists in and out, exact lookups that omit misses, and unsorted scores."""

import re
from uuid import NAMESPACE_URL, uuid5

from tests.connectors.standins.base import Reply, StandIn


def mbid(artist):
    return str(uuid5(NAMESPACE_URL, artist))


def plain(text):
    return re.sub(r"\W", "", text).lower()


class Labs(StandIn):
    def __init__(self):
        super().__init__()
        self.recordings, self.similar = {}, {}

    def add_recording(self, credit, title, *artists):
        self.recordings[plain(credit + title)] = [mbid(name) for name in artists or [credit]]

    def relate(self, artist, scores):
        self.similar[mbid(artist)] = scores

    def seeds(self):
        return [id for r in self.asked("similar-artists") for id in r.json[0]["artist_mbids"]]

    def answer(self, request):
        if not re.fullmatch(r"\S+/\S+ \( .+ \)", request.headers["User-Agent"]):
            return Reply({"error": "Name a contact in the User-Agent"}, 403)
        if request.method != "POST" or not request.json or not isinstance(request.json, list):
            return Reply(b"<h1>Bad Request</h1>", 400)
        if request.path == "/acr-lookup/json":
            wanted = [plain(r["artist_credit_name"] + r["recording_name"]) for r in request.json]
            places = {text: index for index, text in enumerate(wanted)}
            found = sorted(places.keys() & self.recordings.keys(), reverse=True)
            return Reply([{"index": places[t], "artist_mbids": self.recordings[t]} for t in found])
        if request.path == "/similar-artists/json" and request.json[0]["algorithm"]:
            # A neighbour of several seeds is listed for only one of them.
            found = {
                name: {"artist_mbid": mbid(name), "name": name, "score": n, "reference_mbid": seed}
                for seed in request.json[0]["artist_mbids"]
                for name, n in self.similar.get(seed, {}).items()
            }
            return Reply([found[name] for name in sorted(found)])
        return Reply(b"<h1>Not Found</h1>", 404)
