"""The library's fitted models. Each remembers the corpus and the settings that it came from."""

import json
from pathlib import Path
from typing import Any

from segue.core import progress
from segue.core.errors import InputError, NotReadyError
from segue.core.locks import exclusive
from segue.models.base import Predictor
from segue.models.registry import MODELS, fit_predictor
from segue.models.storage import MANIFEST, load_predictor, read_manifest, save_predictor
from segue.storage.snapshot import Snapshot


class Models:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._opened: dict[str, tuple[dict[str, Any], Predictor]] = {}

    def current(self, name: str, snapshot: Snapshot) -> Predictor:
        """The stored model; fitted first, with its last settings, if it is missing or stale."""
        if not self.is_current(name, snapshot):
            _check(name, snapshot)
            with exclusive(self._folder / f"{name}.lock", f"another fit of {name}"):
                # Whoever held the lock may have done the work.
                if not self.is_current(name, snapshot):
                    self._fit(name, snapshot, self.origin(name).get("settings", {}))
        return self._open(name)

    def fit(self, name: str, snapshot: Snapshot, settings: dict[str, Any]) -> Predictor:
        _check(name, snapshot)
        try:
            json.dumps(settings)
        except TypeError as error:
            raise InputError(f"a library keeps a model's settings as JSON: {error}") from None
        with exclusive(self._folder / f"{name}.lock", f"another fit of {name}"):
            self._fit(name, snapshot, settings)
        return self._open(name)

    def origin(self, name: str) -> dict[str, Any]:
        """The `corpus` version and `settings` of a stored model; empty if there is none."""
        if name not in MODELS or not (self._folder / name / MANIFEST).exists():
            return {}
        origin = read_manifest(self._folder / name).get("origin")
        return origin if isinstance(origin, dict) else {}

    def is_current(self, name: str, snapshot: Snapshot) -> bool:
        return self.origin(name).get("corpus") == snapshot.corpus_version

    def _fit(self, name: str, snapshot: Snapshot, settings: dict[str, Any]) -> None:
        kept = {key: value for key, value in settings.items() if key != "cluster"}
        in_parts = "memory" in settings or "cluster" in settings
        if in_parts:
            # A later refit stays on disk, but never calls on a cluster unasked.
            kept.setdefault("memory", None)
        folder, origin = self._folder / name, {"corpus": snapshot.corpus_version, "settings": kept}
        with progress.task(f"Fitting {name}"):
            if in_parts:
                from segue.graph.counting.partitions import Partitions
                from segue.models.in_parts import fit_in_parts

                playlists = Partitions(snapshot.catalog, [snapshot.path("playlists")])
                fit_in_parts(playlists, name, folder, origin=origin, **settings)
            else:
                save_predictor(fit_predictor(snapshot.corpus, name, **settings), folder, origin)

    def _open(self, name: str) -> Predictor:
        manifest = read_manifest(self._folder / name)
        if name not in self._opened or self._opened[name][0] != manifest:
            self._opened[name] = manifest, load_predictor(self._folder / name)
        return self._opened[name][1]


def _check(name: str, snapshot: Snapshot) -> None:
    if name not in MODELS:
        raise InputError(f"unknown model {name!r}; choose from {', '.join(MODELS)}")
    if snapshot["sources"].is_empty():
        raise NotReadyError(
            f"the library in {snapshot.folder.parent} has no playlists or music yet; "
            "add some with `segue import PATH`"
        )
