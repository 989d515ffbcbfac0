"""The tracks that nobody expects in a stream of music, unless they have asked for them."""

from weakref import WeakKeyDictionary

import numpy as np

from segue.catalog.catalog import Catalog
from segue.catalog.tables import column
from segue.core.arrays import Mask

SPEECH, SKITS, MIXES, CHRISTMAS = "speech", "skits", "long_mixes", "christmas"
SHORTEST_SECONDS = 30
LONGEST_SKIT_SECONDS = 120
"""For a track whose title calls it one."""
LONGEST_SECONDS = 30 * 60

_TALK = r"(?i)^\W*(music behind (the )?dj|your dj speaks|station id|mic break|talk ?over music)\b"
"""What radio logs give as the artist."""
_SPOKEN = (
    r"(?i)audio ?books?|podcast|^speech$|hörbuch|hörbücher|hörspiel|livres? audio|audiolibro|"
    r"luisterboek|ljudbok|аудиокниг|подкаст|(?:audio|radio) (?:drama|play|theat)|^books\b"
)
_MAINLY_SPOKEN = (
    r"(?i)^(?:spoken(?:[ -]?word| & audio)?|talk(?: radio)?|news|interviews?|lectures?|sermons?|"
    r"stand-?up(?: comedy)?|non-music)$"
)
"""As a second genre, these also describe songs."""
_CHRISTMAS_NAME = r"(?i)christmas|(?-u:\b)x-?mas(?-u:\b)|weihnacht"
_CAROL = (
    r"(?i)^\W*(?:the )?(?:silent night|stille nacht|little drummer boy|silver bells|jingle bell|"
    r"hark\W+the herald|o\w?\W+(?:holy night|come\W+all ye faithful|little town of bethlehem|"
    r"tannenbaum)|adeste fideles|away in a manger|deck the hall|first no[eë]l|we three kings|"
    r"god rest y\w+\W+merry|good king wenceslas|carol of the bells|angels we have heard|"
    r"it came upon \w+ midnight clear|what child is this|winter wonderland|sleigh ride|"
    r"let it snow|feliz navidad|frosty the snowman|rudolph\W+the red|"
    r"(?:here comes )?santa (?:claus|baby))"
)
"""Standards whose titles do not name Christmas, and which turn up on any "best of" album."""
_CHRISTMAS_GENRE = (
    rf"{_CHRISTMAS_NAME}|^holidays?(?: music)?$|^carols?$|no[eë]l$|navid|^kerst|^natale?$|villancic"
)

_found: WeakKeyDictionary[Catalog, dict[str, Mask]] = WeakKeyDictionary()


def set_aside(catalog: Catalog) -> dict[str, Mask]:
    """The tracks of each kind that the catalog has any of."""
    if catalog not in _found:
        speech = (
            _having(catalog, "artist", _TALK)
            | _having(catalog, "media", _SPOKEN)
            | _having(catalog, "genre", _SPOKEN)
            | _having(catalog, "genre", _MAINLY_SPOKEN, main_only=True)
        )
        christmas = (
            _having(catalog, "genre", _CHRISTMAS_GENRE)
            | _containing(catalog, "album", _CHRISTMAS_NAME)
            | _containing(catalog, "title", _CHRISTMAS_NAME)
            | _containing(catalog, "title", _CAROL)
        )
        kinds = {SPEECH: speech, **_by_length(catalog, ~speech), CHRISTMAS: christmas & ~speech}
        _found[catalog] = {kind: tracks for kind, tracks in kinds.items() if tracks.any()}
    return _found[catalog]


def _by_length(catalog: Catalog, music: Mask) -> dict[str, Mask]:
    """Nothing if most tracks, or most owned ones, are so short or long: that is the collection."""
    if not catalog.has("duration"):
        return {}
    seconds = catalog.durations
    called_skit = _containing(catalog, "title", r"(?i)(?-u:\b)skit(?-u:\b)")
    skits = music & (seconds < np.where(called_skit, LONGEST_SKIT_SECONDS, SHORTEST_SECONDS))
    mixes = music & (seconds > LONGEST_SECONDS)
    owned = _containing(catalog, "owned", "^true$")
    if any(2 * ((skits | mixes) & part).sum() > part.sum() for part in (music, music & owned)):
        return {}
    return {SKITS: skits, MIXES: mixes}


def _having(catalog: Catalog, attribute: str, pattern: str, *, main_only: bool = False) -> Mask:
    if not catalog.has(attribute) or catalog.tracks[attribute].dtype.is_nested():
        return np.zeros(len(catalog), np.bool_)
    values = catalog.values(attribute)
    codes = catalog.names(attribute).str.contains(pattern).arg_true().to_numpy()
    return np.isin(values.own.codes, codes) if main_only else values.holders(codes)


def _containing(catalog: Catalog, attribute: str, pattern: str) -> Mask:
    found = column(catalog.tracks, attribute).str.contains(pattern).fill_null(False)
    return catalog.tracks.select(found).to_series().to_numpy()
