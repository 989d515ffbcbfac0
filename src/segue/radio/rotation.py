"""What a station has played, kept so that any track is checked against the rules at once.

Each play leaves an entry for its track, song, album and every credited artist. Entries with the
same hash are chained newest first, so a check reads a few entries however large the catalog is.
"""

from typing import NamedTuple

import numpy as np

from segue.catalog.catalog import Catalog
from segue.core.arrays import Array, Floats, Indices, Mask, Offsets
from segue.core.jit import inlined, kernel
from segue.radio.rests import (
    NO_GAPS,
    Rests,
    Tempo,
    begin_rest,
    begin_rests,
    fresh_rests,
    gap_of,
    tiredness,
)
from segue.radio.rules import DAY, Breach, Rules

TRACK, SONG, ALBUM, ARTIST = range(4)
KINDS = 4
KIND_OF = {"song": SONG, "album": ALBUM, "artist": ARTIST}
BUCKETS = 2048
IN_MARGIN, CROWDED, SAME_HOUR = int(Breach.MARGIN), int(Breach.CROWDED), int(Breach.SAME_HOUR)
YESTERDAY = DAY + 2 * 3600
"""The seconds back to the start of this hour on the day before, at most."""
UNREPORTED = int(Breach.TIRED | Breach.CROWDED | Breach.MARGIN)
KEY, PLACE, END, EARLIER = range(4)  # Columns of `Ledger.entries`; times are in milliseconds.
# Cells of `Ledger.counters`. The songs that had the places from `FIRST` until `STOP` must wait.
USED, PLAYED, NOW, WINDOW, MARGIN, LONGEST, FIRST, STOP = range(8)
CAP_KIND, CAP_WINDOW, CAP_LIMIT, CAP_BREACH = range(4)  # Columns of `Ledger.caps`.
LIMIT, LIMIT_BREACH, RUN, RUN_BREACH, GAP, GAP_BREACH = range(6)  # Columns of `Ledger.bounds`.
_NO_KINDRED = np.empty(0, np.bool_)


class Ledger(NamedTuple):
    entries: Array
    newest: Indices
    """The last entry of each bucket, or -1."""
    counters: Array
    bounds: Array
    """A row for each kind of key."""
    caps: Array
    """A row for each limit that has a window of its own."""
    avoided: Indices
    """Artists that count as in the margin."""
    songs: Indices
    albums: Indices
    credit_offsets: Offsets
    credited: Indices
    durations: Floats
    rests: Rests


