"""The marks on a playlist that Segue made, by which it avoids learning from its own output."""

from collections.abc import Iterable

GENERATED = "a track that Segue itself chose; to learn from it, import a copy from `segue convert`"
M3U_MARK = "#SEGUE-GENERATED"
XSPF_MARK = "segue:generated"
"""The `rel` of a `meta` element."""


def is_generated(columns: Iterable[str]) -> bool:
    """Only a station's picks have reasons. As a table, these columns are their mark."""
    names = set(columns)
    return names >= {"position", "track_id", "reason"} and "playlist" not in names
