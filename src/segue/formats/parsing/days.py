"""Days of the calendar, in numbers or in words."""

import re
from collections import Counter
from datetime import date, timedelta
from functools import lru_cache

import polars as pl

from segue.core.errors import Choice, InputError, Question

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = ORDERS = "day-first", "month-first", "year-first"

_ENGLISH = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_SPREADSHEET_START = date(1899, 12, 30)
_LONGEST = 60
_MOST_WORDINGS = 400
"""Twelve months with seven weekdays and four ordinal endings are fewer."""
_MOST_FAILURES = 10
"""The library tries 200 languages before it gives up on a text."""

Days = dict[str, date]


def read_days(texts: pl.Series, order: str | None = None) -> pl.Series:
    """Null where a text is no day. Without an `order`, the column as a whole must show it."""
    distinct = [t for t in texts.drop_nulls().unique(maintain_order=True) if len(t) <= _LONGEST]
    days: Days = {}
    open_: dict[str, list[str]] = {}
    worded: dict[str, list[str]] = {}
    for text in distinct:
        numbers = re.findall(r"\d+", text)
        if len(numbers) == 1 and len(digits := numbers[0]) == 8:
            numbers = [digits[:4], digits[4:6], digits[6:]]
        if re.fullmatch(r"[3-5]\d{4} *", text):
            days[text] = _SPREADSHEET_START + timedelta(int(numbers[0]))
        elif len(numbers) == 2:
            worded[text] = numbers
        elif len(numbers) == 3 and len(numbers[0]) <= 2 and not re.search("[年년]", text):
            open_[text] = numbers
        elif len(numbers) == 3 and (day := _day(*numbers)):
            days[text] = day
    days |= _in_words(worded) | _in_numbers(open_, order)
    return texts.replace_strict(list(days), list(days.values()), default=None, return_dtype=pl.Date)


def _day(year: str, month: str | int, day: str) -> date | None:
    number = int(year)
    if len(year) == 2:
        number += 2000 if number < 69 else 1900
    try:
        return date(number, int(month), int(day)) if 1000 <= number <= 9000 else None
    except (ValueError, OverflowError):
        return None


def _in_order(texts: dict[str, list[str]], order: str) -> Days:
    places = {DAY_FIRST: (2, 1, 0), MONTH_FIRST: (2, 0, 1), YEAR_FIRST: (0, 1, 2)}[order]
    days = {text: _day(*(numbers[i] for i in places)) for text, numbers in texts.items()}
    return {text: day for text, day in days.items() if day}


def _in_numbers(texts: dict[str, list[str]], order: str | None) -> Days:
    if order:
        return _in_order(texts, order)
    orders = [DAY_FIRST, MONTH_FIRST]
    firsts, lasts = ({numbers[i] for numbers in texts.values()} for i in (0, 2))
    if len(lasts) > len(firsts):  # Days change more often than years do.
        orders.append(YEAR_FIRST)
    readings = {order: _in_order(texts, order) for order in orders}
    # An order is out if another reads all the days that it does, and more.
    possible = {
        order: days
        for order, days in readings.items()
        if not any(days.keys() < other.keys() for other in readings.values())
    }
    dotted = all(re.search(r"\d\.", text) for text in texts)
    if dotted and DAY_FIRST in possible and possible[DAY_FIRST].keys() == texts.keys():
        possible.pop(MONTH_FIRST, None)  # Nobody puts the month first with dots.
    for text in texts:
        if len({days[text] for days in possible.values() if text in days}) > 1:
            raise _which_order(
                text.strip(" ,"), {o: d[text] for o, d in possible.items() if text in d}
            )
    return {text: day for days in possible.values() for text, day in days.items()}


def _which_order(text: str, meanings: dict[str, date]) -> InputError:
    choices = tuple(Choice(f"{day.day} {day:%B %Y}", order) for order, day in meanings.items())
    return InputError(
        f"{text!r} may be {' or '.join(choice.label for choice in choices)}; "
        f"say which with --date-format {' or '.join(meanings)}",
        question=Question(f"Which day is {text}?", "date_format", choices),
    )


def _in_words(texts: dict[str, list[str]]) -> Days:
    """The library is slow, so it reads each wording once, with other numbers in it."""
    wordings = {text: _wording(text) for text in texts}
    months: dict[str, int] = {}
    for tried, (wording, _) in enumerate(Counter(wordings.values()).most_common(_MOST_WORDINGS)):
        if tried - len(months) == _MOST_FAILURES:
            break
        if month := _month(wording):
            months[wording] = month
    days = {}
    for text, (first, second) in texts.items():
        year, day = (first, second) if len(first) == 4 else (second, first)
        if wordings[text] in months and (found := _day(year, months[wordings[text]], day)):
            days[text] = found
    return days


def _wording(text: str) -> str:
    text = re.sub(r"(?<=\d)(?:st|nd|rd|th|er|º|o)\b", "", text.strip(" ,"))
    stand_ins = iter(("2024", "13") if re.match(r"\D*\d{4}", text) else ("13", "2024"))
    return re.sub(r"\d+", lambda _: next(stand_ins), text)


@lru_cache(maxsize=4 * _MOST_WORDINGS)
def _month(wording: str) -> int | None:
    words = re.findall(r"[^\W\d_]+", wording.lower())
    if not words:
        return None
    if len(words) == 1 and words[0] in _ENGLISH:  # As Last.fm writes, and needs no library.
        return _ENGLISH.index(words[0]) + 1
    from dateparser.date import DateDataParser  # Slow to load, and seldom needed.

    parser = DateDataParser(settings={"PARSERS": ["absolute-time"], "STRICT_PARSING": True})
    # A word may join the day to its clock, as "um" and "à" do, that the library does not know.
    for text in dict.fromkeys((wording, re.sub(r"(?<=2024)\W\D*$", "", wording))):
        found = parser.get_date_data(text).date_obj
        if found and (found.year, found.day) == (2024, 13):
            return int(found.month)
    return None
