"""The marks on a playlist that Segue made, by which it avoids learning from its own output."""

from collections.abc import Iterable
from pathlib import Path

GENERATED = "a track that Segue itself chose; to learn from it, import a copy from `segue convert`"
M3U_MARK = "#SEGUE-GENERATED"
XSPF_MARK = "segue:generated"
"""The `rel` of a `meta` element."""
HEAD_BYTES = 4096


def is_generated(columns: Iterable[str]) -> bool:
    """Only a station's picks have reasons. As a table, these columns are their mark."""
    names = set(columns)
    return names >= {"position", "track_id", "reason"} and "playlist" not in names


def is_generated_file(path: Path) -> bool:
    """Whether a file begins with one of the marks."""
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES).decode(errors="replace")
    is_table = head.startswith(("position,track_id,", '[{"position":')) and "reason" in head
    return is_table or M3U_MARK in head or f'"{XSPF_MARK}"' in head
