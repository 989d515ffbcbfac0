"""Models on disk: `.npy` arrays and a JSON manifest, opened by memory mapping.

Each save writes its arrays under new names. The manifest lists them and is replaced last, so a
save is all or nothing, and a model that is open stays whole.
"""

import json
import os
import secrets
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from segue.catalog.catalog import Catalog
from segue.core.arrays import Array, Arrays, prefixed, section
from segue.core.errors import StorageError
from segue.core.files import check_version, replacing
from segue.core.threads import in_threads
from segue.graph.mapped import map_array, spare_file
from segue.models.base import Predictor
from segue.models.registry import predictor_class

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
LOCK = ".lock"
_EDITION = "[0-9a-f]" * 8
_OWN_FILES = (f"model.*.{_EDITION}.npy", f"catalog.*.{_EDITION}.npy", f".{MANIFEST}.*.draft")


def save_predictor(predictor: Predictor, folder: Path, origin: Any = None) -> None:
    """`origin` is any JSON value that says what the model was fitted from."""
    from filelock import FileLock  # Slow to import, and opening a model has no use for it.

    settings, own = predictor.state()
    arrays = prefixed("model", own) | prefixed("catalog", predictor.catalog.to_arrays())
    about = {"model": predictor.name, "settings": settings, "origin": origin}
    new_folders = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        _refuse_to_overwrite_a_stranger(folder)
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / LOCK):
            _write_edition(folder, about, arrays)
    except OSError as error:
        raise StorageError(f"cannot save a model in {folder}: {error.strerror or error}") from error
    finally:
        if new_folders and not (folder / MANIFEST).exists():
            _remove_if_unused(new_folders)


def read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = dict(json.loads((folder / MANIFEST).read_bytes()))
    except OSError as error:
        raise StorageError(f"no model in {folder}: {MANIFEST}: {error.strerror}") from error
    except (ValueError, TypeError) as error:
        raise _damaged(folder, f"{MANIFEST} is not valid") from error
    check_version(manifest.get("format_version"), FORMAT_VERSION, f"the model in {folder}")
    if manifest.pop("crc32", None) != _checksum(manifest):
        raise _damaged(folder, f"{MANIFEST} has changed")
    return manifest


def load_predictor(folder: Path) -> Predictor:
    manifest = read_manifest(folder)
    while True:
        try:
            arrays = {name: _open(folder, entry) for name, entry in manifest["arrays"].items()}
            break
        except FileNotFoundError as error:
            # A save may have finished since the manifest was read, and removed the old arrays.
            previous, manifest = manifest, read_manifest(folder)
            if manifest["arrays"] == previous["arrays"]:
                raise _damaged(folder, f"{Path(error.filename).name} is missing") from error
        except OSError as error:
            raise StorageError(f"cannot open the model in {folder}: {error}") from error
    kind = predictor_class(manifest["model"])
    try:
        catalog = Catalog.from_arrays(section("catalog", arrays))
        return kind.restore(catalog, manifest["settings"], section("model", arrays))
    except KeyError as error:
        raise _damaged(folder, f"it lacks {error}") from error


def _write_edition(folder: Path, about: Mapping[str, Any], arrays: Arrays) -> None:
    edition = secrets.token_hex(4)

    def write(name: str) -> dict[str, Any]:
        return _write(folder / f"{name}.{edition}.npy", arrays[name])

    try:
        entries = dict(zip(arrays, in_threads(write, arrays), strict=True))
        manifest = {"format_version": FORMAT_VERSION, **about, "arrays": entries}
        with replacing(folder / MANIFEST) as file:
            file.write(json.dumps(manifest | {"crc32": _checksum(manifest)}, indent=1).encode())
    finally:
        # Ask the manifest, as an interruption may have come just after it was replaced.
        saved = (folder / MANIFEST).exists() and edition.encode() in (
            folder / MANIFEST
        ).read_bytes()
        for path in _own_files(folder):
            if (edition in path.name) != saved:
                with suppress(OSError):
                    path.unlink()


def _write(path: Path, array: Array) -> dict[str, Any]:
    if spare := spare_file(array):
        # If the file system cannot link the two, the array is copied like any other.
        with suppress(OSError):
            path.hardlink_to(spare)
    array = np.asarray(array, order="C")
    with path.open("ab") as file:
        if file.tell() == 0:
            np.save(file, array, allow_pickle=False)
        file.flush()
        os.fsync(file.fileno())
    return {"file": path.name, "crc32": _crc32(path), "written": path.stat().st_mtime_ns}


def _open(folder: Path, entry: Mapping[str, Any]) -> Array:
    path = folder / Path(entry["file"]).name
    # Kernels trust their indices, so a file that was touched since the save is read through.
    status = path.stat()
    if status.st_mtime_ns != entry["written"]:
        if _crc32(path) != entry["crc32"]:
            raise _damaged(folder, f"{path.name} has changed")
        # It was only copied. With its old time back, it need not be read again.
        with suppress(OSError):
            os.utime(path, ns=(status.st_atime_ns, entry["written"]))
    try:
        return map_array(path)
    except ValueError as error:
        raise _damaged(folder, f"{path.name} is not a whole array") from error


def _crc32(path: Path) -> int:
    crc = 0
    with path.open("rb") as file:
        while piece := file.read(1 << 20):
            crc = zlib.crc32(piece, crc)
    return crc


def _checksum(manifest: Mapping[str, Any]) -> int:
    as_read = json.loads(json.dumps(manifest))
    return zlib.crc32(json.dumps(as_read, sort_keys=True).encode())


def _own_files(folder: Path) -> list[Path]:
    return [path for pattern in _OWN_FILES for path in folder.glob(pattern)]


def _refuse_to_overwrite_a_stranger(folder: Path) -> None:
    manifest = folder / MANIFEST
    if manifest.exists() and not _own_files(folder) and not (folder / LOCK).exists():
        raise StorageError(f"cannot save a model in {folder}: its {MANIFEST} is not a model's")


def _remove_if_unused(new_folders: list[Path]) -> None:
    with suppress(OSError):
        if not _own_files(new_folders[0]):
            (new_folders[0] / LOCK).unlink(missing_ok=True)
        for folder in new_folders:
            folder.rmdir()


def _damaged(folder: Path, cause: str) -> StorageError:
    return StorageError(f"the model in {folder} is damaged: {cause}; fit it again")
