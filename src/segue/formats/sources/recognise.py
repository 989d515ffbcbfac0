"""Tells a file's format from its content, and reads it into entries."""

import io
import re

import polars as pl

from segue.core.errors import InputError
from segue.formats import limits, strangers
from segue.formats.entries import EXTRA, Entries, Listed, tidy
from segue.formats.generated import GENERATED, is_generated
from segue.formats.options import ReadOptions
from segue.formats.parsing.text import ForeignError, UnrecognisedError, decoded, lines_of
from segue.formats.readers import cue, m3u, user_table
from segue.formats.readers.csv import header_of, read_table
from segue.formats.readers.json import read_json
from segue.formats.readers.tracklist import read_tracklist
from segue.formats.readers.xml import read_xml

MAX_PARQUET_CELLS = 2_000_000_000

_NO_TABLE = (".json", ".jsonl", ".ndjson", ".xml")
_HEAD = 20_000
_LONGEST_PATH = 500
_M3U = re.compile(r"(?im)(?:^|\r)[ \t]*#(?:EXTM3U|EXTINF:|EXTVDJ:|PLAYLIST:)")
_PLS = re.compile(r"(?im)(?:^|\r)[ \t]*(?:\[playlist\]\s*?$|file\d+=)")
_JSON = re.compile(r'\s*+(?:\[\s*+)*+(?:\{\s*+["}]|\]\s*+\Z)')
# A bare name in angle brackets may be a cell, as Rockbox's "<Untagged>" is.
_XML = re.compile(r"\s*+<(?:[?!]|[\w:.-]++(?:\s++[\w:]++\s*+=|\s*+/?>\s*+(?:<|\Z)))")
_HTML = re.compile(r"(?i)\s*+<(?:!doctype )?html")
_PATH = re.compile(r"(?m)://|[/\\][^/\\\n]{1,255}\.\w{2,4}\r?$")
_FENCED = re.compile(r"(\s*+)```\w*+(?=[\r\n])")
_COMMENTS_ABOVE_JSON = re.compile(r"(?:\s*+//[^\r\n]*+)++(?=\s*+(?:\{|\[\s*+[\[{]))")
_BINARY = re.compile(r"[\0-\x08\x0e-\x1a]")


def read_entries(suffix: str, data: bytes, options: ReadOptions) -> Entries | Listed:
    """The `suffix` of its name matters only where the content leaves doubt."""
    entries: Entries | Listed
    if data.startswith(b"PAR1"):
        entries = user_table.read_frame(_read_parquet(data, options), options)
    else:
        strangers.refuse_known_kinds(suffix, data)
        text, notes = decoded(data, options.encoding)
        entries = _read_text(suffix, _unwrapped(text), options)
        entries.notes.extend(notes)
    if isinstance(entries, Listed):
        return entries
    limits.check_rows(len(entries.rows), options)
    if is_generated(column.removeprefix(EXTRA) for column in entries.rows.columns):
        entries.rows = entries.rows.with_columns(omit=pl.lit(GENERATED))
    return tidy(entries, options)


def _unwrapped(text: str) -> str:
    """Without the fence or comment that comes with a copy from a chat. Lines keep their numbers."""
    if fence := _FENCED.match(text):
        text = fence[1] + text[fence.end() :].rstrip().removesuffix("```")
    if comments := _COMMENTS_ABOVE_JSON.match(text):
        text = re.sub(r"[^\r\n]", "", comments[0]) + text[comments.end() :]
    return text


def _read_text(suffix: str, text: str, options: ReadOptions) -> Entries | Listed:
    head = text[:_HEAD]
    if not text or text.isspace():
        raise UnrecognisedError("the file is empty")
    if len(_BINARY.findall(head)) > 5 + len(head) // 50:
        raise UnrecognisedError("not text, nor any other format that Segue reads")
    if _HTML.match(head):
        raise ForeignError("a web page; an export must be saved as JSON or CSV")
    if _JSON.match(text) or (suffix in _NO_TABLE and head.lstrip().startswith("{")):
        limits.check_json(text, options)
        return read_json(text, options)
    if _XML.match(text):
        limits.check_xml(text, options)
        return read_xml(text)
    limits.check_lines(text, options)
    is_m3u = suffix in (".m3u", ".m3u8")
    if _M3U.match(head.lstrip()) or (is_m3u and _opens_with_audio(head)):
        return m3u.read_m3u(lines_of(text))
    if cue.MARK.search(head):
        return cue.read_cue(lines_of(text))
    # A playlist's mark may follow comments, but a table's cell may hold one as well.
    mark = _M3U.search(head) or _PLS.search(head)
    opens_with_mark = mark and not head[: mark.start()].strip()
    if not opens_with_mark and (table := read_table(text, options)):
        return table
    lines = lines_of(text)
    if mark and mark.re is _PLS:
        return m3u.read_pls(lines)
    if mark or m3u.lists_audio(lines) or (is_m3u and _PATH.search(head)):
        return m3u.read_m3u(lines)
    if tracklist := read_tracklist(lines):
        return tracklist
    raise strangers.unknown_text(lines, [] if suffix in _NO_TABLE else header_of(text))


def _opens_with_audio(head: str) -> bool:
    """Whether its first line is the path of an audio file, which no table's header is."""
    return m3u.lists_audio(lines_of(head.lstrip()[:_LONGEST_PATH])[:1])


def _read_parquet(data: bytes, options: ReadOptions) -> pl.DataFrame:
    try:
        table = pl.scan_parquet(io.BytesIO(data))
        rows = table.select(pl.len()).collect().item()
        limits.check_rows(rows, options)
        if rows * len(table.collect_schema()) > MAX_PARQUET_CELLS:
            raise InputError(
                f"it has over {MAX_PARQUET_CELLS:,} cells; split it into several files"
            )
        return table.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise InputError("the Parquet file is damaged or cut short") from None
