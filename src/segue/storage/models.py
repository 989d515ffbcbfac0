"""The library's fitted models. Each remembers the corpus and the settings that it came from."""

import json
import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any, TypeAlias

from segue.core import progress
from segue.core.errors import InputError, NotReadyError, StorageError
from segue.core.files import replacing
from segue.core.locks import exclusive
from segue.corpus.sketch import changed_share, sketch
from segue.models.base import Predictor
from segue.models.registry import (
    KEEP_WEIGHTS,
    MODELS,
    TAKE_RELATED,
    fit_predictor,
    recount_predictor,
)
from segue.models.storage import MANIFEST, load_predictor, read_manifest, save_predictor
from segue.storage.snapshot import Snapshot

SMALL_CHANGE = 0.1
"""The share of a corpus that may change before a model's weights are learned again."""
_PRIVATE = "private"

Latest: TypeAlias = Callable[[], Snapshot]
"""Gives what to fit from. It is asked again after a wait, as the library may have changed."""


class Models:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._opened: dict[Path, tuple[dict[str, Any], Predictor]] = {}

    def current(self, name: str, latest: Latest) -> Predictor:
        """The stored model, first brought up to date if need be, with its last settings.

        After a small change it is only counted again, and keeps the weights that it has learned.
        """
        if not self.is_current(name, snapshot := latest()):
            _check(name, snapshot)
            with self._turn(name):
                # Whoever held the lock may have done the work.
                if not self.is_current(name, snapshot := latest()):
                    self._update(name, snapshot)
        return self._open(self._place(name, snapshot))

    def must_learn(self, name: str, snapshot: Snapshot) -> bool:
        """Whether `current` would learn weights anew, where `stand_in` would be far quicker."""
        if not self._keeps_weights(name) or self.is_current(name, snapshot):
            return False
        return self._teacher(name, snapshot) is None

    def stand_in(self, old: Predictor, snapshot: Snapshot) -> Predictor:
        """The model of `snapshot` with the weights of the `old` one. It is not stored."""
        _check(old.name, snapshot)
        settings = _knowledge(old.name, snapshot) | self.settings(old.name)
        with progress.task(f"Updating {old.name}"):
            return recount_predictor(snapshot.corpus, old, **settings)

    def fit(self, name: str, latest: Latest, settings: dict[str, Any]) -> Predictor:
        _check(name, latest())
        try:
            json.dumps(settings)
        except TypeError as error:
            raise InputError(f"a library keeps a model's settings as JSON: {error}") from None
        with self._turn(name):
            self._fit(name, snapshot := latest(), settings)
        return self._open(self._place(name, snapshot))

    def settings(self, name: str) -> dict[str, Any]:
        """Those of its last fit. They are kept outside the model too, which may be damaged."""
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads((self.folder / f"{name}.json").read_bytes()))
        with suppress(StorageError):
            return dict(_origin(self.folder / name).get("settings", {}))
        return {}

    def copy_settings(self, folder: Path) -> None:
        for name in MODELS:
            if settings := self.settings(name):
                _save_settings(folder, name, settings)

    def is_current(self, name: str, snapshot: Snapshot) -> bool:
        if name not in MODELS:
            return False
        origin = _origin(self._place(name, snapshot))
        wanted = snapshot.corpus_version, self.settings(name)
        return (origin.get("corpus"), origin.get("settings")) == wanted

    def stamp(self) -> list[int]:
        """A cheap value that changes with each fit."""
        return [path.stat().st_mtime_ns for path in sorted(self.folder.glob("*.json"))]

    def forget_private(self) -> None:
        """Delete the models that hold anything private. Each is fitted again when it is needed."""
        shutil.rmtree(self.folder / _PRIVATE, ignore_errors=True)
        self._opened = {k: v for k, v in self._opened.items() if k.parent == self.folder}

    def _place(self, name: str, snapshot: Snapshot) -> Path:
        key = snapshot.private_key
        return self.folder / _PRIVATE / key / name if key else self.folder / name

    def _turn(self, name: str) -> AbstractContextManager[None]:
        return exclusive(self.folder / f"{name}.lock", f"another fit of {name}")

    def _keeps_weights(self, name: str) -> bool:
        """A corpus that is counted in parts is not to be read whole, as a recount would."""
        return name in KEEP_WEIGHTS and "memory" not in self.settings(name)

    def _teacher(self, name: str, snapshot: Snapshot) -> Path | None:
        """A stored model whose weights were learned from nearly this corpus.

        A listener's model may borrow the public one's, but nothing private teaches anyone else.
        """
        now = _sketch(snapshot)
        for folder in dict.fromkeys([self._place(name, snapshot), self.folder / name]):
            with suppress(StorageError):  # A damaged model teaches nothing.
                origin = _origin(folder)
                near = changed_share(origin.get("taught", {}), now) <= SMALL_CHANGE
                if near and origin["settings"] == self.settings(name):
                    self._open(folder)
                    return folder
        return None

    def _update(self, name: str, snapshot: Snapshot) -> None:
        if self._keeps_weights(name) and (teacher := self._teacher(name, snapshot)):
            predictor = self.stand_in(self._open(teacher), snapshot)
            origin = _origin(teacher) | {"corpus": snapshot.corpus_version}
            save_predictor(predictor, self._place(name, snapshot), origin)
        else:
            self._fit(name, snapshot, self.settings(name))

    def _fit(self, name: str, snapshot: Snapshot, settings: dict[str, Any]) -> None:
        kept = {key: value for key, value in settings.items() if key != "cluster"}
        in_parts = "memory" in settings or "cluster" in settings
        if in_parts:
            # A later refit stays on disk, but never calls on a cluster unasked.
            kept.setdefault("memory", None)
        folder = self._place(name, snapshot)
        origin = {"corpus": snapshot.corpus_version, "settings": kept}
        if name in KEEP_WEIGHTS and not in_parts:
            origin["taught"] = _sketch(snapshot)
        with progress.task(f"Fitting {name}"):
            settings = _knowledge(name, snapshot) | settings
            if in_parts:
                from segue.graph.counting.partitions import Partitions
                from segue.models.in_parts import fit_in_parts

                # It is read by its path for a long time, and an import may delete the original.
                copy = self.folder / f"{name}.parquet"
                try:
                    snapshot.copy_table("playlists", copy)
                    playlists = Partitions(snapshot.catalog, [copy])
                    fit_in_parts(playlists, name, folder, origin=origin, **settings)
                finally:
                    copy.unlink(missing_ok=True)
            else:
                save_predictor(fit_predictor(snapshot.corpus, name, **settings), folder, origin)
        _save_settings(self.folder, name, kept)

    def _open(self, folder: Path) -> Predictor:
        manifest, opened = read_manifest(folder), self._opened.get(folder)
        if opened is None or opened[0] != manifest:
            opened = self._opened[folder] = manifest, load_predictor(folder)
        return opened[1]


