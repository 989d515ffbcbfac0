"""Tell apart the recordings that share a name or a code, and find the one that an entry means."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import polars as pl

SAME_LENGTH_SHARE = 0.1
SAME_LENGTH_SECONDS = (2.0, 10.0)
"""Copies differ in their silences and fades: by that share of their length, within these bounds."""

_COMPARED = 12
"""How many recordings under one key, and copies of each, an entry meets. It keeps work linear."""


class Description(NamedTuple):
    """What one entry says. Texts are keys, and None is unknown."""

    entry: int
    witness: bool
    """Whether it shows that a recording exists, where a playlist's entry only refers to one."""
    given: str | None
    source: str | None
    """Who lists it outside any playlist."""
    audible: bool
    """Whether it is a file or a server's track, and so has a true length."""
    folder: str | None
    stem: str | None
    mbid: str | None
    isrc: str | None
    service: str | None
    names: list[str]
    song: str | None
    stock: bool
    album: str | None
    release: str | None
    """The album, whatever its edition."""
    disc: int | None
    number: int | None
    seconds: float | None
    founder: bool
    """Whether it has the id that its name gives."""


@dataclass(eq=False)
class _Recording:
    copies: list[Description]
    given: str | None = None


def sorted_out(descriptions: Iterable[Description]) -> Iterator[tuple[int, int, str | None]]:
    """Each entry, with one entry that stands for its recording and the id given to that.

    Witnesses must come first. Any other entry is left out if it has no link to a witness.
    """
    index: dict[Hashable, list[_Recording]] = defaultdict(list)
    by_id: dict[str | None, _Recording] = {}
    chosen: list[tuple[int, _Recording]] = []
    for one in descriptions:
        keys = _keys(one)
        near: Iterable[_Recording] = dict.fromkeys(
            recording for key in keys for recording in islice(index.get(key, ()), _COMPARED)
        )
        if one.witness:
            near = [recording for recording in near if _admits(recording, one)]
        best = by_id.get(one.given) or max(near, key=lambda r: _fit(one, r), default=None)
        if one.witness:
            best = best or _Recording([])
            if len(best.copies) < _COMPARED:
                best.copies.append(one)
            if one.given:
                best.given, by_id[one.given] = one.given, best
            for key in keys:
                if len(index[key]) < _COMPARED and best not in index[key]:
                    index[key].append(best)
        if best:
            chosen.append((one.entry, best))
    return ((entry, recording.copies[0].entry, recording.given) for entry, recording in chosen)


def lengths_differ(shorter: pl.Expr, longer: pl.Expr) -> pl.Expr:
    allowed = (longer * SAME_LENGTH_SHARE).clip(*SAME_LENGTH_SECONDS)
    return ((longer - shorter).abs() > allowed).fill_null(False)


def _keys(one: Description) -> list[Hashable]:
    """Whatever it may share with a copy, so that the right one is met among thousands."""
    keys: list[Hashable] = [code for code in (one.mbid, one.service, one.isrc) if code]
    for name in one.names:
        keys += [(name, one.release, one.number), (name, one.release), name]
        keys += [(name, one.folder, one.stem), (name, one.seconds and round(one.seconds))]
    return keys


def _admits(recording: _Recording, one: Description) -> bool:
    if _differ(recording.given, one.given):
        return False
    return not any(_apart(one, copy) for copy in recording.copies)


def _apart(a: Description, b: Description) -> bool:
    """Whether two witnesses cannot be taken for one recording."""
    if _differ(a.mbid, b.mbid):
        return True
    # A catalog's lengths and places are no proof against a file; its rows differ from each other.
    peers = _same(a.source, b.source)
    if peers or (a.audible and b.audible):
        moved = _differ(a.disc, b.disc) or _differ(a.number, b.number)
        if _gap(a, b) > 1 or (moved and _same(a.album, b.album)):
            return True
        if a.song != b.song and not (_same(a.mbid, b.mbid) or _same(a.service, b.service)):
            return True
    coded = _same(a.mbid, b.mbid) or _same(a.isrc, b.isrc) or _same(a.service, b.service)
    if coded or not (a.stock or b.stock):
        return False
    if peers or (a.stem and b.stem):
        return not _in_one_place(a, b)
    return _differ(a.release, b.release)


def _in_one_place(a: Description, b: Description) -> bool:
    if _same(a.album, b.album):
        return _same(a.number, b.number) or _same(a.stem, b.stem)
    return _same(a.folder, b.folder) and _same(a.stem, b.stem)


def _fit(one: Description, recording: _Recording) -> tuple[float, ...]:
    return max(
        (
            _same(one.mbid, copy.mbid) or _same(one.service, copy.service),
            not set(one.names).isdisjoint(copy.names),
            _same(one.isrc, copy.isrc),
            (gap := _gap(one, copy)) <= 1,
            _same(one.release, copy.release),
            _same(one.album, copy.album),
            _same(one.number, copy.number) and not _differ(one.disc, copy.disc),
            _same(one.stem, copy.stem),
            -gap if one.seconds and copy.seconds else -1,
            one.names[:1] == copy.names[:1],
            copy.founder,
            -copy.entry,
        )
        for copy in recording.copies
    )


def _gap(a: Description, b: Description) -> float:
    """The difference in length, as a share of what copies may have."""
    if not (a.seconds and b.seconds):
        return 0
    least, most = SAME_LENGTH_SECONDS
    allowed = min(max(SAME_LENGTH_SHARE * max(a.seconds, b.seconds), least), most)
    return abs(a.seconds - b.seconds) / allowed


def _same(a: object, b: object) -> bool:
    return a is not None and a == b


def _differ(a: object, b: object) -> bool:
    return a is not None and b is not None and a != b
