import os
import resource
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["generat"], "generat"),
        (["generate", "--form", "x"], "--form"),
        (["generate", "-n", "many"], "-n"),
        (["generate", "--format", "wav"], "m3u"),
        (["radio"], "--listener"),
    ],
)
def test_a_mistyped_command_gets_one_line_and_status_2(segue_cli, arguments, cause):
    status, out, err = segue_cli(*arguments)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert err.startswith("error: ") and cause in err


@pytest.mark.parametrize(("arguments", "listed"), [([], "generate"), (["listener"], "export")])
def test_a_group_without_a_command_prints_its_help(segue_cli, arguments, listed):
    _, out, err = segue_cli(*arguments)
    assert listed in out and not err


@pytest.mark.parametrize("unbuffered", ["1", ""])
def test_output_that_is_cut_short_is_an_error(tmp_path, unbuffered):
    (tmp_path / "plays.csv").write_text("playlist,artist,title\n" + "1,Toto,Africa\n" * 100)
    program = "from segue.cli.main import main; main()"
    with (tmp_path / "out.csv").open("wb") as out:
        done = subprocess.run(
            [sys.executable, "-B", "-c", program, "convert", tmp_path / "plays.csv"],
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (512, 512)),
            stdout=out,
            stderr=subprocess.PIPE,
            text=True,
        )
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
