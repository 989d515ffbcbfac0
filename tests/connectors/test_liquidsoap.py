import os
import shutil
from contextlib import contextmanager

import httpx

from tests.connectors.servers import SEGUE, free_port, is_open, running, write_music
from tests.waiting import until

STATION = """
settings.init.allow_root.set(true)
%include "segue.liq"
given = environment()
radio = segue(url=given["URL"], token=given["TOKEN"], retry_delay=0.2, given["EMERGENCY"])
radio.on_track(fun (tags) -> print("AIRED #{tags['filename']}"))
output.dummy(fallible=true, radio)
"""


def test_picks_air_and_are_confirmed_with_a_playlist_to_fall_back_on(require, segue_cli, tmp_path):
    require(shutil.which("liquidsoap") and shutil.which("lame"), "Liquidsoap")
    music, emergency = tmp_path / "music: all", tmp_path / "emergency"
    tracks = write_music(music, seconds=0.6, per_artist=2)
    emergency.mkdir()
    shutil.copy(music / next(iter(tracks)), emergency / "spare.mp3")
    assert segue_cli("import", music).status == 0
    assert segue_cli("fit").status == 0
    missing = [file for file, (artist, _) in tracks.items() if artist in ("Ivy", "Juno", "Gale")]
    for file in missing:
        (music / file).unlink()
    token, port = segue_cli("listener", "add", "station").out.strip(), free_port()
    (tmp_path / "segue.liq").write_text(segue_cli("play", "liquidsoap").out)
    (tmp_path / "station.liq").write_text(STATION)
    url, output = f"http://127.0.0.1:{port}", tmp_path / "liquidsoap.log"
    settings = {"URL": url, "TOKEN": token, "EMERGENCY": str(emergency)}

    def aired():
        lines = output.read_text().splitlines()
        return [line.removeprefix("AIRED ") for line in lines if line.startswith("AIRED ")]

    def picks():
        return [file for file in aired() if file.startswith(str(music))]

    def confirmed():
        login = {"Authorization": f"Bearer {token}"}
        log = httpx.get(f"{url}/api/v1/stations/liquidsoap/log", headers=login).json()
        return [track["location"] for track in log["tracks"] if track["state"] == "started"]

    @contextmanager
    def serving():
        with running([*SEGUE, "serve", "--port", str(port)], tmp_path / "segue.log"):
            until(lambda: is_open(port), 300)
            yield

    with running(["liquidsoap", tmp_path / "station.liq"], output, env=os.environ | settings):
        until(aired, 300)  # Liquidsoap first checks its whole standard library.
        assert aired()[0].endswith("spare.mp3")
        with serving():
            until(lambda: len(picks()) >= 6, 120)
            first = until(lambda: len(found := confirmed()) >= 6 and found)
            assert first == picks()[: len(first)] and len(set(first[:6])) == 6
        count = len(aired())
        until(lambda: any(file.endswith("spare.mp3") for file in aired()[count:]))
        with serving():
            until(lambda: len(confirmed()) > len(first) + 1, 120)
            assert confirmed()[: len(first)] == first
    assert token not in output.read_text()
