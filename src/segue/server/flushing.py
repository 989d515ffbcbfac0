"""Waiting for the disk, which costs no more for many requests than for one."""

import asyncio
from collections.abc import Callable


class Flusher:
    def __init__(self, flush: Callable[[], None]) -> None:
        self._flush = flush
        self._turn = asyncio.Lock()
        self._coming: asyncio.Task[None] | None = None

    async def wait(self) -> None:
        """For a flush that begins after this call. If it fails, it fails for all who wait."""
        if self._coming is None:
            self._coming = asyncio.create_task(self._flush_in_turn())
        await asyncio.shield(self._coming)

    async def _flush_in_turn(self) -> None:
        async with self._turn:
            self._coming = None
            await asyncio.to_thread(self._flush)
