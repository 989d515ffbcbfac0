"""Models on disk: `.npy` arrays and a JSON manifest, opened by memory mapping.

The manifest names the arrays' files and is replaced last, so a save is all or nothing.
"""

import json
import secrets
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from segue.catalog.catalog import Catalog
from segue.core.arrays import Array, prefixed, section
from segue.core.errors import StorageError
from segue.core.files import check_version, replacing
from segue.models.base import Predictor
from segue.models.registry import predictor_class

FORMAT_VERSION = 1
MANIFEST = "manifest.json"


def save_predictor(predictor: Predictor, folder: Path, origin: Any = None) -> None:
    """`origin` is any JSON value that says what the model was fitted from."""
    settings, own = predictor.state()
    arrays = prefixed("model", own) | prefixed("catalog", predictor.catalog.to_arrays())
    edition = secrets.token_hex(4)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        files = {n: _write(folder / f"{n}.{edition}.npy", a) for n, a in arrays.items()}
        manifest = {
            "format_version": FORMAT_VERSION,
            "model": predictor.name,
            "settings": settings,
            "origin": origin,
            "arrays": files,
        }
        with replacing(folder / MANIFEST) as file:
            file.write(json.dumps(manifest, indent=1).encode())
        for prefix in ("model", "catalog"):
            for path in folder.glob(f"{prefix}.*.{'[0-9a-f]' * 8}.npy"):
                if edition not in path.name:
                    path.unlink()


def read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = dict(json.loads((folder / MANIFEST).read_bytes()))
    except OSError as error:
        raise StorageError(f"no model in {folder}: {MANIFEST}: {error.strerror}") from error
    except (ValueError, TypeError) as error:
        raise StorageError(f"the model in {folder} is damaged: {MANIFEST} is not valid") from error
    check_version(manifest.get("format_version"), FORMAT_VERSION, f"the model in {folder}")
    return manifest


def load_predictor(folder: Path) -> Predictor:
    manifest = read_manifest(folder)
    try:
        arrays = {name: _open(folder, entry) for name, entry in manifest["arrays"].items()}
        catalog = Catalog.from_arrays(section("catalog", arrays))
        kind = predictor_class(manifest["model"])
        return kind.restore(catalog, manifest["settings"], section("model", arrays))
    except (OSError, ValueError, KeyError, TypeError, EOFError) as error:
        raise StorageError(f"the model in {folder} is damaged: {error}; fit it again") from error


def _write(path: Path, array: Array) -> dict[str, Any]:
    array = np.ascontiguousarray(array)
    with replacing(path) as file:
        np.save(file, array, allow_pickle=False)
    return {"file": path.name, "crc32": zlib.crc32(array.data), "written": path.stat().st_mtime_ns}


def _open(folder: Path, entry: dict[str, Any]) -> Array:
    path = folder / entry["file"]
    # Copy-on-write, because numba would compile every kernel again for read-only arrays.
    array = np.asarray(np.load(path, mmap_mode="c", allow_pickle=False))
    # Kernels trust their indices, so a file that was touched since the save is read through once.
    if path.stat().st_mtime_ns != entry["written"] and zlib.crc32(array.data) != entry["crc32"]:
        raise ValueError(f"{path.name} has changed")
    return array
