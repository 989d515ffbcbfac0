"""Schedules and reports, for every interface."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from math import inf
from numbers import Real
from zoneinfo import ZoneInfo

import polars as pl

from segue.catalog.catalog import Catalog
from segue.core import progress
from segue.core.errors import InputError, NotFoundError
from segue.radio.hours import HOUR, hour_at
from segue.radio.plan import Plan
from segue.radio.programme import zone_of
from segue.radio.station import Airing, Station
from segue.schedules.making import make_schedule
from segue.schedules.spins import count_spins
from segue.schedules.store import ScheduleStore
from segue.storage.store import Store

MOST_HOURS = 366 * 24
REMEMBERED = 20_000
"""Plays before a schedule that bear on its turnover: some seven weeks."""
YEARS = range(1971, 2200)

Moment = datetime | str | None


class Schedules:
    def __init__(self, store: Store, open_station: Callable[[Plan, str | None], Station]) -> None:
        self._store, self._open = store, open_station
        self._stored = ScheduleStore(store.database)

    def make(
        self,
        plan: Plan,
        start: Moment,
        hours: float,
        *,
        who: str | None,
        station_id: str | None,
        top_of_hour: bool,
        keep: bool,
        most: int,
        deliver: Callable[[pl.DataFrame], object] | None,
    ) -> pl.DataFrame:
        """With a `station_id`, it goes on from that station's past, and may `keep` the result."""
        if not isinstance(hours, Real) or not 0 < hours <= MOST_HOURS:
            raise InputError(f"hours must be above 0 and at most {MOST_HOURS:,}, not {hours!r}")
        plan, zone = replace(plan, broadcast=True), zone_of(plan.timezone)
        begin = self._next_start(who, station_id, zone) if start is None else _seconds(start, zone)
        span = begin, _later(begin, float(hours), zone)
        station = self._open(plan, who)
        past = self._past(who, station_id, begin) if station_id else []
        _resume(station, past, begin)
        rows = make_schedule(station, span[1], top_of_hour, most)
        if deliver:
            deliver(rows)
        if station_id and keep:
            self._stored.replace(who, station_id, plan, span, _airings(station.catalog, rows))
            if self._stored.scheduled(who, station_id, span[1], inf, last=1).airings:
                progress.notice(
                    "Later hours were scheduled before these. "
                    "Schedule them again for the rules to hold where the two meet."
                )
        return rows

    def report(
        self,
        catalog: Catalog,
        who: str | None,
        station_id: str,
        start: Moment,
        end: Moment,
        by: Sequence[str],
        scheduled: bool,
    ) -> dict[str, pl.DataFrame]:
        """Of what the live station has aired; if there is none, of what was scheduled."""
        plan, airings = self._stored.aired(who, station_id, -inf, inf)
        if scheduled or plan is None:
            plan, airings = self._stored.scheduled(who, station_id, -inf, inf)
        if plan is None:
            whose = "; for a live station, name its listener" if who is None else ""
            raise NotFoundError(f"nothing was scheduled for the station {station_id!r}{whose}")
        zone = zone_of(plan.timezone)
        first = -inf if start is None else _seconds(start, zone)
        last = inf if end is None else _seconds(end, zone)
        within = [airing for airing in airings if first <= airing.time < last]
        return count_spins(catalog, plan, self._current(within), by)

    def _next_start(self, who: str | None, station_id: str | None, zone: ZoneInfo) -> float:
        """Where the last schedule ends; or if that has passed, the next whole hour."""
        now = time.time()
        latest = self._stored.scheduled(who, station_id or "", -inf, inf, last=1).airings
        if latest and (end := _end_of(latest[0])) > now:
            hour = hour_at(end, zone)
            return hour.start if latest[0].time < hour.start else end
        return hour_at(now, zone).end

    def _past(self, who: str | None, station_id: str, until: float) -> list[Airing]:
        """What aired, and for the times of which that is not known, what was scheduled."""
        aired = self._stored.aired(who, station_id, -inf, until).airings
        planned = self._stored.scheduled(who, station_id, -inf, until, REMEMBERED).airings
        if aired:
            before = [airing for airing in planned if _end_of(airing) <= aired[0].time]
            planned = before + aired + [a for a in planned if a.time > aired[-1].time]
        return self._current(planned)

    def _current(self, airings: list[Airing]) -> list[Airing]:
        """With the ids that the tracks have today."""
        ids = list({airing.track_id for airing in airings if airing.track_id})
        now_called = dict(zip(ids, self._store.resolve(ids), strict=True))
        return [a._replace(track_id=now_called.get(a.track_id or "")) for a in airings]


def _resume(station: Station, past: list[Airing], begin: float) -> None:
    """Only the end of the past can matter to the rules. The rest just tells what has rested."""
    first, seconds = len(past), 0.0
    while first and (seconds <= station.reach or len(past) - first <= station.rules.gap):
        first -= 1
        seconds += past[first].seconds or 0
    earlier = [(airing.track_id, airing.time) for airing in past[:first]]
    station.replay(past[first:], earlier=earlier)
    station.time = max(begin, _end_of(past[-1])) if past else begin


def _airings(catalog: Catalog, rows: pl.DataFrame) -> list[Airing]:
    seconds = catalog.durations[catalog.indices(rows["track_id"])].tolist()
    album = pl.col("album").cast(pl.String) if "album" in rows else pl.lit(None).alias("album")
    columns = rows.select(
        "track_id", "artist", "title", album, pl.col("time").dt.epoch("ms") / 1000
    )
    return [
        Airing(track_id, length, artist=artist, title=title, album=album, time=began)
        for (track_id, artist, title, album, began), length in zip(
            columns.rows(), seconds, strict=True
        )
    ]


def _later(begin: float, hours: float, zone: ZoneInfo) -> float:
    """Whole days go by the wall clock, so that daily logs still meet at midnight in summer."""
    if hours % 24:
        return begin + hours * HOUR
    return (datetime.fromtimestamp(begin, zone) + timedelta(hours=hours)).timestamp()


def _end_of(airing: Airing) -> float:
    return airing.time + (airing.seconds or 0)


def _seconds(moment: datetime | str, zone: ZoneInfo) -> float:
    """A time that names no zone is in the station's."""
    try:
        when = moment if isinstance(moment, datetime) else datetime.fromisoformat(str(moment))
    except ValueError:
        when = None
    if when is None or when.year not in YEARS:
        raise InputError(f"{str(moment)!r} is not a time such as 2027-03-01T06:00")
    return when.replace(tzinfo=when.tzinfo or zone).timestamp()
