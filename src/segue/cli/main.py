"""The `segue` command: finds the subcommand, runs it, and turns errors into one line."""

import gc
import os
import pkgutil
import signal
import sys
from contextlib import suppress
from importlib import import_module

import typer

from segue.cli import commands
from segue.cli.reporter import TerminalReporter
from segue.core import progress
from segue.core.errors import SegueError, exit_status


def build_app(wanted: str | None = None) -> typer.Typer:
    """The application; with only the `wanted` command if there is one, which starts sooner."""
    app = typer.Typer(
        add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, name="segue"
    )
    app.callback(help="Playlists and a personal radio, learned from ordered playlists.")(_version)
    modules = {m.name.rstrip("_"): m.name for m in pkgutil.iter_modules(commands.__path__)}
    for name in [wanted] if wanted in modules else modules:
        command: typer.Typer = import_module(f"{commands.__name__}.{modules[name]}").app
        # A module's lone command stands at the top; several make a group.
        if len(command.registered_commands) > 1:
            app.add_typer(command, name=name)
        else:
            app.add_typer(command)
    return app


def run(arguments: list[str]) -> int:
    """Run a command line and return its exit status."""
    progress.report_to(TerminalReporter())
    try:
        app = build_app(arguments[0] if arguments else None)
        return int(app(arguments, prog_name="segue", standalone_mode=False) or 0)
    except SystemExit as stop:
        return int(stop.code or 0)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except typer.TyperException as error:
        # A group that was given no command has printed its help, and has no more to say.
        if message := " ".join(error.format_message().split()):
            progress.note(f"error: {message}")
        return error.exit_code
    except (SegueError, OSError) as error:
        progress.note(f"error: {error}")
        return exit_status(error)
    finally:
        progress.report_to(progress.Reporter())


def main() -> None:
    # Loading numba and Polars makes many objects and no garbage: collect rarely, and not at exit.
    gc.set_threshold(1_000_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    status = run(sys.argv[1:])
    if status:
        # Output that could not be written has had its line; at exit Python would add two more.
        with suppress(OSError):
            sys.stdout.close()
    gc.freeze()
    sys.exit(status)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("segue"))
        raise typer.Exit


def _version(
    version: bool = typer.Option(
        False, "--version", callback=_print_version, is_eager=True, help="Print the version."
    ),
) -> None:
    pass
