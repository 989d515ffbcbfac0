"""Real servers on free loopback ports, and the audio that they play."""

import math
import socket
import struct
import subprocess
import sys
import wave
from contextlib import contextmanager
from pathlib import Path

import httpx
import mpd

from benchmarks.personal_files import write_mp3
from tests.waiting import until

SEGUE = [sys.executable, "-c", "from segue.cli.main import main; main()"]
SUPYSONIC = Path(__file__).parents[2] / ".servers/supysonic/bin"
SUPYSONIC_PASSWORD = "s3cret word"
ARTISTS = ["Aldous", "Björk", "Cosmo", "Dunes", "Ester", "Fjord", "Gale", "Hush", "Ivy", "Juno"]


def write_music(folder, seconds, per_artist=4):
    """Tagged MP3 files of one tone. Returns each (artist, title) by its relative path."""
    folder.mkdir(parents=True, exist_ok=True)
    tone = folder / "tone.wav"
    with wave.open(str(tone), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        cycle = [round(8000 * math.sin(i * math.tau / 20)) for i in range(20)]
        file.writeframes(struct.pack("<20h", *cycle) * round(400 * seconds))
    encode = ["lame", "--quiet", "-b", "8", tone, "-"]
    audio = subprocess.run(encode, check=True, capture_output=True).stdout
    tone.unlink()
    tracks = {}
    for number in range(1, per_artist + 1):
        for artist in ARTISTS:
            title = f'{artist} says "{number}"'
            path = folder / artist / f"{number}, {title}.mp3"
            album = f"{artist} {number % 2}"
            write_mp3(path, audio, artist=artist, title=title, album=album, number=number)
            tracks[str(path.relative_to(folder))] = (artist, title)
    return tracks


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        return listening.getsockname()[1]


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(command, log, **options):
    with (
        log.open("ab") as output,
        subprocess.Popen(command, stdout=output, stderr=output, **options) as process,
    ):
        try:
            yield process
        finally:
            process.kill()


class Mpd:
    PASSWORD = "pa55word"
    LONGEST_QUEUE = 60

    def __init__(self, folder, music):
        self.folder, self.music, self.port = folder, music, free_port()
        self.playlists = folder / "playlists"
        self.playlists.mkdir(parents=True)
        (folder / "mpd.conf").write_text(f"""
            music_directory "{music}"
            playlist_directory "{self.playlists}"
            db_file "{folder}/db"
            sticker_file "{folder}/stickers"
            state_file "{folder}/state"
            bind_to_address "127.0.0.1"
            port "{self.port}"
            password "{self.PASSWORD}@read,add,control,admin"
            max_playlist_length "{self.LONGEST_QUEUE}"
            connection_timeout "3600"
            zeroconf_enabled "no"
            audio_output {{
                type "null"
                name "null"
            }}
        """)

    def start(self):
        command = ["mpd", "--no-daemon", self.folder / "mpd.conf"]
        self._process = subprocess.Popen(command)
        until(lambda: self._process.poll() is not None or is_open(self.port))
        self.user = mpd.MPDClient()
        """A person's own client."""
        self.user.connect("127.0.0.1", self.port)
        self.user.password(self.PASSWORD)
        until(lambda: "updating_db" not in self.user.status())

    def rescan(self):
        self.user.update()
        until(lambda: "updating_db" not in self.user.status())

    def stop(self):
        self.user.disconnect()
        self._process.terminate()
        self._process.wait()


@contextmanager
def supysonic(folder, music):
    """Yields the address of a server that has the users "ada" and "bo"."""
    (folder / "supysonic.conf").write_text(
        f"[base]\ndatabase_uri = sqlite:///{folder}/db\n"
        f"[webapp]\ncache_dir = {folder}/cache\nmount_webui = no\nonline_lyrics = no\n"
        f"[daemon]\nsocket = {folder}/socket\n"
    )
    for step in (
        ["user", "add", "ada", "-p", SUPYSONIC_PASSWORD],
        ["user", "add", "bo", "-p", SUPYSONIC_PASSWORD[::-1]],
        ["folder", "add", "music", music],
        ["folder", "scan", "--foreground", "music"],
    ):
        subprocess.run([SUPYSONIC / "supysonic-cli", *step], cwd=folder, check=True)
    port = free_port()
    place = ["--server", "waitress", "--host", "127.0.0.1", "--port", str(port)]
    with running([SUPYSONIC / "supysonic-server", *place], folder / "log", cwd=folder):
        until(lambda: is_open(port))
        yield f"http://127.0.0.1:{port}"


def as_ada(address, method, **query):
    """A call to Supysonic, as a person's own client would make it."""
    login = {"u": "ada", "p": SUPYSONIC_PASSWORD, "v": "1.12.0", "c": "test", "f": "json"}
    reply = httpx.get(f"{address}/rest/{method}.view", params=login | query).json()
    assert reply["subsonic-response"]["status"] == "ok", reply
    return reply["subsonic-response"]
