"""A music server's whole library, read page by page, as tracks that the user owns."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeAlias

import polars as pl

from segue.catalog.patterns import FOLDER
from segue.connectors.run import Run
from segue.core import progress
from segue.core.errors import ServiceError
from segue.core.http import Json
from segue.formats import entries
from segue.formats.classify import TRACK_COLUMNS
from segue.formats.parsing.records import flatten
from segue.formats.reading import Reading
from segue.storage.snapshot import ServerIds

if TYPE_CHECKING:
    from segue.radio.plan import Plan
    from segue.radio.station import Station

Page: TypeAlias = Callable[[int], Sequence[Json]]
"""Some records from an offset on; none past the end."""

ATTEMPTS = 3
PRESENT = "yes"
"""Each track of a server has this in a column named after the service."""
LIBRARY = "library"
"""The attribute that names a track's library, on a server that has several."""
ARTISTS = "artists"
"""The key under which a service's shared state holds each artist's name, by the server's id."""
_PAGE = "page "


def read_pages(run: Run, page: Page, fields: entries.Fields) -> pl.DataFrame:
    """Every record as a row of text. `fields` maps them, and its "id" names their key.

    Pages are stored as they come, so an interrupted run goes on where it stopped.
    """
    for _ in range(ATTEMPTS):
        records = _all_records(run, page, entries.field_names(fields), str(fields["id"]))
        if records is not None:
            if records.is_empty():
                raise ServiceError(f"{run.service} lists no tracks; has it scanned its music?")
            return entries.mapped(records.with_columns(line=pl.row_index() + 1), fields)
        run.state.clear(_PAGE)
    raise ServiceError(f"the library of {run.service} keeps changing; sync after its scan ends")


def is_interrupted(run: Run) -> bool:
    """Whether an earlier run has left pages to go on from."""
    return run.state.get(f"{_PAGE}{0:010}") is not None


def store(run: Run, rows: pl.DataFrame, kept: pl.DataFrame | None = None) -> None:
    """Make the rows of `read_pages` the server's tracks, in place of all that are not `kept`."""
    tracks = described(run.service, rows.filter(pl.col("skip").is_null()))
    run.tally["tracks"] = len(tracks)
    if LIBRARY in rows:
        tracks = tracks.with_columns(rows.filter(pl.col("skip").is_null())[LIBRARY])
    if kept is not None and kept.height:
        kept = kept.select(name for name in tracks.columns if name in kept)
        tracks = pl.concat([kept, tracks], how="diagonal_relaxed")
    tracks = tracks.with_columns(pl.lit(PRESENT).alias(run.service), owned=True)
    if FOLDER in rows:
        tracks = tracks.with_columns(rows.filter(pl.col("skip").is_null())[FOLDER])
    skipped = entries.skips(rows, "skip", "entry")
    run.add([Reading(run.service, run.service, tracks=tracks, skipped=skipped)])
    run.state.clear(_PAGE)


def described(service: str, rows: pl.DataFrame) -> pl.DataFrame:
    """The track columns of mapped rows, with their types."""
    rows = rows.with_columns(external_id=f"{service}:" + pl.col("id"))
    names = entries.typed(rows.select(c for c in TRACK_COLUMNS if c in rows).drop("external_id"))
    # An id stays as the server spells it, where a name is trimmed and normalised.
    return names.with_columns(rows["external_id"])


def on_server(service: str, plan: "Plan") -> "Plan":
    """The plan, kept to the tracks of one server."""
    return plan.changed(allow={**plan.steering.allow, service: [PRESENT]})


def keep_to(station: "Station", ids: ServerIds) -> None:
    """Keep a station to the tracks that one account of a server is shown."""
    tracks = station.catalog.tracks["track_id"]
    station.playable.keep_to(
        tracks.is_in(pl.Series(list(ids.ids), dtype=pl.String).implode()).to_numpy()
    )


def _all_records(run: Run, page: Page, paths: list[str], key: str) -> pl.DataFrame | None:
    """None if records came or went before the place reached, so that some would be missed."""
    schema = dict.fromkeys(paths, pl.String)
    pages = [pl.DataFrame(stored, schema) for stored in run.state.under(_PAGE).values()]
    count = sum(map(len, pages))
    with progress.task(f"Reading the library of {run.service}") as advance:
        while True:
            # Each page begins with the last record of the one before, which shows any shift.
            overlap = min(count, 1)
            records = flatten(page(count - overlap), paths).select(paths)
            if overlap and (records.is_empty() or records[key][0] != pages[-1][key][-1]):
                return None
            records = records.slice(overlap)
            if records.is_empty():
                return pl.concat([*pages, records], rechunk=True)
            run.state.update({f"{_PAGE}{count:010}": records.to_dict(as_series=False)})
            pages.append(records)
            count += len(records)
            advance(len(records))
