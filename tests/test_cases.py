"""Small real-world cases that cannot be shipped. Each has a script that checks its result."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CASES = [
    "apev2-tags",
    "azuracast-timeline",
    "big-artist-daily",
    "code-pages",
    "cue-sheet",
    "full-queue",
    "ids-change",
    "live-names",
    "mix-repeats",
    "picard-artists-tag",
    "scrobble-servers",
    "second-genre",
    "spinitron-blocks",
    "stamped-tracklists",
    "title-by-artist",
    "traktor-nml",
    "two-libraries",
    "unmatched-not-listed",
    "unrelated-picks",
    "waiting-request",
    "worded-times",
    "xml-playlists",
]


@pytest.mark.parametrize("case", CASES)
def test_case(shared, require, tmp_path, case):
    if case == "full-queue":
        require(shutil.which("mpd") and shutil.which("mpc"), "MPD and mpc")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", shared / "cases" / "run", shared / "cases" / case],
        env=os.environ | {"PATH": path, "TMPDIR": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stdout + done.stderr
