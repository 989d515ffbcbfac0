"""Tracklists as people type and paste them: a line for each track, among headings and remarks.

A single line is often ambiguous: "10:15 Saturday Night" is a title, and "2:54" a band. So what
looks like a number, a time or a label is dropped only where other lines have the same.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from segue.formats.entries import Entries
from segue.formats.parsing.labels import nearly_all, unnumbered
from segue.formats.parsing.records import LONGEST_SHARED, text_column
from segue.formats.reading import Skip

FORMAT = "artist and title lines"

Names = tuple[str, str]
Split = Callable[[str], Names | None]

_LONGEST_LINE = 1_000
_MOST_MARKS = 3
_LEAST_AMONG_PROSE = 3

_CLOCK = r"(?:[\d?]{1,3}:[\d?]{2}(?:[:.]\d\d)?|\d\d?h\d\d)(?:\s?[AaPp][Mm]\b)?"
_DAY = r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[/.]\d\d?[/.]\d{2,4})"
_STAMP = rf"(?:{_DAY},?[ T])?{_CLOCK}"
_SPAN = rf"{_STAMP}\s?[-–~]\s?{_CLOCK}"
_NUMBER = r"\(\d{1,3}\)|#\d{0,4}[.:]?(?=\s)|\d{1,4}(?:[.)]|:(?=\s)|\s+\|)|[A-H]\d\d?[.):](?=\s)"
_SIDE = r"[A-H][1-9](?=\s)"
_GAP = r"\s*(?:[-–—:|>]\s+)?"
_SURE_MARK = re.compile(
    rf"(?:[\[(](?:{_SPAN}|{_STAMP})[\])]|\[[\d?]{{1,4}}\]|(?:[Ww]/|[-*•+])(?=\s)){_GAP}"
)
_TIME = re.compile(_STAMP)
_TIME_BEFORE_ARTIST = re.compile(rf"{_STAMP}\s+(?=\w)")
_LIKELY_MARKS = [
    re.compile(rf"(?:{mark}){_GAP}")
    for mark in (_SPAN, _SIDE, r"\d\d?(?:\.\d\d){1,2}(?=\s)", rf"{_STAMP}[.:]?(?=\s)|{_NUMBER}")
]
_OPENING_MARK = re.compile(r"\W*(?:[0:.]+|0*1)(?![\d:])")
_SURE_END = re.compile(rf"\s[\[(](?:{_SPAN}|{_STAMP})[\])]$")
_LIKELY_END = re.compile(rf"\s(?:[-–—|@]\s+)?{_STAMP}$")
_LAST_BRACKETS = re.compile(r"\s(?:\[([^\[\]]+)\]|\(([^()]+)\))$")
_COMPANY = re.compile(r"(?i)\w\s+(?:records|recordings|rec\.)(?:\W|$)")
_VERSION = re.compile(
    r"(?i)mix(?:e[ds])?\b|\b(?:rmx|edit|version|live|dub|vip|bootleg|rework|flip|mashup|demo"
    r"|instrumental|a\s?capp?ella|acoustic|unplugged|extended|original|radio|mono|stereo|cover"
    r"|feat|ft|featuring|with|prod|from|part|pt|reprise|intro|outro|interlude|bonus|session|take"
    r"|explicit|clean|dirty|single|remaster(?:ed)?|no|op)\b"
)
# What stands in brackets parts no names, so each of these two patterns matches that first.
_BRACKETS = r"\([^()]*\)|\[[^\[\]]*\]"
_DASH = r"\s(?:--?|[–—−])\s|(?<=\S)—(?=\S)"
_DASHED = re.compile(rf"((?:[^\s(\[—]++|{_BRACKETS}|(?!{_DASH}).)*+)(?:{_DASH})(.*)", re.DOTALL)
_BY = re.compile(rf"{_BRACKETS}|(\sby\s)", re.IGNORECASE)
_QUOTED = re.compile(r'["“„«]([^"“”«»]+)["”“»]')
_QUOTED_BY = re.compile(rf"({_QUOTED.pattern}[^\"“]*?),?\sby\s(.+)", re.IGNORECASE)
_CREDIT = re.compile(
    r"(?i)\b(?:ripped|encoded|uploaded|produced|written|composed|arranged|recorded|engineered"
    r"|mixed|mastered|compiled|created|generated|powered|hosted|artwork|design|photo\w*|lyrics)$"
)
_UNKNOWN = re.compile(r"ID(?: \(.*\))?|\?{2,}")
# What a copy from a web page or a terminal brings along.
_UNSEEN = re.compile(r"[\ufeff\u200b\u200e]|\x1b\[[\d;]*m")
_LINK = re.compile(r"(?:\s[-–—|])?\s?[(<]?https?://\S+")
_BOLD = re.compile(r"(?<![\w*])\*\*([^\s*][^*]*)\*\*(?![\w*])")
_UNDERLINE = re.compile(r"[-=_*~]{4,}")


@dataclass(slots=True)
class _Line:
    number: int
    text: str
    heading: tuple[int, str] | None
    """The last underlined line above it, and that line's number."""
    opens: bool = False
    """Whether its mark says that it is the first track."""
    marked: bool = False
    label: str | None = None


