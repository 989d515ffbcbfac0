"""Fit a model from Parquet straight to its folder, within a memory budget or on a Dask cluster."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from segue.core.errors import InputError, StorageError
from segue.core.memory import machine_memory, parse_bytes
from segue.graph.counting.on_disk import OnDisk
from segue.graph.counting.partitions import Partitions, partition_plays
from segue.models.registry import predictor_class
from segue.models.scalable import ScalablePredictor
from segue.models.storage import save_predictor


def fit_in_parts(
    source: Partitions | Path | str,
    model: str,
    folder: Path | str,
    *,
    memory: str | int | None = None,
    cluster: str | None = None,
    origin: Any = None,
    **settings: Any,
) -> None:
    """`source` may be a folder of Parquet files with a row for each play.

    `memory` is the budget of each process, by default half of this machine's memory. `cluster` is
    the address of a Dask scheduler.
    """
    kind = predictor_class(model)
    if not issubclass(kind, ScalablePredictor):
        raise InputError(f"{model} is fitted in memory only, not with a budget or on a cluster")
    kind.check_settings(settings)
    budget = machine_memory() // 2 if memory is None else parse_bytes(memory)
    with ExitStack() as stack:
        if cluster is not None:
            from segue.graph.counting.cluster import OnCluster, connect

            client = stack.enter_context(connect(cluster))
        scratch = stack.enter_context(_scratch_beside(Path(folder).absolute()))
        if not isinstance(source, Partitions):
            source = partition_plays(Path(source), scratch)
        if source.offsets[-1] == 0:
            raise InputError("a model needs at least one playlist; the corpus has none")
        counts = len(source.listed), len(source.offsets) - 1, int(source.offsets[-1])
        reserved = kind.working_bytes(*counts)
        if cluster is None:
            playlists = OnDisk(source, scratch, budget, reserved)
        else:
            playlists = OnCluster(source, scratch, budget, reserved, client)
        save_predictor(kind.fit(playlists, **settings), Path(folder), origin)


@contextmanager
def _scratch_beside(folder: Path) -> Iterator[Path]:
    """On the model's file system, so that its files are linked into the model and not copied."""
    scratch = folder.parent / f".segue-scratch-{secrets.token_hex(4)}"
    try:
        # A lock ends with its process, so a free one marks what a killed fit left behind.
        for lock in folder.parent.glob(".segue-scratch-*/lock"):
            with suppress(OSError), FileLock(lock, blocking=False):
                shutil.rmtree(lock.parent)
        scratch.mkdir(parents=True)
        with FileLock(scratch / "lock"):
            yield scratch
    except OSError as error:
        raise StorageError(f"cannot write to {folder.parent}: {error.strerror or error}") from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
