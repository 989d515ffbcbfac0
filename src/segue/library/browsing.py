"""The catalog as one listener meets it in a player. Nothing here waits for a fit."""

from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from segue.catalog.catalog import Catalog
from segue.catalog.describing import Names, describe, names_of
from segue.catalog.matching import find_value
from segue.catalog.suggesting import suggested_names, suggested_tracks
from segue.core.errors import NotFoundError
from segue.library.audio import Audio
from segue.library.covers import Cover
from segue.storage.listeners.playlists import SavedPlaylist, SavedPlaylists

if TYPE_CHECKING:
    from httpx import Response

    from segue.live.profiles import Profiles

MOST_DECIBELS = 60


class Browser:
    def __init__(self, who: str, profiles: "Profiles", audio: Audio, saved: SavedPlaylists) -> None:
        self._who, self._profiles, self._audio, self._saved = who, profiles, audio, saved

    @property
    def catalog(self) -> Catalog:
        return self._profiles.catalog(self._who)

    def track(self, track: str | Names) -> dict[str, Any]:
        """A track's names, `duration`, `location`, kind of `audio` and its `gain`.

        It is given by its id, or by stored names, which serve alone if the catalog lacks it.
        """
        try:
            fields = describe(*self._locate(track if isinstance(track, str) else track.track_id))
        except NotFoundError:
            if isinstance(track, str):
                raise
            unknown = dict.fromkeys(("location", "duration", "audio", "gain"))
            return track._asdict() | unknown | {"attributes": {}}
        audio = self._audio.kind(fields["track_id"], self._who)
        gain = fields["attributes"].pop("replay_gain", None)
        # A preview is another copy, with a loudness of its own.
        return fields | {
            "audio": audio,
            "gain": None if audio in (None, "preview") else _decibels(gain),
        }

    def sound(
        self, track_id: str, headers: dict[str, str], opened: ExitStack, convert: bool | None = None
    ) -> "Path | Response":
        """As `Audio.open`, for a track that this listener can see."""
        track = describe(*self._locate(track_id))
        return self._audio.open(track, self._who, headers, opened, convert)

    def cover(self, track_id: str) -> Cover:
        self._locate(track_id)
        return self._audio.cover(track_id)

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


def _decibels(gain: str | float | None) -> float | None:
    """A user's own table may have put anything in this column."""
    with suppress(ValueError):
        if gain is not None and abs(float(gain)) <= MOST_DECIBELS:
            return float(gain)
    return None
