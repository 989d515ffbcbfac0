"""Keeps a process from holding on to memory that it has freed, where the C library is glibc."""

import ctypes
import gc
import sys

_M_ARENA_MAX = -8


def share_heaps() -> None:
    """Otherwise each thread has a heap of its own, which keeps the most that it has used."""
    _call_glibc("mallopt", _M_ARENA_MAX, 2)


def return_free_memory() -> None:
    gc.collect()
    _call_glibc("malloc_trim", 0)


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), name):
        getattr(libc, name)(*arguments)
