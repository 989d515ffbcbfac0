"""What writing and reading must agree on for names to come back as they went out."""

import re
from collections.abc import Sequence
from itertools import pairwise

FORMULA_START = r"'*[=+\-@\t\r]"
"""A cell that a spreadsheet would run. It is written behind an apostrophe, which reading drops."""
DASH = re.compile(r"\s[-–—]\s")
EXACT_NAMES = "#SEGUE:"
"""Starts a comment with the artist and title as JSON, where an `#EXTINF` line cannot keep them."""
NO_FILE = "segue:no-file"
"""Stands where M3U needs a location and the track has none."""
_NUMBER = re.compile(r"(\d{1,4})[.)]?\s+(?:[-–—]\s+)?(?=\S)")


def unnumbered(labels: Sequence[str]) -> Sequence[str]:
    """Without a leading "01 " or "2 - ". Unlike "50 Cent", such numbers are padded or count up."""
    found = list(map(_NUMBER.match, labels))
    numbers = [match[1] for match in found if match]
    if not numbers or not nearly_all([bool(match) for match in found]):
        return labels
    padded = any(len(number) == 2 and number[0] == "0" for number in numbers)
    if not padded and not nearly_all([int(b) == int(a) + 1 for a, b in pairwise(numbers)]):
        return labels
    return [label[m.end() :] if m else label for label, m in zip(labels, found, strict=True)]


def nearly_all(flags: list[bool]) -> bool:
    """A heading or two may stand among the lines."""
    return 3 * sum(flags) >= 2 * len(flags) > 0


def split_labels(labels: Sequence[str]) -> list[tuple[str | None, str | None]]:
    """The artist and title of each. Where few have a dash, the player wrote titles alone."""
    labels = unnumbered(labels)
    parts = [label.split(" - ", 1) if " - " in label else DASH.split(label, 1) for label in labels]
    if 10 * sum(len(part) == 2 for part in parts) < sum(map(bool, labels)):
        parts = [[label] for label in labels]
    return [((len(p) == 2 and p[0].strip()) or None, p[-1].strip() or None) for p in parts]