class Rotation:
    def __init__(self, catalog: Catalog, rules: Rules, tempo: Tempo | None = None) -> None:
        bounds = np.zeros((KINDS, 6), np.int64)
        bounds[TRACK, GAP:] = rules.gap, Breach.TRACK_REST
        bounds[ALBUM, RUN:GAP] = rules.album_run, Breach.ALBUM_RUN
        bounds[ARTIST, RUN:GAP] = rules.artist_run, Breach.ARTIST_RUN
        bounds[ARTIST, GAP:] = rules.artist_gap, Breach.ARTIST_SPACING
        for limit in rules.limits:
            bounds[KIND_OF[limit.kind], :RUN] = limit.most, limit.breach
        caps = [(KIND_OF[c.kind], round(c.seconds * 1000), c.most, c.breach) for c in rules.caps]
        window, longest = round(rules.window * 1000), round(reach_of(rules) * 1000)
        self.ledger = Ledger(
            np.empty((256, 4), np.int64),
            np.full(BUCKETS, -1, np.int32),
            np.array([0, 0, 0, window, 0, longest, 0, 0], np.int64),
            bounds,
            np.array(caps, np.int64).reshape(-1, 4),
            np.empty(0, np.int32),
            catalog.songs,
            catalog.albums,
            catalog.credits.offsets,
            catalog.credits.artists,
            catalog.durations,
            fresh_rests(len(catalog), rules, tempo or Tempo()),
        )

    def breaches(self, tracks: Indices) -> Array:
        """For each track, the `Breach` bits of playing it next."""
        found = np.empty(len(tracks), np.uint16)
        _check_each(self.ledger, tracks, found)
        return found

    def breaches_of_outsider(self, artists: Indices, song: int, album: int) -> int:
        return _check_outsider(self.ledger, song, album, artists)

    def recall(self, tracks: Indices) -> None:
        """Record older plays, beyond the reach of the rules, for the sake of their rests."""
        offsets, credited = self.ledger.credit_offsets, self.ledger.credited
        known = (tracks >= 0) & (offsets[tracks + 1] > offsets[tracks])
        artists = np.full(len(tracks), -1, np.int32)
        artists[known] = credited[offsets[tracks[known]]]
        begin_rests(self.ledger.rests, tracks, artists)

    def hold_back(self, places: range) -> None:
        """Keep the songs that had these places off the air, in place of any held back before."""
        self.ledger.counters[FIRST], self.ledger.counters[STOP] = places.start, places.stop

    def draw(
        self,
        tracks: Indices,
        chances: Floats,
        power: float,
        appeal: Floats,
        mark: float,
        strictly: bool = True,
        kindred: Mask | None = None,
    ) -> int:
        """One of `tracks`, in proportion to `chances ** power * appeal`; or -1 if none has weight.

        `mark` is uniform from 0 to 1. `strictly` leaves out those that break a rule or are tired.
        If that leaves none of the `kindred`, their artists' tiredness is overlooked. `appeal` is
        overwritten.
        """
        tracks, chances = np.asarray(tracks, np.int32), np.asarray(chances, np.float64)
        kindred = _NO_KINDRED if kindred is None else kindred
        return _draw(self.ledger, tracks, chances, power, appeal, mark, strictly, kindred)

    def play(self, track: int, seconds: float | None = None) -> int:
        """Record a track, and return the `Breach` bits of having played it."""
        length = self.ledger.durations[track] if seconds is None else seconds
        while (broken := try_play(self.ledger, track, float(length))) < 0:
            self.make_room()
        return broken

    def play_outsider(self, artists: Indices, song: int, album: int, seconds: float) -> None:
        """Record a track that is not in the catalog, by what it shares with those that are."""
        while self.ledger.counters[USED] + KINDS + len(artists) > len(self.ledger.entries):
            self.make_room()
        _enter_outsider(self.ledger, np.int32(song), np.int32(album), artists, float(seconds))

    def take_care(self, margin: float, avoided: Indices) -> None:
        """Where the catalog allows it, lengthen the window and keep some artists off the air."""
        self.ledger.counters[MARGIN] = round(margin * 1000)
        if avoided is not self.ledger.avoided:
            self.ledger = self.ledger._replace(avoided=np.ascontiguousarray(avoided, np.int32))

    def rest_tracks_for(self, gap: int, all_alike: bool = True) -> None:
        """Lengthen the rule on a track's rest, unless it is off."""
        if self.ledger.bounds[TRACK, GAP]:
            self.ledger.bounds[TRACK, GAP] = max(gap, self.ledger.bounds[TRACK, GAP])
        if all_alike:
            self.ledger = self.ledger._replace(rests=self.ledger.rests._replace(gaps=NO_GAPS))

    def make_room(self) -> None:
        """Forget the entries that no rule can reach, and leave space for more."""
        ledger = self.ledger
        entries, counters = ledger.entries[: ledger.counters[USED]], ledger.counters
        reach = ledger.bounds[:, [RUN, GAP]].max(axis=1)[entries[:, KEY] % KINDS]
        recent = counters[PLAYED] - entries[:, PLACE] <= reach
        # A margin is set after the plays that it reaches back to, so keep a second window for it.
        span = counters[LONGEST] + max(counters[WINDOW], counters[MARGIN])
        kept = entries[recent | (counters[NOW] - entries[:, END] <= span)]
        # When nothing could be dropped, it is the coming play that needs more space.
        size = 2 * len(ledger.entries) if len(kept) == len(entries) else 3 * len(kept) + 256
        self.ledger = ledger._replace(entries=np.empty((size, 4), np.int64))
        _refill(self.ledger, kept)


def reach_of(rules: Rules) -> float:
    """The seconds back to the oldest play that a rule in time can depend on."""
    return max([rules.window, YESTERDAY * bool(rules.vary_hours), *(c.seconds for c in rules.caps)])


