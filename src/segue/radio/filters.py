"""Which tracks a station may play at all. Unlike rotation rules, these never give way."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import reduce
from itertools import compress
from weakref import WeakValueDictionary

import numpy as np
import polars as pl

from segue.catalog import numbers
from segue.catalog.aside import CHRISTMAS, MIXES, SKITS, set_aside
from segue.catalog.catalog import Catalog
from segue.catalog.covering import on_album, versions_of, with_value
from segue.catalog.matching import exact_tracks, find_value, no_such
from segue.catalog.patterns import FOLDER, STAR, in_folder, like
from segue.catalog.spellings import FLAGS, NO, YES
from segue.catalog.values import TAGS, keys_of
from segue.core import progress
from segue.core.arrays import Array, Mask, take_rows
from segue.core.errors import InputError, NotFoundError
from segue.radio.steering import Steering, condition_of

DECEMBER = 12
_TRACK = ("track", "track_id")
_AMOUNTS = ("bpm", "rating", "year", "duration")

Lists = Mapping[str, Sequence[str]]

_masks: WeakValueDictionary[tuple[int, bytes], Mask] = WeakValueDictionary()


def tracks_with(catalog: Catalog, attribute: str, codes: Array | Sequence[int]) -> Mask:
    """The tracks that have any of these values, as a guest or a second genre too."""
    return catalog.values(attribute).holders(codes)


def tracks_by(catalog: Catalog, artist: str) -> Mask:
    """The tracks that credit the artist whom a person means by this name."""
    return tracks_with(catalog, "artist", [find_value(catalog, "artist", artist)])


def matching(catalog: Catalog, attribute: str, names: Sequence[str]) -> Mask:
    """The tracks that have any of these values, or a number in any of these ranges.

    A value that no track has raises `NotFoundError`, and a near one is never taken for it.
    """
    if attribute not in (*_TRACK, *FLAGS, FOLDER) and not catalog.has(attribute):
        raise InputError(f"no track has a value for {attribute!r}")
    found, absent = _search(catalog, attribute, names)
    if absent:
        raise absent[0]
    return found


def _search(
    catalog: Catalog, attribute: str, names: Sequence[str]
) -> tuple[Mask, list[NotFoundError]]:
    """The tracks that match, and the error of each name that matches none."""
    plain, others = _parted(catalog, attribute, names)
    found, absent = with_value(catalog, attribute, plain), []
    if attribute in _TRACK:
        # Ids are found in one pass, as a whole playlist of them may be excluded.
        tracks = catalog.lookup(others)
        found[tracks[tracks >= 0]] = True
        others = list(compress(others, tracks < 0))
    for name in others:
        try:
            if (covered := _covered(catalog, attribute, name)) is not None:
                found |= covered
            elif attribute in _TRACK:
                found[exact_tracks(catalog, name)] = True
            else:
                found |= _holders(catalog, attribute, name)
        except NotFoundError as error:
            absent.append(error)
    return found, absent


def _parted(catalog: Catalog, attribute: str, names: Sequence[str]) -> tuple[list[str], list[str]]:
    """The names that are plainly values, which are found in one pass; and the others."""
    names = numbers.joined(names)
    if attribute in (*_TRACK, *FLAGS, *_AMOUNTS, FOLDER) or not catalog.has(attribute):
        return [], names
    if all(STAR in name for name in names):  # This spares indexing a column such as `location`.
        return [], names
    plain, others = list[str](), list[str]()
    for name, code in zip(names, catalog.codes(attribute, names), strict=True):
        (others if code < 0 or STAR in name or numbers.span_of(name) else plain).append(name)
    return plain, others


def _covered(catalog: Catalog, attribute: str, name: str) -> Mask | None:
    """The tracks of a folder or a wildcard; None for any other name."""
    if attribute == FOLDER:
        found, lack = in_folder(catalog, name), f"no track lies in a folder {name!r}"
    elif STAR in name:
        found, lack = like(catalog, attribute, name), f"no {attribute} is like {name!r}"
    else:
        return None
    if not found.any():
        raise NotFoundError(lack)
    return found


def _holders(catalog: Catalog, attribute: str, name: str) -> Mask:
    if attribute in FLAGS and keys_of(attribute, pl.Series([name]))[0] == NO:
        return ~with_value(catalog, attribute, [YES])
    if not catalog.has(attribute):
        raise NotFoundError(f"no track has a value for {attribute!r}")
    values = catalog.tracks[attribute]
    if (span := numbers.span_of(name)) and not values.dtype.is_nested():
        return _within(values, span)
    found = with_value(catalog, attribute, [name])
    if (attribute in _AMOUNTS or values.dtype.is_numeric()) and (span := numbers.exactly(name)):
        found |= _within(values, span)
    if attribute == "album" and not found.any():
        artist, dash, title = name.partition(" - ")
        found = on_album(catalog, title, artist) if dash else on_album(catalog, name)
    if not found.any() and attribute in _AMOUNTS and not numbers.exactly(name):
        raise NotFoundError(
            f"no {attribute} matches {name!r}; write a number, a range as LOW..HIGH, or >=LOW"
        )
    if not found.any():
        raise no_such(catalog, attribute, name)
    return found


def _within(values: pl.Series, span: numbers.Span) -> Mask:
    amounts = values.cast(pl.Float64, strict=False).to_numpy()
    return (span.low <= amounts) & (amounts <= span.high)


def _allowed(catalog: Catalog, steering: Steering) -> tuple[Mask | None, list[NotFoundError]]:
    """The tracks that pass the steering's lists, or None if all do, and exclusions of nothing."""
    masks = [matching(catalog, key, names) for key, names in steering.allow.items()]
    absent = []
    for attribute, names in steering.exclude.items():
        _check_excludable(catalog, attribute)
        excluded, errors = _search(catalog, attribute, names)
        masks.append(~excluded)
        absent += errors
    if steering.owned:
        if not catalog.has("owned") or not catalog.tracks["owned"].any():
            raise InputError("no track is owned yet; import a music folder or sync a server")
        masks.append(catalog.tracks["owned"].fill_null(False).to_numpy())
    return np.logical_and.reduce(masks) if masks else None, absent


