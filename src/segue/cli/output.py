"""Results on standard output."""

from typing import TYPE_CHECKING

from segue.cli.options import TableFormat

if TYPE_CHECKING:
    import polars as pl


def print_rows(rows: "pl.DataFrame", format: TableFormat = TableFormat.TABLE) -> None:
    print(rows.write_json() if format is TableFormat.JSON else rows.write_csv())
