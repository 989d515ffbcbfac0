"""What writing and reading must agree on for names to come back as they went out."""

import re
from collections.abc import Sequence

FORMULA_START = r"'*[=+\-@\t\r]"
"""A cell that a spreadsheet would run. It is written behind an apostrophe, which reading drops."""
DASH = re.compile(r"\s[-–—]\s")
EXACT_NAMES = "#SEGUE:"
"""Starts a comment with the artist and title as JSON, where an `#EXTINF` line cannot keep them."""
NO_FILE = "segue:no-file"
"""Stands where M3U needs a location and the track has none."""


def split_labels(labels: Sequence[str]) -> list[tuple[str | None, str | None]]:
    """The artist and title of each. Where few have a dash, the player wrote titles alone."""
    parts = [label.split(" - ", 1) if " - " in label else DASH.split(label, 1) for label in labels]
    if 10 * sum(len(part) == 2 for part in parts) < sum(map(bool, labels)):
        parts = [[label] for label in labels]
    return [((len(p) == 2 and p[0].strip()) or None, p[-1].strip() or None) for p in parts]
