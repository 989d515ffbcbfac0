"""Made-up stations: a catalog, and a log that is drawn from it at known rates."""

from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl

import segue
from segue.schedules.making import make_schedule

TIERS = {"power": (30, 0.12), "current": (90, 0.20), "recurrent": (280, 0.33), "gold": (700, 0.35)}
"""The tracks of each, and its share of the plays."""
CLOCK = [
    f"category={c}" for c in ["power", "gold", "current", "gold", "recurrent", "current", "gold"]
]
STYLES = 6
WEEK = 2800
"""In picks."""
MONDAY = datetime(2027, 3, 1, tzinfo=UTC)


def catalog_of(tiers=TIERS, seed=0):
    """The first two tracks of the first tier are new releases, which the log has not played."""
    rng = np.random.default_rng(seed)
    categories = [name for name, (size, _) in tiers.items() for _ in range(size)]
    artists = rng.integers(len(categories) // 3, size=len(categories))
    numbers = np.arange(len(categories))
    return pl.DataFrame(
        {
            "track_id": [f"t{n}" for n in numbers],
            "artist": [f"Act {artist}" for artist in artists],
            "title": [f"Song {n}" for n in numbers],
            "album": [f"Album {artist}" for artist in artists],
            "genre": [f"Style {artist % STYLES}" for artist in artists],
            "duration": rng.normal(215, 35, len(numbers)).clip(120, 420).round(),
            "category": categories,
            "local": np.where(rng.random(len(numbers)) < 0.17, "yes", "no"),
            "new": numbers < 2,
        }
    )


def log_of(catalog, tiers=TIERS, days=60, seed=0, rest=100):
    """A style lasts about five tracks, and no track returns within `rest` others."""
    rng = np.random.default_rng(seed)
    styles = catalog["genre"].rank("dense").to_numpy() - 1
    members = [np.flatnonzero((catalog["category"] == c) & ~catalog["new"]) for c in tiers]
    drawn = rng.choice(len(tiers), days * 400, p=[share for _, share in tiers.values()])
    last, style, plays = np.full(catalog.height, -(10**6)), 0, []
    for number, tier in enumerate(drawn):
        style = style if rng.random() < 0.8 else rng.integers(STYLES)
        tracks = members[tier]
        weights = (1 + 12 * (styles[tracks] == style)) * (number - last[tracks] > rest) + 1e-9
        running = weights.cumsum()
        plays.append(tracks[running.searchsorted(rng.random() * running[-1])])
        last[plays[-1]] = number
    day = np.arange(len(plays)) // 400
    dates = [MONDAY.date() + timedelta(int(d) - days) for d in day]
    return pl.DataFrame({"playlist": day, "date": dates, "track_id": catalog["track_id"][plays]})


def model_of(catalog, log, name="blend"):
    return segue.fit(segue.Corpus.from_frame(log, catalog), name)


def schedule(model, hours, start=MONDAY, top_of_hour=False, **settings):
    station = model.play(segue.Plan.of(**{"seed": 1, "broadcast": True} | settings))
    station.time = start.timestamp()
    return make_schedule(station, station.time + 3600 * hours, top_of_hour, 10_000)


def overruns_of(schedule):
    """The seconds by which each hour's first track is late."""
    late = pl.col("time") - pl.col("time").dt.truncate("1h")
    hours = schedule.group_by(hour=pl.col("time").dt.truncate("1h"))
    return hours.agg(late.min().dt.total_seconds())["time"]


def gaps_of(track_ids):
    """The picks between each repeat and the play before it."""
    places = pl.DataFrame({"track": track_ids}).with_row_index()
    return places.select(pl.col("index").diff().over("track")).to_series().drop_nulls().to_numpy()


def fullest_band(gaps, width=20):
    """The largest share of the gaps that lie within `width` picks of each other."""
    return np.convolve(np.bincount(gaps), np.ones(width)).max() / len(gaps)


def same_hour_share(schedule):
    """Of the plays, those whose song had the same hour the day before."""
    wall_clock = pl.col("time").dt.replace_time_zone(None)
    hours = schedule.select("artist", "title", hour=wall_clock.dt.truncate("1h"))
    next_day = hours.with_columns(pl.col("hour").dt.offset_by("1d"))
    return hours.join(next_day, on=hours.columns, how="semi").height / hours.height


def spins_of(schedule, catalog, category):
    """For every track of the category, played or not."""
    spins = catalog.filter(category=category).join(
        schedule["track_id"].value_counts(), on="track_id", how="left"
    )
    return spins["count"].fill_null(0)
