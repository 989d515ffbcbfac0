"""Web addresses without the logins and keys that playlists carry in them."""

import re
from urllib.parse import unquote

import polars as pl

from segue.formats.parsing.locations import AUDIO_SUFFIXES
from segue.importing.paths import ADDRESS

_PARTS = re.compile(
    r"([^:]+://)"
    r"(?:[^/]*@|[^/:@\[]*:(?!\d*(?:[/?#]|$))[^@]*@)?"  # A password may hold a slash.
    r"([^?#]*)\??([^#]*)"
)
_SECRET = (
    r"[^/=&]*(?:token|key|pass|pwd|secret|auth|sig|hash|sess|ssid|login|user|pin|code|otp)[^/=&]*"
    r"|p|pw|s|t|u|k|sid|uid"
)
_NAMING = r"v|o?id|(?:song|track|item|media|file)(?:[_-]?(?:id|name))?|path|dir|title|format"
_IN_PATH = re.compile(
    r"(?i);[^/]*=[^/]*"
    r"|/(?:(?:access_?|api_?|auth_?)?token|api_?key|ssid|auth|session(?:_?id)?)[/=][^/]+(?=/)"
    # The account in an IPTV address.
    r"|(?<=/live)/[^/]+/[^/]+(?=/\d+\.(?:ts|m3u8)$)"
)


def without_secrets(locations: pl.Series) -> pl.Series:
    """Keys go by any name, so a query keeps only what plainly names the track."""
    rows = locations.str.contains(ADDRESS).arg_true()
    if rows.is_empty():
        return locations
    return locations.clone().scatter(rows, [_bare(address) for address in locations.gather(rows)])


def _bare(address: str) -> str:
    parts = _PARTS.match(address)
    assert parts
    scheme, place, query = parts.groups()
    kept = "&".join(field for field in re.split("[&;]", query) if _names_the_track(field))
    return scheme + _IN_PATH.sub("", place) + ("?" + kept if kept else "")


def _names_the_track(field: str) -> bool:
    name, _, value = unquote(field).lower().partition("=")
    if re.fullmatch(_NAMING, name) or value.endswith(AUDIO_SUFFIXES):
        return not re.search(r"://|[?=]", value)
    return bool(re.fullmatch(r"\d{1,7}|true|false", value)) and not re.fullmatch(_SECRET, name)
