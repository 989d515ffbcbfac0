"""Where a track's audio is: paths, and the URIs that stand for them."""

import re
from urllib.parse import quote, unquote

ADDRESS = r"(?i)^(?:https?|mms[ht]?|rtsp|rtmp|icy|udp)://"
STREAM = "a radio stream"
AUDIO_SUFFIXES = (
    *(".mp3", ".mp2", ".flac", ".ogg", ".oga", ".opus", ".spx", ".m4a", ".wma", ".wav", ".aif"),
    *(".aiff", ".aifc", ".aac", ".ape", ".wv", ".mpc", ".dsf", ".dff", ".mka"),
)

_URI = re.compile(r"[a-z][a-z0-9+.-]+://|spotify:", re.IGNORECASE)
_FILE = re.compile(r"file:(?://(?:localhost)?(?=/|[a-z]:))?(?:/(?=[a-z]:))?", re.IGNORECASE)
_DRIVE = re.compile(r"[a-zA-Z]:[\\/]")


def is_uri(location: str) -> bool:
    return bool(_URI.match(location))


def from_file_uri(location: str) -> str:
    """The path of a `file:` URI. Anything else stays as it is."""
    start = location[4:5] == ":" and _FILE.match(location)
    return unquote(location[start.end() :]) if start else location


def from_uri(location: str) -> str:
    """As `from_file_uri`, where relative paths are percent-encoded too."""
    if _FILE.match(location) or is_uri(location):
        return from_file_uri(location)
    return unquote(location)


def to_uri(location: str) -> str:
    if is_uri(location):
        return location
    if _DRIVE.match(location) or location.startswith("\\\\"):
        path = quote(location.replace("\\", "/"), safe="/:")
        return "file:" + (path if path.startswith("//") else "///" + path)
    return ("file://" if location.startswith("/") else "") + quote(location)
