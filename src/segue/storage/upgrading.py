"""The corpus of an earlier format version, worked out again by today's rules."""

import polars as pl

from segue.importing.assembly import Assembly
from segue.importing.contents import Contents
from segue.importing.tables import Tables


def upgraded_tables(before: Tables) -> dict[str, pl.DataFrame]:
    return Assembly(Contents.of(before)).tables(before)
