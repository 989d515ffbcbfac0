import signal
import threading
from contextlib import contextmanager, suppress

import pytest
from mpd import CommandError

from segue.connectors.mpd import player, queue
from segue.connectors.mpd import sync as module
from segue.connectors.mpd.picks import Picks
from segue.live.stations import LiveStations
from segue.radio.personal.event import Event
from segue.radio.plan import Plan
from tests.connectors.servers import SEGUE, running
from tests.waiting import until


def test_the_library_and_playlists(mpd, music, sync, library, monkeypatch):
    monkeypatch.setattr(module, "PAGE", 7)
    tracks = music[1]
    files = list(tracks)[::-3]
    (mpd.playlists / "Sunday é.m3u").write_text("\n".join([*files, "gone.mp3"]), "utf-8")
    assert sync("mpd") == {
        "tracks": 40,
        "playlists stored": 1,
        "skipped: a stream, or an untagged or missing file": 1,
    }
    corpus = library.corpus()
    played = corpus.tracks[corpus.playlist(0)].select("artist", "title").rows()
    assert played == [tracks[file] for file in files]
    assert set(library.snapshot().external_ids("mpd")["external_id"]) == set(tracks)
    assert corpus.tracks["owned"].all()
    assert mpd.PASSWORD not in str(library.syncs.remembered())


def test_refusals(mpd, segue_cli, monkeypatch):
    monkeypatch.setenv("MPD_HOST", "wr0ng@127.0.0.1")
    status, _, err = segue_cli("sync", "mpd")
    assert status == 1 and "incorrect password" in err and "wr0ng" not in err
    mpd.stop()
    status, _, err = segue_cli("play", "mpd", "--listener", "ada")
    mpd.start()
    assert (status, err) == (1, f"error: MPD at 127.0.0.1:{mpd.port}: Connection refused\n")


class Room:
    """MPD with Segue playing through it, as a person sees them."""

    def __init__(self, mpd, library):
        self.mpd, self.library = mpd, library
        self.looks = 0

    @contextmanager
    def playing(self):
        playing = player.Player(self.library, Picks(self.library, "ada", Plan()), 2)
        step = playing._step

        def counted(*arguments):
            step(*arguments)
            self.looks += 1

        playing._step = counted
        thread = threading.Thread(target=playing.run)
        thread.start()
        try:
            yield
            assert thread.is_alive()
        finally:
            playing.stopping.set()
            thread.join()

    def seen(self):
        """Wait until Segue has dealt with MPD as it is now. One look may be under way already."""
        enough = self.looks + 2
        until(lambda: self.looks >= enough)

    def files(self):
        return [song["file"] for song in self.mpd.user.playlistinfo()]

    def coming(self):
        """The current file and those after it."""
        self.mpd.user.command_list_ok_begin()
        self.mpd.user.status(), self.mpd.user.playlistinfo()
        status, songs = self.mpd.user.command_list_end()
        return [song["file"] for song in songs[int(status.get("song", 0)) :]]

    def settled(self, condition=lambda files: True):
        def check():
            files = self.coming()
            is_playing = self.mpd.user.status()["state"] == "play"
            return is_playing and len(files) == 3 and condition(files) and files

        return until(check)

    def events(self, kind):
        return self.library.listeners.events("ada").filter(kind=kind)

    def move_on(self, after_seconds):
        self.mpd.user.seekcur(after_seconds)
        self.seen()
        self.mpd.user.next()


@pytest.fixture
def quiet_room(mpd, sync, library, monkeypatch):
    monkeypatch.setattr(player, "TICK", 0.1)
    monkeypatch.setattr(player, "SETTLE", 0.1)
    sync("mpd")
    library.listeners.ensure("ada")
    return Room(mpd, library)


@pytest.fixture
def room(quiet_room):
    with quiet_room.playing():
        quiet_room.settled()
        yield quiet_room


def test_skips_and_plays_are_told_apart(room, music, monkeypatch):
    monkeypatch.setattr(queue, "PLAYED_KEPT", 1)
    skipped, played, _ = room.coming()
    room.move_on(10)
    until(lambda: room.events("skipped").height)
    room.settled(lambda files: files[0] == played)
    room.mpd.user.seekcur(59.5)
    until(lambda: room.events("played").height)
    assert room.events("played")["title"].to_list() == [music[1][played][1]]
    ((title, seconds),) = room.events("skipped").select("title", "seconds").rows()
    assert title == music[1][skipped][1] and 10 <= seconds < 30
    until(lambda: not room.mpd.user.playlistfind("file", skipped))


def test_a_persons_own_tracks_go_first_and_count_in_the_rules(room, music):
    playing = room.coming()[0]
    theirs = [f for f in music[1] if f.startswith("Ivy" if "Ivy" not in playing else "Juno")]
    for file in theirs:
        room.mpd.user.add(file)
    until(lambda: room.coming() == [playing, *theirs])
    for place in range(4):
        room.mpd.user.next()
        until(lambda place=place: room.coming()[0] == theirs[place])
        room.seen()
    artist = music[1][theirs[0]][0]
    assert [music[1][file][0] == artist for file in room.settled()] == [True, False, False]
    assert [song["file"] for song in room.mpd.user.playlistinfo()][1:5] == theirs


def test_a_cleared_queue_is_filled_again_and_stays_silent(room):
    room.mpd.user.seekcur(10)
    room.mpd.user.clear()
    until(lambda: len(room.coming()) == 2)
    room.seen()
    assert room.mpd.user.status()["state"] == "stop" and len(room.coming()) == 2
    room.mpd.user.play()
    room.settled()
    assert room.events("skipped").is_empty()


