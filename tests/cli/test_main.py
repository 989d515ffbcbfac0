import os
import resource
import subprocess
import sys

import pytest
from typer.main import get_command

from segue.cli.main import build_app


def commands_under(command, *words):
    yield words, command
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands_under(inner, *words, name)


COMMANDS = dict(commands_under(get_command(build_app())))
every_command = pytest.mark.parametrize("words", COMMANDS, ids=" ".join)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["generat"], "generat"),
        (["generate", "--form", "x"], "--form"),
        (["generate", "-n", "many"], "-n"),
        (["generate", "--format", "wav"], "m3u"),
        (["radio"], "segue import"),
        (["radio", "--listener", "a", "--listener=b"], "--listener takes one value"),
        (["generate", "-o", "a.m3u", "--output", "b.m3u"], "--output takes one value"),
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


@every_command
def test_only_a_repeatable_option_may_be_given_twice(segue_cli, words):
    for option in COMMANDS[words].params:
        if option.param_type_name == "option" and not option.is_flag:
            once = [option.opts[0], *["1"] * option.nargs]
            status, _, err = segue_cli(*words, *once, *once, "--help")
            assert (status, "takes one value" in err) == (
                (0, False) if option.multiple else (2, True)
            )


@every_command
def test_help_shows_no_value_for_a_flag(segue_cli, words):
    status, out, _ = segue_cli(*words, "--help")
    assert status == 0 and "--help" in out and "<bool" not in out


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