@inlined
def _enter(ledger: Ledger, key: int, place: int, end: int) -> None:
    entry = ledger.counters[USED]
    ledger.entries[entry, KEY] = key
    ledger.entries[entry, PLACE] = place
    ledger.entries[entry, END] = end
    ledger.entries[entry, EARLIER] = ledger.newest[key % BUCKETS]
    ledger.newest[key % BUCKETS] = entry
    ledger.counters[USED] += 1


@kernel(allocates=False)
def _refill(ledger: Ledger, kept: Array) -> None:
    for bucket in range(BUCKETS):
        ledger.newest[bucket] = -1
    ledger.counters[USED] = 0
    for entry in range(len(kept)):
        _enter(ledger, kept[entry, KEY], kept[entry, PLACE], kept[entry, END])


@kernel(allocates=False, inner=True)
def _enter_play(
    ledger: Ledger, track: int, song: np.int32, album: np.int32, artists: Indices, seconds: float
) -> None:
    # Rounding down can only keep a play in the window for longer.
    ledger.counters[NOW] += int(max(seconds, 0.0) * 1000)
    codes = (np.int64(track), np.int64(song), np.int64(album))
    for place in range(ARTIST + len(artists)):
        code = codes[place] if place < ARTIST else artists[place - ARTIST]
        if code >= 0:
            key = int(code * KINDS + min(place, ARTIST))
            _enter(ledger, key, ledger.counters[PLAYED], ledger.counters[NOW])
    ledger.counters[PLAYED] += 1
    begin_rest(ledger.rests, track, int(np.int64(artists[0])) if len(artists) else -1)


@inlined
def may_play(ledger: Ledger, track: int) -> bool:
    """Most that may not are tired, which is much the quicker to find out."""
    return not (tiredness_of(ledger, track) or rule_breaches(ledger, track))


@inlined
def tiredness_of(ledger: Ledger, track: int) -> int:
    first, stop = ledger.credit_offsets[track], ledger.credit_offsets[track + 1]
    return tiredness(
        ledger.rests, track, int(np.int64(ledger.credited[first])) if stop > first else -1
    )


@inlined
def rule_breaches(ledger: Ledger, track: int) -> int:
    song, album = int(np.int64(ledger.songs[track])), int(np.int64(ledger.albums[track]))
    first, stop = ledger.credit_offsets[track], ledger.credit_offsets[track + 1]
    return _breaches(ledger, track, song, album, ledger.credited, first, stop)


@kernel(allocates=False, inner=True)
def _breaches(
    ledger: Ledger, track: int, song: int, album: int, artists: Indices, first: int, stop: int
) -> int:
    entries, bounds, counters = ledger.entries, ledger.bounds, ledger.counters
    codes = (np.int64(track), np.int64(song), np.int64(album))
    broken = 0
    for place in range(ARTIST + stop - first):
        code = codes[place] if place < ARTIST else artists[first + place - ARTIST]
        if code < 0:
            continue
        kind = min(place, ARTIST)
        for avoided in range(len(ledger.avoided) if kind == ARTIST else 0):
            if ledger.avoided[avoided] == code:
                broken |= IN_MARGIN
        key = int(code * KINDS + kind)
        gap = bounds[kind, GAP]
        if kind == TRACK:
            gap = gap_of(ledger.rests, track, gap)
        reach = max(bounds[kind, RUN], gap)
        in_window = in_margin = in_a_row = 0
        entry = ledger.newest[key % BUCKETS]
        while entry >= 0:
            age = counters[PLAYED] - entries[entry, PLACE]
            # A play counts while any part of it can share a window with the next one.
            beyond = counters[NOW] - entries[entry, END] - counters[WINDOW]
            if beyond > counters[MARGIN] and age > reach:
                break
            if entries[entry, KEY] == key:
                in_window += beyond <= 0
                in_margin += beyond <= counters[MARGIN]
                in_a_row += age == in_a_row + 1
                if age <= gap:
                    broken |= bounds[kind, GAP_BREACH]
            entry = entries[entry, EARLIER]
        if 0 < bounds[kind, LIMIT] <= in_window:
            broken |= bounds[kind, LIMIT_BREACH]
        elif 0 < bounds[kind, LIMIT] <= in_margin:
            broken |= IN_MARGIN
        if 0 < bounds[kind, RUN] <= in_a_row:
            broken |= bounds[kind, RUN_BREACH]
        for cap in range(len(ledger.caps)):
            if ledger.caps[cap, CAP_KIND] == kind:
                broken |= _over_cap(ledger, key, cap)
        if kind == SONG and counters[STOP] > counters[FIRST]:
            broken |= _held_back(ledger, key)
    return broken


