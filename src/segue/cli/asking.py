"""The question before something that cannot be undone."""

import sys
from collections.abc import Callable
from typing import Annotated

import typer

from segue.cli.output import printable
from segue.core import progress

YesOption = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]


def confirm(question: Callable[[], str], yes: bool, spared: str = "Nothing was removed.") -> None:
    """End the command unless the answer is yes. Without a terminal there is no one to ask."""
    if yes or not (sys.stdin and sys.stdin.isatty()):
        return
    print(f"{printable(question())} [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        progress.note(spared)
        raise typer.Exit(1)
