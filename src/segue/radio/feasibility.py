"""Finds, before a station starts, the category that is too small for what its plan asks."""

from collections.abc import Iterator
from math import ceil, inf

import numpy as np

from segue.core.arrays import Indices, Mask
from segue.core.errors import InputError
from segue.core.wording import counted
from segue.radio.hours import HOUR
from segue.radio.parts import Part, Week, members_of
from segue.radio.rules import Limit, Rules

SHARE_TOLERANCE = 0.02


def check_plan(week: Week, rules: Rules, seconds: float = inf) -> None:
    """Raises `InputError` if a run of `seconds` could not keep the clock, shares and rules."""
    problems = [
        f"the daypart {label} never applies, as earlier ones have all its hours; put it first"
        for label in week.hidden
    ]
    problems += [
        problem if part.label is None else f"in the daypart {part.label}, {problem}"
        for part in week.parts
        for problem in _problems(week, part, rules, seconds)
    ]
    if problems:
        raise InputError(f"the plan cannot be met: {'; '.join(problems[:5])}")


def _problems(week: Week, part: Part, rules: Rules, seconds: float) -> Iterator[str]:
    playable = week.within(part.allowed)
    if part.allowed is not None and not playable.any():
        yield "the filters leave no track to play"
        return
    demands = {slot: part.clock.count(slot) / len(part.clock) for slot in part.clock}
    for name, share in part.shares.items():
        demands[name] = max(share, demands.get(name, 0))
    possible = part.rates > 0
    if part.label and part.allowed is not None and not part.clock:
        tracks = np.flatnonzero(possible).astype(np.int32)
        if lack := _lack(week, part, rules, tracks, 1, seconds):
            yield f"what the filters leave is too small: {lack}"
    for name, share in demands.items():
        if not week.members(name).any():
            members_of(week.catalog, name)  # Raises with what may have been meant.
        tracks = np.flatnonzero(week.members(name) & possible).astype(np.int32)
        if share and not len(tracks):
            yield f"{name} has no track that may play"
        elif share and (lack := _lack(week, part, rules, tracks, share, seconds)):
            yield f"{name} is too small: {lack}"
        elif name in part.shares:
            reached = part.rates[tracks].sum()
            if abs(reached - part.shares[name]) > SHARE_TOLERANCE:
                yield (
                    f"{name} cannot have a share of {part.shares[name]:.0%}: "
                    f"the clock, filters and other shares give it {reached:.0%}"
                )


def _lack(
    week: Week, part: Part, rules: Rules, tracks: Indices, share: float, seconds: float
) -> str | None:
    length = float(part.rates @ week.catalog.durations)
    per_second = share / length

    def plays_in(span: float) -> int:
        return int(per_second * min(seconds, _most_within(part.hours, span)))

    for limit in (*rules.limits, *rules.caps):
        # A play counts until a whole window after its end, and the next one needs a track too.
        plays = plays_in(length + limit.seconds + 1 / per_second)
        have = _distinct(week, tracks, limit)
        if have * limit.most < plays:
            hours = f"{min(limit.seconds, seconds) / HOUR:.3g}"
            return (
                f"it has {counted(have, limit.kind)}, and its {plays:,} plays in "
                f"{hours} hour{'s' * (hours != '1')} need {ceil(plays / limit.most):,} "
                f"under {limit.setting}"
            )
    if rules.track_gap and len(tracks) < (plays := plays_in((rules.gap + 1) * share / per_second)):
        return f"it has {counted(len(tracks), 'track')}, and needs {plays:,} under track_gap"
    return None


def _distinct(week: Week, tracks: Indices, limit: Limit) -> int:
    """The songs, albums or artists among these tracks. Each unknown one counts as another."""
    catalog = week.catalog
    if limit.kind == "artist":
        artists = catalog.attribute("artist")
        codes = np.where(artists.codes[tracks] == artists.unknown, -1, artists.codes[tracks])
    else:
        codes = (catalog.songs if limit.kind == "song" else catalog.albums)[tracks]
    return len(np.unique(codes[codes >= 0])) + int((codes < 0).sum())


def _most_within(hours: Mask, span: float) -> float:
    """The most seconds of these hours of the week that fall in any stretch of `span`."""
    weeks, rest = divmod(span / HOUR, len(hours))
    running = np.concatenate([[0], np.cumsum(np.tile(hours, 2))])
    starts = np.arange(len(hours))
    within = np.interp(starts + rest, np.arange(len(running)), running) - running[starts]
    return float(HOUR * (weeks * hours.sum() + within.max()))
