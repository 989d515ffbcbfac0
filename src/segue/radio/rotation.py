"""What a station has played, kept so that any track is checked against the rules at once.

Each play leaves an entry for its track, song, album and every credited artist. Entries with the
same hash are chained newest first, so a check reads a few entries however large the catalog is.
"""

from typing import NamedTuple

import numpy as np

from segue.catalog.catalog import Catalog
from segue.core.arrays import Array, Floats, Indices, Offsets
from segue.core.jit import kernel
from segue.radio.rests import Rests, Tempo, begin_rest, fresh_rests, tiredness
from segue.radio.rules import Breach, Rules

TRACK, SONG, ALBUM, ARTIST = range(4)
KINDS = 4
BUCKETS = 2048
IN_MARGIN = int(Breach.MARGIN)
UNREPORTED = int(Breach.TIRED | Breach.CROWDED | Breach.MARGIN)
KEY, PLACE, END, EARLIER = range(4)  # Columns of `Ledger.entries`; times are in milliseconds.
USED, PLAYED, NOW, WINDOW, MARGIN = range(5)  # Cells of `Ledger.counters`.
LIMIT, LIMIT_BREACH, RUN, RUN_BREACH, GAP, GAP_BREACH = range(6)  # Columns of `Ledger.bounds`.


class Ledger(NamedTuple):
    entries: Array
    newest: Indices
    """The last entry of each bucket, or -1."""
    counters: Array
    bounds: Array
    """A row for each kind of key."""
    avoided: Indices
    """Artists that count as in the margin."""
    songs: Indices
    albums: Indices
    credit_offsets: Offsets
    credited: Indices
    durations: Floats
    rests: Rests


class Rotation:
    def __init__(self, catalog: Catalog, rules: Rules) -> None:
        bounds = np.zeros((KINDS, 6), np.int64)
        bounds[TRACK, GAP:] = rules.track_gap, Breach.TRACK_REST
        bounds[SONG, :RUN] = rules.song_limit, Breach.SONG_REPEAT
        bounds[ALBUM, :RUN] = rules.album_limit, Breach.ALBUM_LIMIT
        bounds[ALBUM, RUN:GAP] = rules.album_run, Breach.ALBUM_RUN
        bounds[ARTIST, :RUN] = rules.artist_limit, Breach.ARTIST_LIMIT
        bounds[ARTIST, RUN:GAP] = rules.artist_run, Breach.ARTIST_RUN
        bounds[ARTIST, GAP:] = rules.artist_gap, Breach.ARTIST_SPACING
        if not rules.window:
            bounds[:, LIMIT] = 0
        self.ledger = Ledger(
            np.empty((256, 4), np.int64),
            np.full(BUCKETS, -1, np.int32),
            np.array([0, 0, 0, round(rules.window * 1000), 0], np.int64),
            bounds,
            np.empty(0, np.int32),
            catalog.songs,
            catalog.albums,
            catalog.credits.offsets,
            catalog.credits.artists,
            catalog.durations,
            fresh_rests(len(catalog), rules.track_gap, rules.artist_gap > 0, Tempo()),
        )

    def breaches(self, tracks: Indices) -> Array:
        """For each track, the `Breach` bits of playing it next."""
        found = np.empty(len(tracks), np.uint16)
        _check_each(self.ledger, tracks, found)
        return found

    def draw(
        self,
        tracks: Indices,
        chances: Floats,
        power: float,
        appeal: Floats,
        mark: float,
        strictly: bool = True,
    ) -> int:
        """One of `tracks`, in proportion to `chances ** power * appeal`; or -1 if none has weight.

        `mark` is uniform from 0 to 1. `strictly` leaves out those that break a rule. `appeal` is
        overwritten.
        """
        tracks, chances = np.asarray(tracks, np.int32), np.asarray(chances, np.float64)
        return _draw(self.ledger, tracks, chances, power, appeal, mark, strictly)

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
        _enter_play(self.ledger, -1, np.int32(song), np.int32(album), artists, float(seconds))

    def take_care(self, margin: float, avoided: Indices) -> None:
        """Where the catalog allows it, lengthen the window and keep some artists off the air."""
        self.ledger.counters[MARGIN] = round(margin * 1000)
        if avoided is not self.ledger.avoided:
            self.ledger = self.ledger._replace(avoided=np.ascontiguousarray(avoided, np.int32))

    def rest_tracks_for(self, gap: int) -> None:
        """Lengthen the rule on a track's rest, unless it is off."""
        if self.ledger.bounds[TRACK, GAP]:
            self.ledger.bounds[TRACK, GAP] = max(gap, self.ledger.bounds[TRACK, GAP])

    def make_room(self) -> None:
        """Forget the entries that no rule can reach, and leave space for more."""
        ledger = self.ledger
        entries, counters = ledger.entries[: ledger.counters[USED]], ledger.counters
        reach = ledger.bounds[:, [RUN, GAP]].max(axis=1)[entries[:, KEY] % KINDS]
        recent = counters[PLAYED] - entries[:, PLACE] <= reach
        # A margin is set after the plays that it reaches back to, so keep a second window for it.
        span = counters[WINDOW] + max(counters[WINDOW], counters[MARGIN])
        kept = entries[recent | (counters[NOW] - entries[:, END] <= span)]
        # When nothing could be dropped, it is the coming play that needs more space.
        size = 2 * len(ledger.entries) if len(kept) == len(entries) else 3 * len(kept) + 256
        self.ledger = ledger._replace(entries=np.empty((size, 4), np.int64))
        _refill(self.ledger, kept)


