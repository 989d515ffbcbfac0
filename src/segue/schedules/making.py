"""Runs a station ahead of time, and dates each track."""

from collections.abc import Iterator
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from segue.core import progress
from segue.core.errors import InputError
from segue.radio.hours import HOUR, hour_at
from segue.radio.playlist import NAMES, note_surprises
from segue.radio.programme import zone_of
from segue.radio.station import Pick, Station

OWN_COLUMNS = ("time", "position", "reason")
LATE = 30
"""The seconds past the top at which an hour has missed it."""


def make_schedule(station: Station, end: float, top_of_hour: bool, most: int) -> pl.DataFrame:
    """From the station's `time` until just after `end`, in no more than `most` tracks."""
    zone, begin = zone_of(station.plan.timezone), station.time
    station.check(end - begin)
    picks: list[Pick] = []
    overruns: list[float] = []
    with progress.task("Scheduling", int((end - begin) // HOUR) + 1) as advance:
        while station.time < end:
            top = min(hour_at(station.time, zone).end, end)
            while station.time < top:
                picks += station.next(left=(top if top_of_hour else end) - station.time)
                if station.shortfall:
                    raise InputError(f"at {_local(station.time, zone)}, {station.shortfall}")
                if len(picks) > most:
                    raise InputError(f"a schedule may have {most:,} tracks; ask for fewer hours")
            overruns.append(station.time - top)
            advance(1)
    note_surprises(station, picks)
    if top_of_hour and (late := sum(overrun > LATE for overrun in overruns)):
        progress.notice(
            f"{late} of {len(overruns)} hours end up to {max(overruns):.0f} seconds past the top: "
            "the tracks that may play have too few different durations."
        )
    tracks = np.array([pick.track for pick in picks], np.int64)
    lengths = station.catalog.durations[tracks]
    starts = np.round((begin + np.cumsum(lengths) - lengths) * 1000).astype(np.int64)
    times = pl.Series("time", starts).cast(pl.Datetime("ms", "UTC"))
    attributes = station.catalog.tracks[tracks]
    return attributes.select(
        times.dt.convert_time_zone(zone.key),
        pl.int_range(1, len(picks) + 1).alias("position"),
        *NAMES,
        pl.Series("reason", [pick.reason for pick in picks], pl.String),
        pl.exclude(*NAMES, *OWN_COLUMNS),
        *(pl.col(name).alias(f"track_{name}") for name in OWN_COLUMNS if name in attributes),
    )


def with_local_times(schedule: pl.DataFrame) -> pl.DataFrame:
    """With `time` as ISO 8601 text that shows the station's wall clock."""
    text = pl.col("time").dt.strftime("%Y-%m-%dT%H:%M:%S%:z")
    return schedule.with_columns(text.str.replace("+00:00", "Z", literal=True))


def by_hour(schedule: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
    """The tracks that begin in each hour, under a name such as "2027-03-01_06".

    The hour that comes again when summer time ends has a "b" after its name.
    """
    hours = schedule.with_columns(_hour=pl.col("time").dt.truncate("1h"))
    named = set()
    for rows in hours.partition_by("_hour", maintain_order=True, include_key=False):
        name = f"{rows['time'][0]:%Y-%m-%d_%H}"
        yield name + "b" * (name in named), rows
        named.add(name)


def _local(time: float, zone: ZoneInfo) -> str:
    return f"{datetime.fromtimestamp(time, zone):%A %Y-%m-%d %H:%M}"
