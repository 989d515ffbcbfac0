"""Where a mix goes. None of these ever replaces or deletes a playlist that a person made."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import polars as pl

from segue.connectors.collection import keep_to, on_server
from segue.connectors.run import Run
from segue.core.errors import InputError, NotReadyError, StorageError
from segue.formats.generated import is_generated_file
from segue.library.playlist_files import kept_to_files, kept_to_owned, note_output
from segue.radio.plan import Plan
from segue.radio.station import Station
from segue.storage.mixes import Mix

if TYPE_CHECKING:
    from segue.library.library import Library

SERVERS = {"subsonic": "segue.connectors.subsonic.mixes", "mpd": "segue.connectors.mpd.playlists"}
"""The module with each server's `ids`, `write` and `delete`."""


class Destination(Protocol):
    def station(self, plan: Plan) -> Station:
        """The mix's station, kept to what can be played there."""

    def write(self, rows: pl.DataFrame) -> None: ...
    def delete(self) -> None: ...


def destination_of(library: "Library", mix: Mix) -> Destination:
    if mix.recipe.on in SERVERS:
        return _Server(library, mix)
    return _Player(library, mix) if mix.recipe.file is None else _File(library, mix)


def place_of(mix: Mix) -> tuple[object, ...]:
    """Equal for two mixes that would overwrite each other."""
    recipe = mix.recipe
    if recipe.file is not None:
        return (Path(recipe.file).resolve(),)
    whose = {"player": mix.listener, "subsonic": recipe.account, "mpd": None}[recipe.on]
    return recipe.on, whose, mix.name


class _Player:
    """Segue's own player, which reads every mix from the library."""

    def __init__(self, library: "Library", mix: Mix) -> None:
        self._library, self._mix = library, mix

    def station(self, plan: Plan) -> Station:
        plan = kept_to_owned(self._library.snapshot(), plan) if self._mix.recipe.playable else plan
        return self._library.station(plan, self._mix.listener)

    def write(self, rows: pl.DataFrame) -> None:
        pass

    def delete(self) -> None:
        pass


class _File:
    def __init__(self, library: "Library", mix: Mix) -> None:
        self._library, self._mix = library, mix
        self._path = Path(mix.recipe.file or "")

    def station(self, plan: Plan) -> Station:
        plan = kept_to_files(self._library.snapshot(), plan) if self._mix.recipe.playable else plan
        return self._library.station(plan, self._mix.listener)

    def write(self, rows: pl.DataFrame) -> None:
        if not self._is_free():
            raise InputError(f"Segue did not make {self._path}, so it is left alone")
        self._library.write(
            rows, self._path, name=self._mix.name, prefixes=self._mix.recipe.prefixes
        )

    def delete(self) -> None:
        try:
            if self._is_free():
                self._path.unlink(missing_ok=True)
        except OSError as error:
            raise StorageError(f"cannot delete {self._path}: {error.strerror}") from error

    def _is_free(self) -> bool:
        path = self._path
        try:
            if not path.exists():
                return True
            return path.is_file() and (path.stat().st_size == 0 or is_generated_file(path))
        except OSError as error:
            raise StorageError(f"cannot read {path}: {error.strerror}") from error


class _Server:
    def __init__(self, library: "Library", mix: Mix) -> None:
        self._library, self._mix = library, mix
        self._run = Run(library, mix.recipe.on, mix.recipe.account)
        self._playlists = import_module(SERVERS[mix.recipe.on])
        if not self._run.settings:
            raise NotReadyError(f"the sync of {self._run} is no longer remembered; run it again")

    def station(self, plan: Plan) -> Station:
        station = self._library.station(on_server(self._mix.recipe.on, plan), self._mix.listener)
        keep_to(station, self._playlists.ids(self._run))
        return station

    def write(self, rows: pl.DataFrame) -> None:
        ids = self._playlists.ids(self._run).ids
        # A model that is about to be refitted may know some tracks that have gone.
        songs = [ids[track] for track in self._library.resolve(rows["track_id"]) if track in ids]
        note_output(self._library, rows)
        self._playlists.write(self._run, self._mix.name, songs)

    def delete(self) -> None:
        self._playlists.delete(self._run, self._mix.name)
