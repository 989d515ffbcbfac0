"""The catalog as one listener meets it in a player. Nothing here waits for a fit."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from segue.catalog.catalog import Catalog
from segue.catalog.describing import Names, describe, names_of
from segue.catalog.matching import find_value
from segue.catalog.suggesting import suggested_names, suggested_tracks
from segue.core.errors import NotFoundError
from segue.library.audio import Audio
from segue.storage.listeners.playlists import SavedPlaylist, SavedPlaylists

if TYPE_CHECKING:
    from httpx import Response

    from segue.live.profiles import Profiles


class Browser:
    def __init__(self, who: str, profiles: "Profiles", audio: Audio, saved: SavedPlaylists) -> None:
        self._who, self._profiles, self._audio, self._saved = who, profiles, audio, saved

    @property
    def catalog(self) -> Catalog:
        return self._profiles.catalog(self._who)

    def track(self, track: str | Names) -> dict[str, Any]:
        """A track's names, `duration`, `location` and kind of `audio`.

        It is given by its id, or by stored names, which serve alone if the catalog lacks it.
        """
        try:
            fields = describe(*self._locate(track if isinstance(track, str) else track.track_id))
        except NotFoundError:
            if isinstance(track, str):
                raise
            unknown = dict.fromkeys(("location", "duration", "audio"))
            return track._asdict() | unknown | {"attributes": {}}
        return fields | {"audio": self._audio.kind(fields["track_id"], self._who)}

    def sound(self, track_id: str, headers: dict[str, str], opened: ExitStack) -> "Path | Response":
        """As `Audio.open`, for a track that this listener can see."""
        return self._audio.open(describe(*self._locate(track_id)), self._who, headers, opened)

    def search(self, text: str, limit: int = 10) -> dict[str, list[str]]:
        """The ids of `tracks`, and the `artists` and `genres`, that fit a partly typed name."""
        catalog, text = self.catalog, text.strip()
        tracks = catalog.tracks["track_id"].gather(suggested_tracks(catalog, text, limit))
        names = {f"{a}s": suggested_names(catalog, a, text, limit) for a in ("artist", "genre")}
        return {"tracks": tracks.to_list(), **names}

    def spelling(self, attribute: str, name: str) -> str:
        """The library's own spelling of a typed artist or genre."""
        catalog = self.catalog
        return str(catalog.names(attribute)[find_value(catalog, attribute, name)])

    def main_value(self, attribute: str, track_id: str) -> str | None:
        """A track's lead artist, or its genre."""
        catalog, track = self._locate(track_id)
        if not catalog.has(attribute):
            return None
        name: str | None = catalog.names(attribute)[int(catalog.attribute(attribute).codes[track])]
        return name

    def save(self, name: str, track_ids: Iterable[str]) -> SavedPlaylist:
        """Keep a playlist for this listener alone. No model learns from it."""
        return self._saved.add(self._who, name, [names_of(*self._locate(t)) for t in track_ids])

    def _locate(self, track_id: str | None) -> tuple[Catalog, int]:
        if track_id and (found := self._profiles.locate(self._who, track_id))[1] >= 0:
            return found
        raise NotFoundError(f"unknown track id {track_id!r}")