def read_tracklist(texts: Sequence[str]) -> Entries | None:
    """None unless the lines are "Artist - Title" or "Title by Artist"."""
    lines = _lines(texts)
    readings: dict[str, list[_Line]] = {}
    for form, split in _FORMS.items():
        if all(len(tracks) < len(lines) for tracks in readings.values()):
            readings[form] = _tracks(lines, split)
    form = max(readings, key=lambda form: len(readings[form]))
    tracks, split = readings[form], _FORMS[form]
    if not tracks:
        return None
    entries = Entries(FORMAT, _rows(tracks, split))
    listed = {line.number for line in tracks}
    if others := [line.number for line in lines if line.number not in listed]:
        entries.skipped.append(Skip(f"a heading, or not {form!r}", others[0], len(others)))
    if labelled := next((line for line in tracks if line.label), None):
        entries.notes.append(
            f"brackets at the ends of lines, such as {labelled.label!r}, are read as record labels"
        )
    return entries


def _lines(texts: Sequence[str]) -> list[_Line]:
    """All but blank lines, comments and underlined headings."""
    texts = [_UNSEEN.sub("", text).replace("\u00a0", " ").strip() for text in texts]
    # "#1 Dads" is an artist, and "# side two" a comment, unless a wiki numbers its lines so.
    is_wiki = nearly_all([text.startswith("# ") for text in texts if text])
    comments = ("//", "##") if is_wiki else ("//", "##", "# ")
    lines, heading = [], None
    for number, (text, below) in enumerate(pairwise([*texts, ""]), 1):
        if not text or text.startswith(comments) or _UNDERLINE.fullmatch(text):
            continue
        if _UNDERLINE.fullmatch(below) and (number == 1 or not _at_dash(text)):
            heading = number, text[:LONGEST_SHARED]
        else:
            lines.append(_Line(number, _words(text), heading))
    return lines


def _words(text: str) -> str:
    if len(text) > _LONGEST_LINE:
        return ""
    text = _LINK.sub("", text) if "://" in text else text
    return _BOLD.sub(r"\1", text) if "**" in text else text


def _tracks(lines: list[_Line], split: Split) -> list[_Line]:
    """The lines that are tracks of this form, with only their names left. Empty if too few are."""
    tracks = [_Line(line.number, line.text, line.heading) for line in lines if split(line.text)]
    for _ in range(_MOST_MARKS):
        if not _drop_marks(tracks, split):
            break
    tracks = [line for line in tracks if _is_track(split(line.text))]
    if not _is_tracklist(lines, tracks, split):
        return []
    tracks = _without_surroundings(tracks)
    timed = _drop_times_at_end(tracks, split)
    _take_labels(tracks, split)
    if not timed:
        _drop_times_at_end(tracks, split)
    return tracks


def _at_dash(text: str) -> Names | None:
    return (found[1], found[2]) if (found := _DASHED.match(text)) else None


def _at_by(text: str) -> Names | None:
    """At the last "by" outside brackets, since more titles than artists have one."""
    if quoted := _QUOTED_BY.fullmatch(text):
        return quoted[3], quoted[1]
    found = [match for match in _BY.finditer(text) if match[1]]
    # In "Stand By Me by Death By Stereo", only the one that parts them is in lower case.
    found = [match for match in found if match[1].islower()] or found
    if not found or _CREDIT.search(title := text[: found[-1].start()]):
        return None
    return text[found[-1].end() :], title


_FORMS: dict[str, Split] = {"Artist - Title": _at_dash, "Title by Artist": _at_by}


def _is_track(names: Names | None) -> bool:
    return names is not None and bool(names[0].strip()) and bool(names[1].strip())


def _drop_marks(tracks: list[_Line], split: Split) -> bool:
    """Take one number, time or bullet from the front of each line. False if there was none."""

    def rest(mark: re.Pattern[str], text: str) -> str | None:
        found = mark.match(text)
        return text[found.end() :] if found and split(text[found.end() :]) else None

    texts = [line.text for line in tracks]
    sure = [rest(_SURE_MARK, text) for text in texts]
    if split is _at_dash:
        sure = [s or rest(_TIME_BEFORE_ARTIST, text) for text, s in zip(texts, sure, strict=True)]
    for mark in filter(lambda mark: any(map(mark.match, texts)), _LIKELY_MARKS):
        rests = [rest(mark, text) or other for text, other in zip(texts, sure, strict=True)]
        if rests != sure and _is_habit([bool(text) for text in rests]):
            break
    else:
        bare = zip(sure, texts, unnumbered(texts), strict=True)
        rests = [found or (new if new != old and split(new) else None) for found, old, new in bare]

    changed = False
    for line, text in zip(tracks, rests, strict=True):
        if text and text != line.text:
            line.opens |= bool(_OPENING_MARK.match(line.text[: -len(text)]))
            line.text, line.marked, changed = text, True, True
    return changed


