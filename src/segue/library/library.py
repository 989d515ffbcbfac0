"""`segue.Library`: every operation on a library, once, for all interfaces to call."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from segue.core import progress
from segue.library.operations.importing import Importing
from segue.library.operations.making import Making
from segue.radio.plan import Plan
from segue.storage.listeners.store import INVITED as INVITED
from segue.storage.listeners.store import OWNER as OWNER

if TYPE_CHECKING:
    from segue.connectors.schedule import Chore
    from segue.connectors.syncs import Syncs
    from segue.library.instant_mixes import InstantMixes
    from segue.library.mixes import Mixes
    from segue.library.subsonic_listeners import SubsonicListeners
    from segue.live.player.players import Players


class Library(Importing, Making):
    """Safe to share among threads. Each call sees what any process has written by then.

    Its parts load on first use, so that a short command pays only for what it needs.
    """

    @cached_property
    def players(self) -> "Players":
        from segue.live.player.players import Players

        return Players(self, self.stations)

    @cached_property
    def syncs(self) -> "Syncs":
        from segue.connectors.syncs import Syncs

        return Syncs(self)

    @cached_property
    def instant_mixes(self) -> "InstantMixes":
        from segue.library.instant_mixes import InstantMixes

        return InstantMixes(self, self.stations)

    @cached_property
    def mixes(self) -> "Mixes":
        from segue.library.mixes import Mixes

        return Mixes(self)

    @cached_property
    def subsonic(self) -> "SubsonicListeners":
        from segue.library.subsonic_listeners import SubsonicListeners

        return SubsonicListeners(self, self.stations, self.instant_mixes)

    def chores(self) -> "list[Chore]":
        """What a server repeats on its schedule, in order."""
        return [
            lambda: [f"the scan of {f}" for summary in self.rescan() for f in summary.failures],
            lambda: [f"the sync of {r}: {r.trouble}" for r in self.syncs.run_all() if r.trouble],
        ]

    def keep_up(self) -> None:
        """Take up what others have changed. While a server calls this, no pick waits for a fit."""
        self.audio.prepare()
        self.stations.models.refresh()
        self.database.checkpoint()

    def play_mpd(
        self,
        listener: str,
        ahead: int = 2,
        host: str | None = None,
        port: int | None = None,
        **settings: Any,
    ) -> None:
        """Sync with MPD, and keep its queue topped up until interrupted."""
        from segue.connectors.mpd.player import play

        Plan.of(**settings)  # A mistake in them should not wait for the sync.
        self.syncs.run("mpd", host=host, port=port)
        if self.listeners.ensure(listener):
            progress.note(f"Added the listener {listener}.")
        play(self, listener, self.plan(name="MPD", **settings), ahead)