@pytest.mark.parametrize("consume", [0, 1])
def test_missing_files_are_passed_over(room, consume):
    room.mpd.user.consume(consume)
    for _ in range(3):
        until(lambda: float(room.mpd.user.status().get("elapsed", 0)) > 0.1)
        passed = room.settled()
        for file in passed[1:]:
            (room.mpd.music / file).unlink(missing_ok=True)
        room.mpd.user.seekcur(59.7)
        room.settled(set(passed).isdisjoint)
    assert room.events("skipped").is_empty()


def test_a_ban_gets_past_a_missing_file(room, music):
    first = room.coming()[0]
    spared = [
        file for file in music[1] if file.startswith(("Ivy", "Juno", "Gale", "Hush", "Dunes"))
    ]
    for file in set(music[1]) - {first, *spared}:
        (room.mpd.music / file).unlink()
    room.mpd.user.sendmessage("segue", "ban")
    room.settled(lambda files: files[0] in spared and files[0] != first)


def test_it_waits_for_a_music_folder_that_has_gone(room, monkeypatch):
    notes = []
    monkeypatch.setattr(player.progress, "note", notes.append)
    away = room.mpd.music.rename(room.mpd.music.with_name("away"))
    with suppress(CommandError):
        room.mpd.user.next()
    until(lambda: any("plays none" in note for note in notes))
    away.rename(room.mpd.music)
    until(lambda: float(room.mpd.user.status().get("elapsed", 0)) > 0.3)


def test_a_restart_of_mpd_changes_nothing(room):
    room.mpd.user.seekcur(10)
    before = room.coming()
    room.mpd.stop()
    room.mpd.start()
    until(lambda: room.mpd.user.channels())
    assert room.settled() == before and room.events("skipped").is_empty()
    room.move_on(10)
    room.settled(lambda files: files[0] == before[1])
    until(lambda: room.events("skipped").height)


def test_the_music_goes_on_after_an_mpd_that_forgot_its_queue(room):
    room.mpd.stop()
    (room.mpd.folder / "state").unlink()
    room.mpd.start()
    room.settled()


def test_the_queue_stays_bounded_over_restarts_of_either_program(quiet_room, music, monkeypatch):
    monkeypatch.setattr(queue, "PLAYED_KEPT", 2)
    room, theirs = quiet_room, list(music[1])[:3]
    for file in theirs:
        room.mpd.user.add(file)
    room.mpd.user.play(2)
    for round in range(4):
        with room.playing():
            room.settled()
            room.move_on(40)
            room.seen()
            room.settled()
        room.mpd.user.next()  # The music goes on without Segue.
        if round % 2:
            room.mpd.stop()
            room.mpd.start()
    with room.playing():
        room.seen()
        room.settled()
    assert room.files()[:3] == theirs and len(room.files()) == 3 + 2 + 3


def test_a_full_queue_gives_up_only_picks_that_have_played(quiet_room, music):
    room, longest = quiet_room, quiet_room.mpd.LONGEST_QUEUE
    theirs = (list(music[1]) * 2)[:longest]
    for file in theirs:
        room.mpd.user.add(file)
    room.mpd.user.play(longest - 1)
    with room.playing():
        room.seen()
        assert room.files() == theirs
        room.mpd.user.delete((0, 3))
        for _ in range(4):
            following = room.settled()[1]
            room.move_on(40)
            room.settled(lambda files, following=following: files[0] == following)
        assert room.files()[:-3] == theirs[3:]


def test_bans_and_likes(room, music):
    first, second, _ = room.coming()
    banned = music[1][second][0]
    room.library.listeners.record("ada", Event("banned", "artist", artist=banned))
    room.settled(lambda files: second not in files)
    room.mpd.user.sendmessage("segue", "like")
    room.mpd.user.sendmessage("segue", "ban")
    room.settled(lambda files: files[0] != first)
    title = music[1][first][1]
    assert room.events("liked")["title"].to_list() == [title]
    assert title in room.events("banned")["title"]


def test_it_follows_mpds_library(room, music):
    playing, gone, _ = room.coming()
    (room.mpd.music / gone).unlink()
    room.mpd.rescan()
    until(lambda: room.library.snapshot().external_ids("mpd").height == 39)
    room.settled(lambda files: files[0] == playing and gone not in files)


def test_the_command_steers_stops_cleanly_and_resumes(mpd, music, library, tmp_path):
    mpd.user.random(1)
    room, start = Room(mpd, library), next(iter(music[1]))
    command = [*SEGUE, "play", "mpd"]
    library.listeners.ensure("ada")
    command += ["--from", " - ".join(music[1][start])]
    queues = []
    for log in (tmp_path / "first", tmp_path / "second"):
        with running(command, log) as process:
            until(lambda: mpd.user.channels(), 180)
            mpd.user.sendmessage("segue", "hello")  # It is read after a look at the queue.
            until(lambda log=log: "Unknown message" in log.read_text())
            queues.append(room.settled())
            process.send_signal(signal.SIGTERM)
            assert process.wait() == 0
    assert queues[0][0] == queues[1][0] == start and len(mpd.user.playlistinfo()) == 3
    log = LiveStations(library).history("ada", "mpd", 10)
    assert [slot.state for slot in log] == ["started", "reserved", "reserved"]
    assert "where you asked to start" in (tmp_path / "first").read_text()
