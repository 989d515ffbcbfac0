"""Counts what a station played: by track, artist and category, and against its targets."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.core.arrays import Indices, take_rows
from segue.radio.hours import hour_at
from segue.radio.parts import owners_of_hours, present_members
from segue.radio.plan import Plan
from segue.radio.programme import ANY, Daypart, zone_of
from segue.radio.station import Airing

_TEXT, _COUNT, _SHARE = pl.String(), pl.Int64(), pl.Float64()


def count_spins(
    catalog: Catalog, plan: Plan, airings: Sequence[Airing], by: Sequence[str] = ()
) -> dict[str, pl.DataFrame]:
    """`shares`, `categories`, `artists` and `tracks`, each with its `spins` and `share`.

    The categories are the values of the attributes in `by`; by default, of those that the plan
    calls for, or else of `category` or `genre`.
    """
    tracks = catalog.lookup([airing.track_id or "" for airing in airings])
    by = by or [name for name in plan.asked if catalog.has(name)]
    by = by or [name for name in ("category", "genre") if catalog.has(name)][:1]
    named = pl.DataFrame(
        [(airing.track_id, airing.artist, airing.title) for airing in airings],
        dict.fromkeys(("track_id", "artist", "title"), _TEXT),
        orient="row",
    )
    strangers = named.filter(tracks < 0).select(value="artist").drop_nulls()
    artists = pl.concat([_values(catalog, "artist", tracks), strangers]).rename({"value": "artist"})
    categories = [pl.DataFrame(schema={"attribute": _TEXT, "value": _TEXT})]
    for name in by:
        values = _values(catalog, name, tracks)
        categories.append(values.select(pl.repeat(name, values.height).alias("attribute"), "value"))
    columns = {"name": _TEXT, "spins": _COUNT, "share": _SHARE, "target": _SHARE}
    return {
        "shares": pl.DataFrame(
            list(_shares(catalog, plan, airings, tracks)), columns, orient="row"
        ),
        "categories": _tally(pl.concat(categories), len(airings)).sort(
            "attribute", maintain_order=True
        ),
        "artists": _tally(artists, len(airings)),
        "tracks": _tally(named, len(airings)),
    }


def _values(catalog: Catalog, attribute: str, tracks: Indices) -> pl.DataFrame:
    """A row for each value of each play, so that guests and second genres count too."""
    values = catalog.values(attribute)
    codes = take_rows(values.offsets, values.members, tracks[tracks >= 0])[1]
    return catalog.names(attribute).gather(codes).cast(_TEXT).to_frame("value")


def _tally(rows: pl.DataFrame, plays: int) -> pl.DataFrame:
    counts = rows.group_by(rows.columns).agg(spins=pl.len().cast(_COUNT))
    order = [-pl.col("spins"), *rows.columns]
    return counts.with_columns(share=pl.col("spins") / plays).sort(order)


def _shares(
    catalog: Catalog, plan: Plan, airings: Sequence[Airing], tracks: Indices
) -> Iterator[tuple[str, int, float, float]]:
    """Each share and slot is measured over the hours in which it has a target."""
    zone, owners = zone_of(plan.timezone), owners_of_hours(plan)
    parts = owners[[hour_at(airing.time, zone).of_week for airing in airings]]
    targets = [_targets(plan, daypart) for daypart in (*plan.dayparts, Daypart())]
    for name in dict.fromkeys(name for part in targets for name in part if name != ANY):
        wanted = np.array([part.get(name, np.nan) for part in targets])[parts]
        if (applies := ~np.isnan(wanted)).any():
            inside = (present_members(catalog, name)[tracks] & (tracks >= 0))[applies]
            yield name, int(inside.sum()), float(inside.mean()), float(wanted[applies].mean())


def _targets(plan: Plan, daypart: Daypart) -> dict[str, float]:
    clock, shares = plan.programme_in(daypart)
    return {slot: clock.count(slot) / len(clock) for slot in clock} | shares