def _check_excludable(catalog: Catalog, attribute: str) -> None:
    """What is not there needs no excluding, but a made-up attribute is more likely a mistake."""
    if attribute not in (*_TRACK, *TAGS, FOLDER, *catalog.tracks.columns):
        raise InputError(f"no track has a value for {attribute!r}")


def check_exclusion(catalog: Catalog, condition: str) -> None:
    """Refuse a condition that cannot be meant, and point out one that covers nothing yet."""
    attribute, value = condition_of(condition)
    _check_excludable(catalog, attribute)
    for error in _search(catalog, attribute, [value])[1]:
        progress.note(f"Nothing to exclude at present: {error}.")


def _unasked(catalog: Catalog, steering: Steering, asked: Lists) -> dict[str, Mask]:
    """What is set aside, by kind, less what the station asks for.

    A value asks for a kind when all its tracks are of that kind: "Christmas" does, "Jazz" does not.
    """
    if not (aside := set_aside(catalog)):
        return {}
    lists = [*steering.allow.items(), *asked.items()]
    kinds = dict(aside)
    for group in _groups(catalog, steering, lists, reduce(np.logical_or, aside.values())):
        for kind, tracks in aside.items():
            if tracks[group].all():
                kinds[kind] = kinds[kind] & ~group
    named = np.zeros(len(catalog), np.bool_)
    named[catalog.indices(steering.start)] = True
    for attribute, names in lists:
        if attribute in _TRACK:
            named |= matching(catalog, attribute, names)
    if "duration" in steering.allow:
        kinds = {kind: tracks for kind, tracks in kinds.items() if kind not in (SKITS, MIXES)}
    if CHRISTMAS in aside and aside[CHRISTMAS][catalog.indices(steering.start)].any():
        del kinds[CHRISTMAS]
    return {kind: tracks & ~named for kind, tracks in kinds.items()}


def _groups(
    catalog: Catalog, steering: Steering, lists: list[tuple[str, Sequence[str]]], aside: Mask
) -> Iterator[Mask]:
    """The tracks of each artist and value that the station names, if they may all be aside."""
    yield from (tracks_by(catalog, name) for name in steering.artists)
    for attribute, names in lists:
        if attribute in _TRACK:
            continue
        plain, others = _parted(catalog, attribute, names)
        if plain:
            values = catalog.values(attribute)
            held = take_rows(values.offsets, values.members, np.flatnonzero(aside))[1]
            others += compress(plain, np.isin(catalog.codes(attribute, plain), held))
        yield from (_search(catalog, attribute, [name])[0] for name in others)


def filtered_out(catalog: Catalog, steering: Steering, tracks: Array) -> bool:
    """Whether the steering, and no ban, is why none of these tracks can play."""
    allowed, _ = _allowed(catalog, steering)
    return steering.is_personal or (allowed is not None and not allowed[tracks].any())


