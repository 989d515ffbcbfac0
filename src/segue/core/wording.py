"""Words that the messages of several packages share."""

import re

CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")
"""What would break a line, or be obeyed by a terminal."""


def counted(number: int, noun: str) -> str:
    """As in "1 track" and "2,000 tracks"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
