"""Which tracks a station may play at all. Unlike rotation rules, these never give way."""

import re
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.catalog.matching import find_track, find_value
from segue.core.arrays import Array, Mask
from segue.core.errors import InputError
from segue.radio.steering import Steering

TALK = r"(?i)^\W*(music behind (the )?dj|your dj speaks|station id|mic break|talk ?over music)\b"
NUMBER_RANGE = re.compile(r"(?=.*\d)(-?\d+(?:\.\d+)?)?\.\.(-?\d+(?:\.\d+)?)?")

_music: WeakKeyDictionary[Catalog, Mask | None] = WeakKeyDictionary()


def tracks_with(catalog: Catalog, attribute: str, codes: Array | Sequence[int]) -> Mask:
    """The tracks that have any of these values, as a guest or a second genre too."""
    return catalog.values(attribute).holders(codes)


def tracks_by(catalog: Catalog, artist: str) -> Mask:
    """The tracks that credit the artist whom a person means by this name."""
    return tracks_with(catalog, "artist", [find_value(catalog, "artist", artist)])


def _allowed(catalog: Catalog, steering: Steering) -> Mask | None:
    """The tracks that pass the steering's lists, or None if all do."""
    masks = [matching(catalog, key, names) for key, names in steering.allow.items()]
    masks += [~matching(catalog, key, names) for key, names in steering.exclude.items()]
    if steering.owned:
        if not catalog.has("owned") or not catalog.tracks["owned"].any():
            raise InputError("no track is owned yet; import a music folder or sync a server")
        masks.append(catalog.tracks["owned"].fill_null(False).to_numpy())
    if (music := _music_in(catalog)) is not None:
        if not masks:
            return music
        masks.append(music)
    return np.logical_and.reduce(masks) if masks else None


def _music_in(catalog: Catalog) -> Mask | None:
    """All but the entries that radio logs make for talk, or None if there are none."""
    if catalog not in _music:
        talk = []
        if catalog.has("artist"):
            talk = catalog.names("artist").str.contains(TALK).arg_true().to_list()
        _music[catalog] = ~tracks_with(catalog, "artist", talk) if talk else None
    return _music[catalog]


def matching(catalog: Catalog, attribute: str, names: Sequence[str]) -> Mask:
    found = np.zeros(len(catalog), np.bool_)
    if attribute in ("track", "track_id"):
        found[[find_track(catalog, name) for name in names]] = True
        return found
    if not catalog.has(attribute):
        raise InputError(f"no track has a value for {attribute!r}")
    values, codes = catalog.tracks[attribute], []
    for name in names:
        if (span := NUMBER_RANGE.fullmatch(name)) and not values.dtype.is_nested():
            low, high = float(span[1] or "-inf"), float(span[2] or "inf")
            numbers = values.cast(pl.Float64, strict=False).to_numpy()
            found |= (low <= numbers) & (numbers <= high)
        else:
            codes.append(find_value(catalog, attribute, name))
    return found | tracks_with(catalog, attribute, codes)


class Bans:
    """One listener's bans over one catalog. What the catalog lacks is passed over."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._mask: Mask | None = None
        self._waiting: list[tuple[str, str]] = []

    def add(self, subject: str, name_or_id: str, artist: str | None = None) -> None:
        """Ban a track by its id, in all its versions, or an artist, album or genre by name."""
        self._waiting.append((subject, name_or_id))

    @property
    def mask(self) -> Mask | None:
        """The banned tracks, or None if there are no bans."""
        if self._waiting:
            waiting = self._waiting[:]
            masks = [] if self._mask is None else [self._mask]
            for subject in {subject for subject, _ in waiting}:
                masks.append(self._banned(subject, [n for s, n in waiting if s == subject]))
            self._mask = np.logical_or.reduce(masks)
            del self._waiting[: len(waiting)]
        return self._mask

    def _banned(self, subject: str, names: list[str]) -> Mask:
        catalog = self._catalog
        if subject == "track":
            tracks = catalog.lookup(names)
            return np.isin(catalog.songs, catalog.songs[tracks[tracks >= 0]])
        if not catalog.has(subject):
            return np.zeros(len(catalog), np.bool_)
        return tracks_with(catalog, subject, catalog.codes(subject, names))


class Playable:
    """What one station may play: its steering's lists, less the bans as they are now."""

    def __init__(self, catalog: Catalog, steering: Steering, bans: Bans | None = None) -> None:
        self._allowed, self._bans = _allowed(catalog, steering), bans

    def __call__(self) -> Mask | None:
        """None if every track is."""
        banned = None if self._bans is None else self._bans.mask
        if banned is None:
            return self._allowed
        return ~banned if self._allowed is None else self._allowed & ~banned