class Bans:
    """One listener's bans over one catalog. What the catalog lacks is passed over."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._mask: Mask | None = None
        self._waiting: list[tuple[str, str, str | None]] = []

    def add(self, subject: str, name_or_id: str, artist: str | None = None) -> None:
        """Ban a track by its id, in all its versions, or an artist, album or genre by name.

        An album with no `artist` stands for every album of that name. A "filter" is a condition
        such as "album=*Live*".
        """
        self._waiting.append((subject, name_or_id, artist))

    @property
    def mask(self) -> Mask | None:
        """The banned tracks, or None if there are no bans."""
        if self._waiting:
            waiting = self._waiting[:]
            mask = np.zeros(len(self._catalog), np.bool_) if self._mask is None else self._mask
            for subject in {subject for subject, *_ in waiting}:
                mask = mask | self._banned(subject, [(n, a) for s, n, a in waiting if s == subject])
            self._mask = mask
            del self._waiting[: len(waiting)]
        return self._mask

    def _banned(self, subject: str, bans: list[tuple[str, str | None]]) -> Mask:
        catalog, names = self._catalog, [name for name, _ in bans]
        if subject == "track":
            tracks = catalog.lookup(names)
            return versions_of(catalog, tracks[tracks >= 0])
        if subject == "album":
            return reduce(np.logical_or, (on_album(catalog, *ban) for ban in bans))
        if subject == "filter":
            return reduce(np.logical_or, (_meeting(catalog, name) for name in names))
        return with_value(catalog, subject, names)


def _meeting(catalog: Catalog, condition: str) -> Mask:
    """A stored ban must not stop the music, even if the catalog can no longer make sense of it."""
    with suppress(InputError):
        attribute, value = condition_of(condition)
        return _search(catalog, attribute, [value])[0]
    return np.zeros(len(catalog), np.bool_)


class Playable:
    """What one station may play: its steering's lists, less what is set aside or banned now.

    A listener's station has a `today`, and plays Christmas music only in December. `asked` has
    values that the station names outside its steering. With `everything`, nothing is set aside.
    `only` narrows the steering's lists.
    """

    def __init__(
        self,
        catalog: Catalog,
        steering: Steering,
        bans: Bans | None = None,
        *,
        today: Callable[[], datetime] | None = None,
        asked: Lists | None = None,
        everything: bool = False,
        only: Mask | None = None,
    ) -> None:
        self._bans, self._today = bans, today
        self._allowed, absent = _allowed(catalog, steering)
        if only is not None:
            self._allowed = only if self._allowed is None else self._allowed & only
        for error in absent:
            progress.note(f"Nothing to exclude: {error}.")
        aside = {} if everything else _unasked(catalog, steering, asked or {})
        christmas = aside.pop(CHRISTMAS, None)
        self._in_december = _less(self._allowed, list(aside.values()))
        self._otherwise = self._in_december
        if christmas is not None and today is not None:
            self._otherwise = _less(self._in_december, [christmas])
        self._share()

    def __call__(self) -> Mask | None:
        """None if every track is. Other stations have the same array, so never change it."""
        is_december = self._today is None or self._today().month == DECEMBER
        return self._unbanned(self._in_december if is_december else self._otherwise)

    def keep_to(self, tracks: Mask) -> None:
        """Play no others from now on, as when a server has only these."""
        self._allowed, self._in_december, self._otherwise = (
            tracks if mask is None else mask & tracks
            for mask in (self._allowed, self._in_december, self._otherwise)
        )
        self._share()

    def forbids(self, track: int) -> bool:
        """Whether a filter or ban rules out a track even when it is asked for by name."""
        permitted = self._unbanned(self._allowed)
        return permitted is not None and not permitted[track]

    def _share(self) -> None:
        """Many stations may play the same tracks, and a mask is larger than the rest of one."""
        self._allowed, self._in_december, self._otherwise = (
            None if mask is None else _masks.setdefault(_key_of(mask), mask)
            for mask in (self._allowed, self._in_december, self._otherwise)
        )

    def _unbanned(self, tracks: Mask | None) -> Mask | None:
        banned = None if self._bans is None else self._bans.mask
        if banned is None:
            return tracks
        return ~banned if tracks is None else tracks & ~banned


def _key_of(mask: Mask) -> tuple[int, bytes]:
    return len(mask), np.packbits(mask).tobytes()


def _less(allowed: Mask | None, aside: list[Mask]) -> Mask | None:
    """Where filters leave nothing but what is set aside, that is what was asked for."""
    if not aside:
        return allowed
    kept = ~np.logical_or.reduce(aside)
    kept = kept if allowed is None else kept & allowed
    return kept if kept.any() else allowed
