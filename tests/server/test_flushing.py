"""An event that was stored without waiting for the disk is acknowledged only after a flush."""

import asyncio
import os
import threading

import pytest

from segue.core.errors import StorageError
from segue.server.flushing import Flusher


def test_a_flush_serves_all_who_came_before_it_and_no_one_later():
    begun, may_end, flushes = threading.Event(), threading.Event(), []

    def flush():
        flushes.append(len(flushes))
        begun.set()
        may_end.wait(60)
        if len(flushes) == 2:
            raise StorageError("the disk failed")

    async def three_and_then_two():
        flusher = Flusher(flush)
        early = [asyncio.create_task(flusher.wait()) for _ in range(3)]
        await asyncio.to_thread(begun.wait, 60)
        late = [asyncio.create_task(flusher.wait()) for _ in range(2)]
        early.pop().cancel()
        may_end.set()
        return await asyncio.gather(*early, *late, return_exceptions=True)

    assert [bool(error) for error in asyncio.run(three_and_then_two())] == [0, 0, 1, 1]
    assert flushes == [0, 1]


@pytest.fixture
def playing(api_of, library):
    """Ann's client of a station that is in memory, and the event of its first pick."""
    ann = api_of(library)
    ann.put("/stations/fm")
    ann.post("/stations/fm/next")
    return ann, {"id": "e", "kind": "played", "station_id": "fm", "pick": 1}


def test_the_log_is_synced_with_the_event_in_it(playing, library, monkeypatch):
    synced = []

    def sync(descriptor):
        synced.append((os.fstat(descriptor).st_ino, library.listeners.events("ann").height))

    monkeypatch.setattr("segue.storage.database._sync", sync)
    ann, event = playing
    assert ann.post("/events", json=event).json()["new"]
    assert synced == [((library.path / "library.sqlite-wal").stat().st_ino, 1)]


def test_no_event_is_acknowledged_while_the_disk_fails(playing, monkeypatch):
    def fail(descriptor):
        raise OSError(5, "Input/output error")

    ann, event = playing
    with monkeypatch.context() as patch:
        patch.setattr("segue.storage.database._sync", fail)
        assert [ann.post("/events", json=event).status_code for _ in range(2)] == [507, 507]
    assert ann.post("/events", json=event).status_code == 200
    assert len(ann.get("/events").json()["events"]) == 1
