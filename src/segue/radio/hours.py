"""The hours of a station's wall clock, through changes of summer time."""

from datetime import datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

HOUR = 3600


class Hour(NamedTuple):
    """From `start` until `end`, in Unix seconds."""

    start: float
    end: float
    of_week: int
    """Counted from Monday's midnight."""
    yesterday: tuple[float, float]
    """When the clock last showed this hour. Summer time can make that two hours, or none."""


def hour_at(time: float, zone: ZoneInfo) -> Hour:
    local = datetime.fromtimestamp(time, zone)
    start = time // 1 - 60 * local.minute - local.second
    # Python adds to a local time by the wall clock.
    before = local.replace(minute=0, second=0, microsecond=0, fold=0) - timedelta(days=1)
    yesterday = before.timestamp(), (before + timedelta(hours=1)).timestamp()
    return Hour(start, start + HOUR, 24 * local.weekday() + local.hour, yesterday)