def _knowledge(name: str, snapshot: Snapshot) -> dict[str, Any]:
    """What a model takes from the library besides the corpus. It is no setting to be kept."""
    if name not in TAKE_RELATED or snapshot["related"].is_empty():
        return {}
    from segue.importing.related import merged

    return {"related": merged(snapshot["related"])}


def _sketch(snapshot: Snapshot) -> dict[str, str]:
    return sketch(snapshot.corpus, snapshot["related"])


def _origin(folder: Path) -> dict[str, Any]:
    """Of a stored model: the `corpus` version, the `settings`, and a sketch of what `taught` it."""
    origin = read_manifest(folder).get("origin") if (folder / MANIFEST).exists() else None
    return origin if isinstance(origin, dict) else {}


def _save_settings(folder: Path, name: str, settings: dict[str, Any]) -> None:
    folder.mkdir(exist_ok=True)
    with replacing(folder / f"{name}.json") as file:
        file.write(json.dumps(settings).encode())


def _check(name: str, snapshot: Snapshot) -> None:
    if name not in MODELS:
        raise InputError(f"unknown model {name!r}; choose from {', '.join(MODELS)}")
    if snapshot.is_empty:
        raise NotReadyError(
            f"the library in {snapshot.folder.parent} has no playlists or music yet; "
            "add some with `segue import PATH`"
        )
