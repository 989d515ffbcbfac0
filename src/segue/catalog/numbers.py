"""Conditions on a number: "120", "1990..1999", "..1979", ">=4" and "<100"."""

import re
from collections.abc import Sequence
from math import inf, nextafter
from typing import NamedTuple

_NUMBER = r"-?[0-9]+(?:\.[0-9]+)?"
_RANGE = re.compile(rf"(?=.*[0-9])({_NUMBER})?\s*\.\.\s*({_NUMBER})?")
_COMPARISON = re.compile(rf"([<>])(=?)\s*({_NUMBER})")


class Span(NamedTuple):
    """Both ends belong to it."""

    low: float
    high: float


def span_of(text: str) -> Span | None:
    """None if the text is neither a range nor a comparison."""
    if found := _RANGE.fullmatch(text):
        return Span(float(found[1] or -inf), float(found[2] or inf))
    if found := _COMPARISON.fullmatch(text):
        sign, or_equal, number = found.groups()
        away = inf if sign == ">" else -inf
        end = float(number) if or_equal else nextafter(float(number), away)
        return Span(min(end, away), max(end, away))
    return None


def exactly(text: str) -> Span | None:
    return Span(float(text), float(text)) if re.fullmatch(_NUMBER, text) else None


def joined(texts: Sequence[str]) -> list[str]:
    """With ">=100" and "<=120" as one range, since either or both would be everything."""
    compared = {text: span_of(text) for text in texts if _COMPARISON.fullmatch(text)}
    spans = [span for span in compared.values() if span]
    low, high = max((s.low for s in spans), default=-inf), min((s.high for s in spans), default=inf)
    if len(spans) != 2 or not -inf < low <= high < inf:
        return list(texts)
    return [*(text for text in texts if text not in compared), f"{low:.20f}..{high:.20f}"]
