"""Bytes as text, and text as lines."""

import re

import charset_normalizer

from segue.core.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252"]
_LINE_END = re.compile(r"\r\r?\n|\r|\n")


class UnrecognisedError(InputError):
    """A file in none of the formats. In a folder or archive that need not be a failure."""


class ForeignError(UnrecognisedError):
    """A sound table or document about something else, as accounts' exports have many."""


def decode(data: bytes, encoding: str | None = None) -> str:
    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff")
        except UnicodeError:
            raise InputError(f"the text is not valid {encoding}") from None
    # Names of music look like noise to the library, so it must not reject a text for that, nor
    # prefer Windows-1252 to valid UTF-8. Only UTF-16 has zero bytes.
    matches = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=100)
    best = min(matches, key=lambda m: m.encoding != "utf_8" or b"\0" in data, default=None)
    if best is None:
        raise UnrecognisedError("not text in UTF-8, UTF-16 or Windows-1252; try --encoding")
    return str(best).removeprefix("\ufeff")


def lines_of(text: str) -> list[str]:
    """Unlike `str.splitlines`, this leaves whole a name that holds a Unicode separator."""
    return _LINE_END.split(text) if "\r" in text else text.split("\n")


def with_line_feeds(text: str) -> str:
    """A file whose lines end in LF is left as it is, since a CR in it belongs to some name."""
    first = _LINE_END.search(text)
    return text if first is None or first[0] == "\n" else _LINE_END.sub("\n", text)
