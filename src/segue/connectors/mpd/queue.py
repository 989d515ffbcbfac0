"""Keeps a station's picks at the end of MPD's queue, and reports what becomes of them.

Entries are matched by their file, because MPD numbers them anew when it restarts. None but the
station's own picks is ever removed.
"""

from segue.connectors.mpd import commands
from segue.connectors.mpd.added import Added
from segue.connectors.mpd.client import Connection, Song
from segue.connectors.mpd.hearing import INSTANT, Hearing
from segue.connectors.mpd.picks import Entry, Picks
from segue.core import progress

PLAYED_KEPT = 20
"""How many picks stay in the queue after they have played, while it has room."""
TRIES = 20


class Queue:
    def __init__(self, picks: Picks, added: Added, ahead: int) -> None:
        self._picks, self._added, self._ahead = picks, added, ahead
        self._coming = picks.on_air() + picks.reserved()
        self._outdated = True
        """Whether something has happened that the coming picks did not know of."""
        self._full_at: int | None = None
        """The length at which the queue last took no more."""
        self._hearing: Hearing | None = None
        self._connection: Connection = None
        self._interrupted = True
        self._cut_off = False
        self.wants_start = True
        """Whether MPD is silent for want of a track, and not because someone stopped it."""
        self._resume_at: int | None = None
        self._start_tried = False
        """Whether MPD was just told to play, so that silence means the track failed."""
        self.misses = 0
        """Picks that have come and gone unheard since anything was heard."""

    def attach(self, connection: Connection) -> None:
        self._connection, self._full_at = connection, None
        self._added.recognise(connection)

    def detach(self) -> None:
        """MPD has gone. What happens until the next `follow` is no one's choice."""
        self._interrupted = True
        if self._hearing:
            self._cut_off |= self._hearing.was_playing
            self._hearing.hold()

    def follow(self) -> None:
        """Catch up with MPD, and top its queue up."""
        status, songs = commands.look(self._connection)
        current = songs[0] if "song" in status else None
        if float(status.get("elapsed", 0)) >= INSTANT:
            self.misses = 0
        self._notice_silence(status)
        if self._hearing and (current is None or current["file"] != self._hearing.file):
            self._finish(self._hearing, current)
        if current and status["state"] == "play" and not self._hearing:
            self._begin(current)
        self._interrupted = False
        if self._hearing:
            self._hearing.follow(status)
            songs = songs[1:]
        if self._resume_at is not None:
            songs = commands.songs_from(self._connection, self._resume_at)
        # In random mode there is no next place to fill.
        if status["random"] == "0":
            self._reconcile(songs)
            self._top_up()
            self._trim(PLAYED_KEPT)
        if self._resume_at is not None and self._coming:
            # Removing the picks that failed has moved the rest up.
            self._resume_at = commands.position(self._connection, self._coming[0].id)

    def start(self) -> None:
        """Play from where the music ran out, or else as MPD's own button would."""
        commands.play(self._connection, self._resume_at)
        self._start_tried = True

    def judge(self, kind: str, subject: str) -> None:
        """Like or ban the current track, or its artist. A ban also ends it."""
        hearing = self._hearing
        if not (hearing and hearing.slot.track_id and (subject == "track" or hearing.slot.artist)):
            return
        self._picks.report(kind, hearing.slot, subject=subject)
        self._outdated = True
        self.follow()
        if kind == "banned" and self._hearing is hearing:
            self._interrupted = True
            commands.move_on(self._connection)
            self._start_tried = hearing.was_playing

    def _notice_silence(self, status: Song) -> None:
        length = int(status["playlistlength"])
        if status["state"] == "play":
            self.wants_start, self._resume_at = False, None
        elif status["state"] == "stop" and (self._start_tried or self._ran_out(status)):
            self.wants_start, self._resume_at = True, int(status.get("song", length - 1)) + 1
        elif status["state"] == "stop" and self._cut_off:
            self.wants_start, self._resume_at = True, None
        elif self._resume_at is not None:
            self._resume_at = min(self._resume_at, length)
        self._start_tried = self._cut_off = False

    def _ran_out(self, status: Song) -> bool:
        """Whether MPD stopped by itself, as it does when its last files are missing."""
        if self._hearing is None or self._interrupted or self.wants_start:
            return False
        if "song" in status:
            return "error" in status and self._hearing.was_playing
        if status["consume"] != "0":
            return self._hearing.reached_end or self._hearing.failed
        return bool(self._connection.playlistfind("file", self._hearing.file))

    def _begin(self, song: Song) -> None:
        entry = _claim(self._coming, song)
        if entry is None:
            entry, self._outdated = self._picks.request(song), True
        elif entry.is_pick:
            progress.note(f"{entry.slot.artist} - {entry.slot.title}: {entry.slot.reason}")
        self._picks.report("started", entry.slot)
        self._hearing = Hearing(entry.file, entry.slot)

    def _finish(self, hearing: Hearing, current: Song | None) -> None:
        """Only moving on through the queue is a skip. Stopping, or putting on an album, is not."""
        self._hearing = None
        self.misses += hearing.failed
        if hearing.slot.track_id is None or hearing.failed:
            return
        moved_on = current and any(entry.file == current["file"] for entry in self._coming)
        if hearing.is_play:
            self._picks.report("played", hearing.slot, hearing.seconds)
        elif moved_on and not self._interrupted:
            self._picks.report("skipped", hearing.slot, hearing.seconds)
            self._outdated = True

    def _reconcile(self, songs: list[Song]) -> None:
        """Make the station's queue the same as the coming songs."""
        found = [_claim(self._coming, song) for song in songs]
        # These would not play, or a person removed them or jumped past them.
        self._picks.withdraw(self._coming, shun=True)
        unheard = [entry for entry in self._coming if entry.is_pick]
        self._remove(unheard)
        self.misses += len(unheard)
        self._coming = [entry for entry in found if entry]

        standing = {entry.slot.pick for entry in self._picks.reserved()}
        lapsed = [entry for entry in self._coming if entry.slot.pick not in standing]
        if self._outdated or lapsed or None in found:
            picks = [entry for entry in self._coming if entry.is_pick]
            # A person's own tracks go next, and new picks follow on from them.
            self._picks.withdraw(picks + lapsed)
            self._remove(picks)
            self._coming = [
                entry if entry and entry not in lapsed else self._picks.request(song)
                for song, entry in zip(songs, found, strict=True)
                if not (entry and entry.is_pick)
            ]
            self._outdated = False

    def _top_up(self) -> None:
        for _ in range(self._ahead + TRIES):
            if len(self._coming) >= self._ahead or not self._has_room():
                return
            if (entry := self._picks.next()) is None:
                return
            try:
                id = entry.file and self._added.append(self._connection, entry.file)
            except commands.FullError:
                self._picks.withdraw([entry])
                self._full_at = self._length()
                progress.note("MPD's queue is full. Only Segue's own picks can make room in it.")
                continue
            if id:
                self._coming.append(entry._replace(id=id))
            else:
                self._picks.withdraw([entry], shun=True)

    def _has_room(self) -> bool:
        return self._full_at is None or self._length() < self._full_at or self._trim(kept=0)

    def _length(self) -> int:
        return int(self._connection.status()["playlistlength"])

    def _trim(self, kept: int) -> bool:
        """Remove picks that have played. With no current song, all have that are not to come."""
        status = self._connection.status()
        first = commands.position(self._connection, self._coming[0].id) if self._coming else None
        start = status.get("song", status["playlistlength"] if first is None else first)
        return self._added.trim(self._connection, int(start), kept)

    def _remove(self, entries: list[Entry]) -> None:
        for entry in entries:
            commands.remove(self._connection, entry.id, entry.file)


def _claim(entries: list[Entry], song: Song) -> Entry | None:
    """Take the first entry for the song's file out of the list, with the id that it has now."""
    for place, entry in enumerate(entries):
        if entry.file == song["file"]:
            return entries.pop(place)._replace(id=song["id"])
    return None
