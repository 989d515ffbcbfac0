"""The calls of ListenBrainz's API that Segue makes."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from segue.core.http import Client, Json, RefusedError

PAGE = 1000
PLAYLIST_PAGE = 100


class ListenBrainz(Client):
    """One user's data. Its rate limit comes in the headers of each reply."""

    def __init__(self, address: str, user: str, token: str | None = None) -> None:
        self._user = f"user/{quote(user, safe='')}"
        super().__init__(
            "ListenBrainz",
            address,
            secrets=(token,),
            headers={"Authorization": f"Token {token}"} if token else None,
            # It blocks clients that name no one to contact.
            contact=f"https://listenbrainz.org/{self._user}",
        )

    def check(self, document: Json) -> None:
        if error := document.get("error"):
            raise RefusedError(f"{error} (HTTP {document.get('code')})", document.get("code"))

    def listens(self, before: int | None) -> list[Json]:
        """The newest page of listens from strictly before a time, newest first."""
        page = self.get(f"1/{self._user}/listens", count=PAGE, max_ts=before)
        listens: list[Json] = page["payload"]["listens"]
        return listens

    def feedback(self) -> Iterator[Json]:
        path = f"1/feedback/{self._user}/get-feedback"
        return self._items(path, "feedback", "total_count", count=PAGE, metadata="true")

    def playlists(self) -> Iterator[Json]:
        """The user's own playlists and those they collaborate on, without their tracks."""
        for path in (f"1/{self._user}/playlists", f"1/{self._user}/playlists/collaborator"):
            for item in self._items(path, "playlists", "playlist_count", count=PLAYLIST_PAGE):
                yield item["playlist"]

    def playlist(self, mbid: str) -> Json:
        return self.get(f"1/playlist/{quote(mbid, safe='')}")

    def _items(self, path: str, name: str, total: str, **query: Any) -> Iterator[Json]:
        offset = 0
        while True:
            page = self.get(path, offset=offset, **query)
            yield from page[name]
            offset += len(page[name])
            if not page[name] or offset >= page[total]:
                return
