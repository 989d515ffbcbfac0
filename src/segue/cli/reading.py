"""The options of commands that read files."""

from typing import Annotated, Any

from typer import Option

from segue.cli.pairs import single


def read_options(
    column: Annotated[
        list[str] | None,
        Option(metavar="OURS=THEIRS", help="Name a column, as in artist=Performer. Repeatable."),
    ] = None,
    encoding: Annotated[
        str | None, Option(help="Such as cp1251, where names come out garbled.")
    ] = None,
    timezone: Annotated[
        str | None, Option(help="The zone of times that name none, such as Europe/Paris.")
    ] = None,
    date_format: Annotated[
        str | None, Option(help="day-first, month-first, or a pattern such as '%d/%m/%Y %H:%M'.")
    ] = None,
    gap: Annotated[
        float, Option(metavar="MINUTES", help="A longer silence ends a play log's sequence.")
    ] = 30,
) -> dict[str, Any]:
    """As `segue.read` takes them."""
    columns = single("--column", column, "a pair such as artist=Performer")
    times = {"timezone": timezone, "date_format": date_format, "gap_minutes": gap}
    return {"columns": columns, "encoding": encoding, **times}
