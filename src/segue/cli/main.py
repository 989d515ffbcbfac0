"""The `segue` command: finds the subcommand, runs it, and turns errors into one line."""

import gc
import os
import pkgutil
import signal
import sys
from collections import Counter
from contextlib import suppress
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption

from segue.cli import commands
from segue.cli.reporter import TerminalReporter
from segue.core import progress
from segue.core.errors import SegueError, exit_status


class _Command(TyperCommand):
    """Typer would show a flag as taking a `<bool>`, and keep the last of an option's two values."""

    def get_params(self, ctx: Any) -> list[Any]:
        parameters = super().get_params(ctx)
        for option in parameters:
            if isinstance(option, TyperOption) and option.is_flag:
                option.metavar = ""
        return parameters

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            single = isinstance(option, TyperOption) and not (option.multiple or option.is_flag)
            if single and times > 1:
                ctx.fail(f"{option.opts[0]} takes one value, but was given {times} times")
        return super().parse_args(ctx, args)


class _Group(TyperGroup, _Command):
    pass


def build_app(wanted: str | None = None) -> typer.Typer:
    """The application; with only the `wanted` command if there is one, which starts sooner."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        name="segue",
        cls=_Group,
    )
    app.callback(help="Playlists and a personal radio, learned from ordered playlists.")(_version)
    modules = {m.name.rstrip("_"): m.name for m in pkgutil.iter_modules(commands.__path__)}
    for name in [wanted] if wanted in modules else modules:
        command: typer.Typer = import_module(f"{commands.__name__}.{modules[name]}").app
        for registered in command.registered_commands:
            registered.cls = _Command
        # A module's lone command stands at the top; several make a group.
        if len(command.registered_commands) > 1:
            app.add_typer(command, name=name, cls=_Group)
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
