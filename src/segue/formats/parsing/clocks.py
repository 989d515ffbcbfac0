"""Times of day, as the world's locales write them."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

import polars as pl

_AM_BEFORE, _PM_BEFORE = "上午|午前|오전|凌晨|清晨|早上|ÖÖ", "下午|午後|오후|晚上|傍晚|中午|ÖS"
_AM = r"(?i:a\.? ?m\b\.?|π\.?μ\.?)|ص|SA\b|ÖÖ"
_PM = r"(?i:p\.? ?m\b\.?|μ\.?μ\.?)|م|CH\b|ÖS"
_HALF_BEFORE = f"(?:(?:{_AM_BEFORE}|{_PM_BEFORE}) ?)?"
_HALF = f"(?:{_AM}|{_PM})"
_ZONE = r"UTC|MSK|[A-Z]{1,4}[TZ]|Z"
_TAIL = (
    rf"(?: ?{_HALF})?(?: ?(?:Uhr|uur|hrs|hs|h|ч\.?))?"
    rf"(?: ?(?:{_ZONE})\b)?(?: ?[+-]\d\d?(?::?\d\d)?\b)?(?: ?\(\D*\))?"
)
_WITH_COLONS = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?"
_OTHERWISE = (
    r"\d\d?(?:\.\d\d(?:\.\d\d(?:[.,]\d+)?)?|-\d\d-\d\d"
    r"| ?[h時时点시] ?(?:\d\d? ?(?:min|[m分분])?(?: ?\d\d? ?[s秒초]?)?)?"
    rf"| ?{_HALF}| Uhr)"
)
# Only with colons can a clock be told from a date wherever it stands. Others must come last.
_ANYWHERE = rf"^((?:.*?[^\d:])??)({_HALF_BEFORE}{_WITH_COLONS}{_TAIL})(.*\d.*)?$"
_LAST = rf"^(.*?\d.*?[ T_日])({_HALF_BEFORE}{_OTHERWISE}{_TAIL})$"
_ALONE = rf"^{_HALF_BEFORE}(?:{_WITH_COLONS}|{_OTHERWISE}){_TAIL}$"

_OFFSET = re.compile(r"(?<!^\d)(?<!^\d\d)(?<!-\d\d)([+-])(\d\d?):?(\d\d)?(?: ?\(.*)?$")
_ZONES = {
    -10: "HST",
    -9: "AKST",
    -8: "PST AKDT",
    -7: "MST PDT",
    -6: "CST MDT",
    -5: "EST CDT",
    -4: "EDT",
    0: "UTC UT GMT Z WET",
    1: "CET MEZ BST WEST",
    2: "CEST MESZ EET SAST",
    3: "EEST MSK",
    8: "AWST HKT SGT",
    9: "JST KST",
    9.5: "ACST",
    10: "AEST",
    10.5: "ACDT",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
}
_LAST_HOUR = 29
"""Broadcasters count on past midnight, as in 25:30."""


def plain(texts: pl.Series) -> pl.Series:
    """With ordinary digits and spaces, and none of the marks that set the direction of text."""
    if (texts.str.len_bytes() > texts.str.len_chars()).any():
        texts = texts.str.normalize("NFKC").str.replace_all(r"\p{Cf}", "")
    return texts.str.strip_chars().str.replace_all(r"\s\s+", " ")


def split(texts: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The day and the clock of each text. One with no clock is all day."""
    day, clock, rest = texts.str.extract_groups(_ANYWHERE).struct.unnest()
    day += " " + rest.fill_null("")
    if clock.null_count() > texts.null_count():
        others = texts.set(clock.is_not_null(), None).str.extract_groups(_LAST).struct
        day, clock = day.fill_null(others[0]), clock.fill_null(others[1])
    return day.fill_null(texts), clock


def are_clocks(texts: pl.Series) -> pl.Series:
    """Whether each is a time of day and no more. A day such as 13.03.24 looks like one, too."""
    return plain(texts).str.contains(_ALONE)


def read_clocks(clocks: pl.Series, zone: str | None = None) -> pl.DataFrame:
    """The `seconds` since midnight of each, and the `offset` from UTC of those that name one."""
    offsets = _offsets(zone)
    distinct = clocks.drop_nulls().unique()
    distinct = distinct.filter(distinct.str.contains(_ALONE))
    rows = [(clock, *_read(clock, offsets)) for clock in distinct]
    types = {"clock": pl.String, "seconds": pl.Float64, "offset": pl.Float64}
    found = pl.DataFrame(rows, types, orient="row")
    return clocks.to_frame("clock").join(found, "clock", "left", maintain_order="left")


def _offsets(zone: str | None) -> dict[str, float]:
    """The user's own zone has the last word: CST is also China's."""
    offsets = {name: hours * 3600 for hours, names in _ZONES.items() for name in names.split()}
    for month in (1, 7) if zone else ():
        offsets.pop(datetime(2020, month, 1, tzinfo=ZoneInfo(zone or "UTC")).tzname() or "", None)
    return offsets


def _read(clock: str, offsets: dict[str, float]) -> tuple[float | None, float | None]:
    offset: float | None
    if signed := _OFFSET.search(clock):
        clock = clock[: signed.start()]
        offset = int(signed[1] + "1") * (int(signed[2]) * 3600.0 + int(signed[3] or 0) * 60)
    else:
        named = re.search(rf"(?:{_ZONE})\b", clock)
        offset = offsets.get(named[0]) if named else None
    hour, minute, second, fraction, *_ = [*re.findall(r"\d+", clock), "0", "0", "0"]
    hours = int(hour)
    if hours > _LAST_HOUR or int(minute) > 59 or int(second) > 60:
        return None, None
    if hours <= 12 and re.search(f"{_PM}|{_PM_BEFORE}", clock):
        hours = hours % 12 + 12
    elif hours == 12 and re.search(f"{_AM}|{_AM_BEFORE}", clock):
        hours = 0
    return hours * 3600 + int(minute) * 60 + float(f"{second}.{fraction}"), offset
