"""What a file that Segue cannot read seems to be, and what would help.

Each message names the file's kind, and gives any advice after a semicolon.
"""

import csv
import re
from collections import Counter

from segue.core.errors import InputError
from segue.formats.parsing.labels import nearly_all
from segue.formats.parsing.locations import AUDIO_SUFFIXES
from segue.formats.parsing.text import ForeignError, UnrecognisedError
from segue.formats.readers.csv import unknown_columns

_AUDIO = "an audio file; import the folder that holds it"
_UNPACK = "unpack it first"
_AS_CSV = "save the sheet as CSV"
_AS_M3U = "export it from that program as M3U"

# In a folder, these are never opened.
KINDS_BY_SUFFIX = {
    **dict.fromkeys((".jpg", ".jpeg", ".png", ".gif", ".webp", ".bmp"), "a picture"),
    **dict.fromkeys((".mp4", ".mkv", ".avi", ".webm", ".mov", ".m4v"), "a video"),
    **dict.fromkeys((".pdf", ".html", ".htm", ".md", ".nfo", ".lrc"), "a document"),
    **dict.fromkeys((".sfv", ".md5", ".accurip", ".ini", ".db"), "a program's own data"),
    **dict.fromkeys(AUDIO_SUFFIXES, "an audio file in an archive, which must be unpacked first"),
    ".m4b": "an audiobook",
}

_PLAYLISTS_BY_START = {
    rb"\xe1\xa0\x9c\x91\xf8\x3c\x77\x42": f"a foobar2000 playlist; {_AS_M3U}",
    rb"vrsn\0\0.{2}(?:\0.){1,9}\0S\0e\0r\0a\0t\0o": "a Serato file; export its history as CSV",
    rb"hdfm|hfma": "the database of iTunes or Apple Music; export the library from it as XML",
}
_OTHERS_BY_START = {
    rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF.{4}WEBP": "a picture",
    rb"ID3[\2-\4]|fLaC[\0\x80]|OggS\0|RIFF.{4}WAVE|FORM.{4}AIF|.{4}ftypM4A|\xff\xfb": _AUDIO,
    rb"\0.{3}ftyp|\x1a\x45\xdf\xa3|RIFF.{4}AVI ": "a video",
    rb"%PDF-": "a PDF document; copy its tracklist into a text file",
    rb"\{\\rtf": "a rich text document; save it as plain text",
    rb"\xd0\xcf\x11\xe0": f"an office document; {_AS_CSV}",
    rb"SQLite format 3\0": "an SQLite database; export its playlists as M3U, or a table as CSV",
    rb"bplist00": "a binary property list",
    rb"Rar!\x1a|7z\xbc\xaf": f"a RAR or 7-Zip archive; {_UNPACK}",
    rb"\xfd7zXZ|BZh\d1AY|\x28\xb5\x2f\xfd": f"an xz, bzip2 or Zstandard archive; {_UNPACK}",
    rb".{257}ustar[\0 ]": f"a tar archive; {_UNPACK}",
}
_ANY_START = re.compile(b"|".join([*_PLAYLISTS_BY_START, *_OTHERS_BY_START]), re.DOTALL)

_PLAYLISTS_BY_ROOT = {
    "asx": f"an ASX playlist; {_AS_M3U}",
    "winampxml": f"a Winamp B4S playlist; {_AS_M3U}",
    "virtualfolder": f"a VirtualDJ list; {_AS_M3U}",
    "smil": f"a SMIL playlist; {_AS_M3U}",
}
_OTHERS_BY_ROOT = {
    "rhythmdb": "Rhythmbox's list of tracks; its playlists are in playlists.xml",
    "virtualdj_database": "VirtualDJ's list of tracks; its sets are in the History folder",
    "smartplaylist": "a smart playlist, which has rules and no tracks",
    "rss": "a podcast or news feed",
    "feed": "a podcast or news feed",
    "workbook": f"an office document; {_AS_CSV}",
    "svg": "a picture",
}
_PLAYLISTS_BY_SUFFIX = {
    ".asx": _PLAYLISTS_BY_ROOT["asx"],
    **dict.fromkeys((".aimppl", ".aimppl4"), f"an AIMP playlist; {_AS_M3U}"),
    ".mbp": f"a MusicBee playlist; {_AS_M3U}",
    ".dbpl": f"a DeaDBeeF playlist; {_AS_M3U}",
    ".audpl": f"an Audacious playlist; {_AS_M3U}",
}
_AUDIO_PATH = re.compile(rf"(?i)(?:{'|'.join(map(re.escape, AUDIO_SUFFIXES))})[\"<]")
_SAMPLE_LINES = 100


class UnreadPlaylistError(InputError):
    """Music in a format that has no reader. Even among other files, that is a loss."""


def refuse_known_kinds(suffix: str, data: bytes) -> None:
    """Before bytes are taken for text, lest a picture be blamed on its encoding."""
    if suffix in _PLAYLISTS_BY_SUFFIX:
        raise UnreadPlaylistError(_PLAYLISTS_BY_SUFFIX[suffix])
    if not _ANY_START.match(data):
        return
    for kinds, error in (
        (_PLAYLISTS_BY_START, UnreadPlaylistError),
        (_OTHERS_BY_START, ForeignError),
    ):
        for start, message in kinds.items():
            if re.match(start, data, re.DOTALL):
                raise error(message)


def lists_files(text: str) -> bool:
    """Whether a document names several audio files."""
    return len(_AUDIO_PATH.findall(text[:100_000])) > 1


def unknown_xml(root: str, text: str) -> InputError:
    if message := _PLAYLISTS_BY_ROOT.get(root.lower()):
        return UnreadPlaylistError(message)
    if message := _OTHERS_BY_ROOT.get(root.lower()):
        return ForeignError(message)
    if lists_files(text):
        return UnreadPlaylistError(
            f"a playlist or library in XML that Segue does not read ({root[:40]!r}); {_AS_M3U}"
        )
    return ForeignError(f"XML in no format that Segue reads; its root is {root[:40]!r}")


def unknown_text(lines: list[str], header: list[str]) -> InputError:
    """`header` is the row most like one, if the text is a table."""
    lines = [line[:1_000] for line in lines[:_SAMPLE_LINES] if line.strip()]
    if len(header) > 1 and _is_table(lines):
        return unknown_columns(header)
    if nearly_all([line.lstrip()[:1].isdigit() for line in lines]):
        return UnrecognisedError(
            'a list with no artists that Segue can make out; write each line as "Artist - Title"'
        )
    return UnrecognisedError(
        'text that is no playlist, history or table; a tracklist needs lines of "Artist - Title"'
    )


def kind_of(error: Exception) -> str:
    """For the count of the files that came with the music."""
    if isinstance(error, ForeignError):
        return str(error).partition(";")[0]
    return "a file in no format that Segue reads"


def _is_table(lines: list[str]) -> bool:
    """Whether some separator cuts most lines alike. Prose has commas too, but not as evenly."""
    for separator in ",;\t|":
        widths = Counter(len(next(csv.reader([line], delimiter=separator))) for line in lines)
        width, rows = max(widths.items(), key=lambda found: (found[1], found[0]))
        if width > 1 and 2 * rows >= len(lines):
            return True
    return False
