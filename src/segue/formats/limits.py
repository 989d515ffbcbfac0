"""The limit on a source's rows, and counts that are cheap enough to take before parsing.

Each count is one that a real file stays under, and that rises with the memory that parsing needs.
"""

import re
from itertools import islice

from segue.core.errors import InputError
from segue.formats.options import ReadOptions

_LINES_A_ROW = 6
_CONTAINERS_A_ROW = 4
_FIELDS_A_ROW = 24
_ELEMENTS_A_ROW = 6
# An `#EXTINF` line and the location after it are one row.
_ROW = re.compile(
    r"(?i)(?<![^\r\n])[ \t]*+"
    r"(?:#EXTINF[^\r\n]*+(?:\s*+#(?!EXTINF)[^\r\n]*+){0,9}+(?:\s*+[^#\s])?|[^#\s])"
)


class TooManyRowsError(InputError):
    def __init__(self, limit: int) -> None:
        super().__init__(
            f"it holds over {limit:,} rows, or as much other data, which is the limit; "
            "import it in parts"
        )


def check_rows(rows: int, options: ReadOptions) -> None:
    if rows > options.row_limit:
        raise TooManyRowsError(options.row_limit)


def check_lines(text: str, options: ReadOptions) -> None:
    lines = max(text.count("\n"), text.count("\r"))
    check_rows(lines // _LINES_A_ROW, options)
    if lines > options.row_limit:
        rows = sum(1 for _ in islice(_ROW.finditer(text), options.row_limit + 2))
        check_rows(rows - 1, options)  # One may be a header.


def check_json(text: str, options: ReadOptions) -> None:
    if len(text) > options.row_limit:
        check_rows((text.count("{") + text.count("[")) // _CONTAINERS_A_ROW, options)
        check_rows(text.count(",") // _FIELDS_A_ROW, options)


def check_xml(text: str, options: ReadOptions) -> None:
    if len(text) > options.row_limit:
        check_rows((text.count("<") - text.count("</")) // _ELEMENTS_A_ROW, options)
