"""Bytes as text, and text as lines."""

import re
from typing import NamedTuple

import chardet

from segue.core.errors import Choice, InputError, Question

_ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "cp1252": "Western European (Windows)",
    "mac-roman": "Western European (Mac)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gb18030": "Simplified Chinese",
    "big5hkscs": "Traditional Chinese",
}
_CANDIDATES = [*_ENCODINGS, "ascii", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
_LINE_END = re.compile(r"\r\r?\n|\r|\n")
_BEYOND_ASCII = re.compile(r"[^\0-\x7f]")
_NAME_END = re.compile(r'[\r\n\t,;|"<>/\\]')
_UNDECODED = "\ufffd"


class UnrecognisedError(InputError):
    """A file in none of the formats. In a folder or archive that need not be a failure."""


class ForeignError(UnrecognisedError):
    """A sound table or document about something else, as accounts' exports have many."""


class Decoded(NamedTuple):
    text: str
    notes: list[str]


def decode(data: bytes, encoding: str | None = None) -> str:
    return decoded(data, encoding).text


def decoded(data: bytes, encoding: str | None = None) -> Decoded:
    """The text, with a note of any code page that was guessed and any bytes that were lost."""
    if encoding:
        return _in_encoding(data, encoding)
    guess = chardet.detect(
        data, max_bytes=len(data) or 1, prefer_superset=True, include_encodings=_CANDIDATES
    )["encoding"]
    if guess is None:  # Binary, or else text that is padded with zero bytes.
        try:
            return _in_encoding(data, "utf-8")
        except InputError:
            raise UnrecognisedError("not text, nor any other format that Segue reads") from None
    if guess.lower().startswith("utf") or data.isascii():
        return _in_encoding(data, guess)
    _refuse_damaged_utf8(data)
    text, notes = _in_encoding(data, guess)
    line, name = _first_name(text, _BEYOND_ASCII)
    return Decoded(text, [f"read as {guess}, so line {line} has {name!r}; see --encoding", *notes])


def _in_encoding(data: bytes, encoding: str) -> Decoded:
    try:
        return Decoded(data.decode(encoding).removeprefix("\ufeff"), [])
    except UnicodeDecodeError:
        text = data.decode(encoding, "replace").removeprefix("\ufeff")
    except UnicodeError:
        raise InputError(f"the text is not valid {encoding}") from None
    line, name = _first_name(text, re.compile(_UNDECODED))
    problem = f"line {line} is not valid {encoding}: {name!r}"
    lost = text.count(_UNDECODED)
    if 100 * lost > text.count("\n") and not _is_mostly_sound(text):
        raise InputError(
            f"{problem}; name another with --encoding", question=_which_encoding(problem)
        )
    return Decoded(text, [f"{problem}; marked {lost:,} such with {_UNDECODED}"])


def _refuse_damaged_utf8(data: bytes) -> None:
    """A code page would accept the few bad bytes of such a file, and garble every sound name."""
    text = data.decode(errors="replace")
    if _UNDECODED in text and _is_mostly_sound(text):
        line, name = _first_name(text, re.compile(_UNDECODED))
        problem = f"line {line} is not valid UTF-8, though most is: {name!r}"
        raise InputError(
            f"{problem}; mend it, or read past it with --encoding utf-8",
            question=_which_encoding(problem),
        )


def _is_mostly_sound(text: str) -> bool:
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return 4 * text.count(_UNDECODED) <= beyond_ascii


def _which_encoding(problem: str) -> Question:
    choices = tuple(Choice(label, name) for name, label in _ENCODINGS.items())
    return Question(f"Which encoding does the file have? Its {problem}.", "encoding", choices)


def _first_name(text: str, having: re.Pattern[str]) -> tuple[int, str]:
    """The line of the first match, and the name or cell around it."""
    at = match.start() if (match := having.search(text)) else 0
    line = max(text.count("\n", 0, at), text.count("\r", 0, at)) + 1
    before, after = text[max(at - 30, 0) : at], text[at : at + 30]
    return line, (_NAME_END.split(before)[-1] + _NAME_END.split(after)[0]).strip()


def lines_of(text: str) -> list[str]:
    """Unlike `str.splitlines`, this leaves whole a name that holds a Unicode separator."""
    return _LINE_END.split(text) if "\r" in text else text.split("\n")


def with_line_feeds(text: str) -> str:
    """A file whose lines end in LF is left as it is, since a CR in it belongs to some name."""
    first = _LINE_END.search(text)
    return text if first is None or first[0] == "\n" else _LINE_END.sub("\n", text)
