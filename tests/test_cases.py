"""Small real-world cases that cannot be shipped. Each has a script that checks its result."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

CASES = [
    "cue-sheet",
    "ids-change",
    "mix-repeats",
    "scrobble-servers",
    "stamped-tracklists",
    "title-by-artist",
    "traktor-nml",
    "two-libraries",
    "xml-playlists",
]


@pytest.mark.parametrize("case", CASES)
def test_case(shared, tmp_path, case):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", shared / "cases" / "run", shared / "cases" / case],
        env=os.environ | {"PATH": path, "TMPDIR": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stdout + done.stderr