@inlined
def _over_cap(ledger: Ledger, key: int, cap: int) -> int:
    window, limit = ledger.caps[cap, CAP_WINDOW], ledger.caps[cap, CAP_LIMIT]
    margin = min(ledger.counters[MARGIN], window)
    in_window = in_margin = 0
    entry = ledger.newest[key % BUCKETS]
    while entry >= 0:
        beyond = ledger.counters[NOW] - ledger.entries[entry, END] - window
        if beyond > margin:
            break
        if ledger.entries[entry, KEY] == key:
            in_window += beyond <= 0
            in_margin += 1
        entry = ledger.entries[entry, EARLIER]
    return int(
        ledger.caps[cap, CAP_BREACH] if in_window >= limit else CROWDED * (in_margin >= limit)
    )


@inlined
def _held_back(ledger: Ledger, key: int) -> int:
    found, entry = 0, ledger.newest[key % BUCKETS]
    while entry >= 0 and ledger.entries[entry, PLACE] >= ledger.counters[FIRST]:
        if (
            ledger.entries[entry, KEY] == key
            and ledger.entries[entry, PLACE] < ledger.counters[STOP]
        ):
            found = SAME_HOUR
        entry = ledger.entries[entry, EARLIER]
    return found


@kernel(allocates=False)
def try_play(ledger: Ledger, track: int, seconds: float) -> int:
    """Record a track and return its breaches, or return -1 if the ledger is full."""
    artists = ledger.credited[ledger.credit_offsets[track] : ledger.credit_offsets[track + 1]]
    if ledger.counters[USED] + KINDS + len(artists) > len(ledger.entries):
        return -1
    broken = rule_breaches(ledger, track) & ~UNREPORTED
    _enter_play(ledger, track, ledger.songs[track], ledger.albums[track], artists, seconds)
    return broken


@kernel(allocates=False)
def _draw(
    ledger: Ledger,
    tracks: Indices,
    chances: Floats,
    power: float,
    weights: Floats,
    mark: float,
    strictly: bool,
    kindred: Mask,
) -> int:
    largest = total = 0.0
    if strictly:
        _strike_out(ledger, tracks, weights, kindred)
    for i in range(len(tracks)):
        if weights[i] > 0:
            largest = max(largest, chances[i])
    for i in range(len(tracks)):
        if weights[i] > 0:
            weights[i] *= (chances[i] / largest) ** power
            total += weights[i]
    chosen, left = -1, mark * total
    for i in range(len(tracks)):
        if weights[i] > 0 and left >= 0:
            chosen, left = tracks[i], left - weights[i]
    return chosen


@kernel(allocates=False, inner=True)
def _strike_out(ledger: Ledger, tracks: Indices, weights: Floats, kindred: Mask) -> None:
    """Take their weight from the tracks that break a rule or are tired."""
    lenient = len(kindred) > 0
    for i in range(len(kindred)):
        if lenient and kindred[i] and weights[i] > 0:
            lenient = not may_play(ledger, int(np.int64(tracks[i])))
    for i in range(len(tracks)):
        track = int(np.int64(tracks[i]))
        if weights[i] > 0:
            excused = lenient and kindred[i]
            tired = tiredness(ledger.rests, track, -1) if excused else tiredness_of(ledger, track)
            if tired or rule_breaches(ledger, track):
                weights[i] = 0


@kernel(allocates=False)
def _check_each(ledger: Ledger, tracks: Indices, found: Array) -> None:
    for i in range(len(tracks)):
        track = int(np.int64(tracks[i]))
        found[i] = rule_breaches(ledger, track) | tiredness_of(ledger, track)


@kernel(allocates=False)
def _check_outsider(ledger: Ledger, song: int, album: int, artists: Indices) -> int:
    return _breaches(ledger, -1, song, album, artists, 0, len(artists))


@kernel(allocates=False)
def _enter_outsider(
    ledger: Ledger, song: np.int32, album: np.int32, artists: Indices, seconds: float
) -> None:
    _enter_play(ledger, -1, song, album, artists, seconds)
