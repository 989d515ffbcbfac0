"""What writing and reading must agree on for names to come back as they went out."""

from collections.abc import Sequence

FORMULA_START = r"'*[=+\-@\t\r]"
"""A cell that a spreadsheet would run. It is written behind an apostrophe, which reading drops."""
EXACT_NAMES = "#SEGUE:"
"""Starts a comment with the artist and title as JSON, where an `#EXTINF` line cannot keep them."""
NO_FILE = "segue:no-file"
"""Stands where M3U needs a location and the track has none."""


def split_labels(labels: Sequence[str]) -> list[tuple[str | None, str | None]]:
    """The artist and title of each. Where few have a dash, the player wrote titles alone."""
    dashes = sum(" - " in label for label in labels)
    titles_only = 10 * dashes < sum(map(bool, labels))
    parts = (("", "", label) if titles_only else label.partition(" - ") for label in labels)
    return [
        (a.strip() or None, t.strip() or None) if t else (None, a.strip(" ") or None)
        for a, _, t in parts
    ]
