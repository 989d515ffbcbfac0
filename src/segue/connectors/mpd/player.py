"""`segue play mpd`: stays connected to MPD, and wakes when it changes."""

import threading
import time

from segue.connectors.mpd.added import Added
from segue.connectors.mpd.client import Connection, LostError, connected, password_for, wait
from segue.connectors.mpd.picks import Picks
from segue.connectors.mpd.queue import Queue
from segue.connectors.mpd.sync import Settings
from segue.connectors.syncs import Syncs
from segue.core import progress
from segue.core.errors import SegueError
from segue.core.locks import exclusive
from segue.radio.plan import Plan
from segue.storage.store import Store

CHANNEL = "segue"
MESSAGES = {
    "like": ("liked", "track"),
    "ban": ("banned", "track"),
    "like artist": ("liked", "artist"),
    "ban artist": ("banned", "artist"),
}
TICK = 3.0
"""Seconds between looks at the library, for bans and imports made elsewhere, and between tries."""
SETTLE = 1.0
"""Seconds to leave an emptied queue alone: a client that replaces it clears it first."""
STUCK = 10
"""After this many misses in a row, as when a disk is not mounted, it tries only once a tick."""
_WATCHED = ("player", "playlist", "options", "database", "message")


def play(store: Store, who: str, plan: Plan, ahead: int) -> None:
    # Two players would each take the other's picks for a person's.
    with exclusive(store.path / "play-mpd.lock", "another `segue play mpd`"):
        Player(store, Picks(store, who, plan), ahead).run()


class Player:
    def __init__(self, store: Store, picks: Picks, ahead: int) -> None:
        self._store, self._picks = store, picks
        self._address = Settings(**Syncs(store).remembered("mpd")[-1].settings).address
        self._queue = Queue(picks, Added(picks.state), ahead)
        self._lost = False
        self._start_after = 0.0
        self._rescanned = threading.Event()
        self.stopping = threading.Event()

    def run(self) -> None:
        """Until `stopping` is set. It waits for an MPD that goes away."""
        password = password_for(self._store.path, self._address)
        threading.Thread(target=self._keep_current, name="library", daemon=True).start()
        while not self.stopping.is_set():
            try:
                with connected(self._address, password) as connection:
                    self._attend(connection)
            except LostError as error:
                self._queue.detach()
                if not self._lost:
                    progress.note(f"{error}; waiting for it to come back.")
                self._lost = True
                self.stopping.wait(TICK)

    def _keep_current(self) -> None:
        """A sync and a refit can take longer than a song, so they run beside the queue."""
        while not self.stopping.wait(TICK):
            try:
                if self._rescanned.is_set():
                    self._rescanned.clear()
                    Syncs(self._store).run("mpd", **self._address._asdict())
                self._picks.refit()
            except SegueError as error:
                progress.note(f"error: {error}")

    def _attend(self, connection: Connection) -> None:
        connection.subscribe(CHANNEL)
        self._queue.attach(connection)
        if self._lost:
            progress.note("MPD is back.")
        elif connection.status()["random"] != "0":
            connection.random(0)
            progress.note("Turned random mode off, so that tracks play in their order.")
        changed = ["database"] if self._lost else []
        self._lost = False
        while not self.stopping.is_set():
            was_stuck = self._queue.misses >= STUCK
            self._step(connection, changed)
            if self._queue.misses >= STUCK:
                if not was_stuck:
                    progress.note("MPD plays none of these files; is its music folder there?")
                self.stopping.wait(TICK)
            changed = wait(connection, _WATCHED, TICK)

    def _step(self, connection: Connection, changed: list[str]) -> None:
        if "playlist" in changed and connection.status()["playlistlength"] == "0":
            self.stopping.wait(SETTLE)
        self._picks.refresh()
        self._queue.follow()
        if self._queue.wants_start and time.monotonic() >= self._start_after:
            self._start_after = time.monotonic() + TICK
            self._queue.start()
        for message in connection.readmessages() if "message" in changed else []:
            if deed := MESSAGES.get(message["message"].strip().lower()):
                self._queue.judge(*deed)
            else:
                progress.note(f"Unknown message; send one of: {', '.join(MESSAGES)}.")
        if "database" in changed:
            self._rescanned.set()
