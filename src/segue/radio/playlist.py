"""A playlist of a given size from a station."""

from collections.abc import Sequence
from numbers import Real

import numpy as np
import polars as pl

from segue.catalog.catalog import UNKNOWN_DURATION, Catalog
from segue.core import progress
from segue.core.errors import InputError
from segue.radio.plan import MOST_TRACKS
from segue.radio.station import Pick, Station

USUAL_LENGTH = 30
MOST_MINUTES = 1_000_000
LONGEST_PATH = 1_000
DISTINCT_UP_TO = 1_000
BATCH = 1_000
NAMES = ("track_id", "artist", "title")
DETAILS = ("album", "genre", "duration", "location")


def make_playlist(
    station: Station,
    n: int | None = None,
    minutes: float | None = None,
    to: str | None = None,
    most: int = MOST_TRACKS,
) -> pl.DataFrame:
    """`n` tracks, or enough to fill `minutes`, ending on the track `to` if one is given.

    It is an error if that takes more than `most` tracks.
    """
    if n is not None and minutes is not None:
        raise InputError("give a number of tracks or of minutes, not both")
    if minutes is not None and not (isinstance(minutes, Real) and 0 < minutes <= MOST_MINUTES):
        raise InputError(f"minutes must be above 0 and at most {MOST_MINUTES:,}, not {minutes!r}")
    if n is None and minutes is None:
        n = USUAL_LENGTH
    seconds = 60 * (minutes or 0)
    size = int(seconds / UNKNOWN_DURATION) + 1 if n is None else n
    most = most if to is None else min(most, LONGEST_PATH)
    if n is not None and not (isinstance(n, int | np.integer) and 1 <= n <= most):
        raise InputError(f"the number of tracks must be from 1 to {most:,}, not {size!r}")
    durations = station.catalog.durations
    station.check(seconds or size * float(durations.mean()))
    station.avoid_repeats(min(size if n else 2 * size, DISTINCT_UP_TO))

    if to is not None:
        picks = station.route(to, n, seconds, most)
    else:
        picks = station.fill(seconds, most + 1) if n is None else _for_count(station, n)
    if station.shortfall:
        raise InputError(station.shortfall)
    if len(picks) > most:
        raise InputError(f"{minutes:g} minutes take more than {most:,} tracks, which is the limit")
    note_surprises(station, picks)
    return picks_frame(station.catalog, picks)


def picks_frame(catalog: Catalog, picks: Sequence[Pick]) -> pl.DataFrame:
    details = [name for name in DETAILS if catalog.has(name)]
    tracks = catalog.tracks.select(*NAMES, *details)
    return tracks[np.array([pick.track for pick in picks], np.int64)].select(
        pl.int_range(1, len(picks) + 1).alias("position"),
        *NAMES,
        pl.Series("reason", [pick.reason for pick in picks], pl.String),
        *details,
    )


def _for_count(station: Station, n: int) -> list[Pick]:
    picks: list[Pick] = []
    with progress.task("Choosing tracks", n) as advance:
        while len(picks) < n and (batch := station.next(min(BATCH, n - len(picks)))):
            picks += batch
            advance(len(batch))
    return picks


def note_surprises(station: Station, picks: Sequence[Pick]) -> None:
    for notice in station.notices:
        progress.notice(notice)
    if relaxed := sum(1 for pick in picks if pick.relaxed):
        progress.notice(
            f"{relaxed} of {len(picks)} tracks relax a rotation rule; see their reasons."
        )
