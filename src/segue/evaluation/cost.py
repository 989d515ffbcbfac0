"""The time and memory that a piece of work takes."""

import threading
import time
from collections.abc import Callable
from typing import TypeVar

import psutil

from segue.core.allocator import return_free_memory

Result = TypeVar("Result")
SAMPLE_SECONDS = 0.005


def measured(work: Callable[[], Result]) -> tuple[Result, float, float]:
    """The result, the seconds, and the megabytes by which resident memory rose at its highest.

    Sampling sees what compiled libraries allocate and, unlike tracing, slows nothing down.
    """
    return_free_memory()  # What the allocator has kept would be reused unseen.
    process = psutil.Process()
    before = peak = process.memory_info().rss
    done = threading.Event()

    def watch() -> None:
        nonlocal peak
        while not done.wait(SAMPLE_SECONDS):
            peak = max(peak, process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    start = time.perf_counter()
    try:
        result = work()
        seconds = time.perf_counter() - start
    finally:
        done.set()
        watcher.join()
    return result, seconds, (max(peak, process.memory_info().rss) - before) / 1e6