@kernel(inline="always")
def _enter(ledger: Ledger, key: int, place: int, end: int) -> None:
    entry = ledger.counters[USED]
    ledger.entries[entry, KEY] = key
    ledger.entries[entry, PLACE] = place
    ledger.entries[entry, END] = end
    ledger.entries[entry, EARLIER] = ledger.newest[key % BUCKETS]
    ledger.newest[key % BUCKETS] = entry
    ledger.counters[USED] += 1


@kernel
def _refill(ledger: Ledger, kept: Array) -> None:
    for bucket in range(BUCKETS):
        ledger.newest[bucket] = -1
    ledger.counters[USED] = 0
    for entry in range(len(kept)):
        _enter(ledger, kept[entry, KEY], kept[entry, PLACE], kept[entry, END])


@kernel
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


@kernel
def breaches_of(ledger: Ledger, track: int) -> int:
    entries, bounds, counters = ledger.entries, ledger.bounds, ledger.counters
    codes = (np.int64(track), np.int64(ledger.songs[track]), np.int64(ledger.albums[track]))
    first_credit = ledger.credit_offsets[track]
    lead = ledger.credited[first_credit] if ledger.credit_offsets[track + 1] > first_credit else -1
    broken = tiredness(ledger.rests, track, lead)
    for place in range(ARTIST + ledger.credit_offsets[track + 1] - first_credit):
        code = codes[place] if place < ARTIST else ledger.credited[first_credit + place - ARTIST]
        if code < 0:
            continue
        kind = min(place, ARTIST)
        for avoided in range(len(ledger.avoided) if kind == ARTIST else 0):
            if ledger.avoided[avoided] == code:
                broken |= IN_MARGIN
        key = code * KINDS + kind
        reach = max(bounds[kind, RUN], bounds[kind, GAP])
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
                if age <= bounds[kind, GAP]:
                    broken |= bounds[kind, GAP_BREACH]
            entry = entries[entry, EARLIER]
        if 0 < bounds[kind, LIMIT] <= in_window:
            broken |= bounds[kind, LIMIT_BREACH]
        elif 0 < bounds[kind, LIMIT] <= in_margin:
            broken |= IN_MARGIN
        if 0 < bounds[kind, RUN] <= in_a_row:
            broken |= bounds[kind, RUN_BREACH]
    return broken


@kernel
def try_play(ledger: Ledger, track: int, seconds: float) -> int:
    """Record a track and return its breaches, or return -1 if the ledger is full."""
    artists = ledger.credited[ledger.credit_offsets[track] : ledger.credit_offsets[track + 1]]
    if ledger.counters[USED] + KINDS + len(artists) > len(ledger.entries):
        return -1
    broken = breaches_of(ledger, track) & ~UNREPORTED
    _enter_play(ledger, track, ledger.songs[track], ledger.albums[track], artists, seconds)
    return broken


@kernel
def _draw(
    ledger: Ledger,
    tracks: Indices,
    chances: Floats,
    power: float,
    weights: Floats,
    mark: float,
    strictly: bool,
) -> int:
    largest = total = 0.0
    for i in range(len(tracks)):
        if weights[i] > 0 and strictly and breaches_of(ledger, int(np.int64(tracks[i]))):
            weights[i] = 0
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


@kernel
def _check_each(ledger: Ledger, tracks: Indices, found: Array) -> None:
    for i in range(len(tracks)):
        found[i] = breaches_of(ledger, int(np.int64(tracks[i])))