def _is_habit(marked: list[bool]) -> bool:
    """Whether a list marks its lines, apart from a title above them or a remark below."""
    places = [at for at, mark in enumerate(marked) if mark]
    is_much = 2 * len(places) >= len(marked) and len(places) >= min(2, len(marked))
    return bool(places) and is_much and nearly_all(marked[places[0] : places[-1] + 1])


def _is_tracklist(lines: list[_Line], tracks: list[_Line], split: Split) -> bool:
    names = [names for line in tracks if (names := split(line.text))]
    # Numbered titles, titles with their lengths and the time stamps of a log have the same dash.
    if not nearly_all([bool(artist.strip("0123456789 :.,-/[]()T")) for artist, _ in names]):
        return False
    if len(names) > 1 and nearly_all([bool(_TIME.fullmatch(title)) for _, title in names]):
        return False
    if split is _at_by and len(tracks) < 2:
        return False
    if 3 * len(tracks) >= 2 * len(lines):
        return True
    # A video's description has more prose than tracks, but each of its marked lines is a track.
    marked = sum(line.marked for line in tracks)
    others = sum(bool(_LIKELY_MARKS[-1].match(line.text)) for line in lines if not split(line.text))
    return marked >= max(_LEAST_AMONG_PROSE, 4 * others)


def _without_surroundings(tracks: list[_Line]) -> list[_Line]:
    """Above and below a marked list, a line such as "DJ - Name of the set" is no track."""
    if not _is_habit([line.marked for line in tracks]):
        return tracks
    marked = [at for at, line in enumerate(tracks) if line.marked]
    first, last = marked[0], marked[-1]
    while first and not tracks[first].opens and _adjoin(tracks[first - 1], tracks[first]):
        first -= 1
    while last + 1 < len(tracks) and _adjoin(tracks[last], tracks[last + 1]):
        last += 1
    return tracks[first : last + 1]


def _adjoin(above: _Line, below: _Line) -> bool:
    return below.number == above.number + 1


def _drop_times_at_end(tracks: list[_Line], split: Split) -> bool:
    """True if most lines had one."""
    dropped = []
    everywhere = len(tracks) > 1 and nearly_all([bool(_LIKELY_END.search(t.text)) for t in tracks])
    for line in tracks:
        found = _SURE_END.search(line.text) or (everywhere and _LIKELY_END.search(line.text))
        text = line.text[: found.start()] if found else ""
        dropped.append(bool(text) and _is_track(split(text)))
        line.text = text if dropped[-1] else line.text
    return nearly_all(dropped)


def _take_labels(tracks: list[_Line], split: Split) -> None:
    """Brackets that name no version are a label: square ones on many lines, round ones on most."""
    ends = [
        (line, found)
        for line in tracks
        if (found := _LAST_BRACKETS.search(line.text))
        and (_COMPANY.search(found[0]) or not _VERSION.search(found[0]))
        and _is_track(split(line.text[: found.start()]))
    ]
    square = sum(bool(found[1]) for _, found in ends)
    round_ = len(ends) - square
    many_square = square >= max(2, len(tracks) / 5)
    most_round = round_ >= max(3, len(tracks) * 3 / 4)
    for line, found in ends:
        if _COMPANY.search(found[0]) or (many_square if found[1] else most_round):
            line.text, line.label = line.text[: found.start()], found[1] or found[2]


def _rows(tracks: list[_Line], split: Split) -> pl.DataFrame:
    names = [split(line.text) or ("", "") for line in tracks]
    artists = [artist.strip() for artist, _ in names]
    titles = [title.strip() for _, title in names]
    if nearly_all([bool(_QUOTED.match(title)) for title in titles]):
        titles = [_QUOTED.sub(r"\1", title, count=1) for title in titles]
    columns: dict[str, Sequence[str | None]] = {
        "artist": artists,
        "title": titles,
        "label": [line.label for line in tracks],
        "omit": [
            "an unidentified track" if _UNKNOWN.fullmatch(title) else None for title in titles
        ],
    }
    if len({line.heading for line in tracks}) > 1:
        headings = [line.heading or (0, None) for line in tracks]
        columns["group"] = [str(number) for number, _ in headings]
        columns["playlist"] = [name for _, name in headings]
    texts = {name: text_column(values) for name, values in columns.items() if any(values)}
    return pl.DataFrame({"line": [line.number for line in tracks], **texts})
