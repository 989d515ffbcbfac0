"""Options that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from typer import Option

Command: TypeAlias = Callable[..., None]
TableFormat: TypeAlias = Literal["table", "json", "csv"]

LibraryOption = Annotated[
    Path | None,
    Option(
        "--library",
        envvar="SEGUE_LIBRARY",
        metavar="DIR",
        help="The library folder. By default, Segue's folder among the platform's data.",
    ),
]
ModelOption = Annotated[
    str,
    Option("--model", help="blend, hierarchical, multi-hop, single-hop, hmm or best-playlists."),
]
SeedOption = Annotated[
    int | None, Option("--seed", min=0, help="The same seed gives the same result.")
]
TableFormatOption = Annotated[TableFormat, Option("--format", help="How to print the rows.")]
OutputOption = Annotated[
    Path | None, Option("--output", "-o", metavar="FILE", help="Write to this file.")
]
PrefixOption = Annotated[
    list[str] | None,
    Option(
        "--prefix",
        metavar="OLD=NEW",
        help="Rename a folder in the tracks' paths, for a phone or a container. Repeatable.",
    ),
]
WhoseOption = Annotated[
    str | None,
    Option("--listener", metavar="NAME", help="Whose taste to follow, if there are several."),
]
TasteOption = Annotated[
    int | None, Option(metavar="N", help="Keep to one of `segue listener tastes`.")
]


def with_options(
    group: Callable[..., Any], omit: tuple[str, ...] = ()
) -> Callable[[Command], Command]:
    """Give a command the parameters of `group` as options. Its first parameter gets the result."""
    shared = {n: p for n, p in inspect.signature(group).parameters.items() if n not in omit}

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**options: Any) -> None:
            command(group(**{name: options.pop(name) for name in shared}), **options)

        _, *own = inspect.signature(command).parameters.values()
        parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *shared.values())]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate
