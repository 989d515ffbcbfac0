"""The kernels that `million` reads slices with."""

import numpy as np

from segue.core.arrays import Array, Indices, Mask
from segue.core.jit import inlined, kernel, lowest_bit

START, END, PLAYLIST, POSITION, HASH = range(5)
PADDING = b'"' * 32
"""Follows the text, so that every search ends and every word can be loaded."""

_PLAYLIST_DEPTH, _PLAY_DEPTH = 3, 5
_QUOTE, _COLON, _SPACE, _NEWLINE, _ZERO = b'": \n0'
_OPEN, _CLOSE, _OPEN_LIST, _CLOSE_LIST = b"{}[]"


def _packed(text: bytes) -> np.uint64:
    return np.uint64(int.from_bytes(text, "little"))


_ONES, _HIGH_BITS, _SPACES, _QUOTES, _SLASHES = (_packed(bytes([b] * 8)) for b in b'\1\x80 "\\')
_URI_KEY, _URI_KEY_END = _packed(b"track_ur"), _packed(b'ack_uri"')
_POSITION_KEY, _HALF = _packed(b'pos"'), _packed(b"\xff" * 4)
_MIXER = np.uint64(0x2545F4914F6CDD1D)


@inlined
def _word(data: Array, at: int) -> np.uint64:
    """The eight bytes from `at` on, the first one lowest. LLVM makes one load of them."""
    word = np.uint64(0)
    for place in range(8):
        word |= np.uint64(data[np.uint64(at) + np.uint64(place)]) << np.uint64(8 * place)
    return word


@inlined
def _past_spaces(data: Array, at: int) -> int:
    while _word(data, at) == _SPACES:
        at += 8
    return at + (int(np.int64(lowest_bit(_word(data, at) ^ _SPACES))) >> 3)


@inlined
def _closing_quote(data: Array, at: int) -> int:
    while True:
        quotes, slashes = _word(data, at) ^ _QUOTES, _word(data, at) ^ _SLASHES
        # The lowest bit set here marks the first byte that is zero in either.
        found = ((quotes - _ONES) & ~quotes | (slashes - _ONES) & ~slashes) & _HIGH_BITS
        if found:
            at += int(np.int64(lowest_bit(found))) >> 3
            if data[at] == _QUOTE:
                return at
        at += 2 if found else 8


@inlined
def _hash(data: Array, start: int, end: int) -> int:
    """Zero for no text."""
    value = np.uint64(end - start)
    for at in range(start, end, 8):
        value = (value ^ (_word(data, at) << np.uint64(8 * max(0, at + 8 - end)))) * _MIXER
        value = (value ^ (value >> np.uint64(32))) * _MIXER
    return int(np.int64(value))


@kernel(allocates=False)
def scan(data: Array, size: int, plays: Array) -> int:
    """Fill a row of `plays` for each object at the depth of a slice's tracks.

    Returns their number, or -1 if one has no `track_uri` or the text ends early.
    """
    depth = count = at = 0
    playlist = -1
    start = end = 0  # Of the last string.
    awaited = -1  # The column that the next value goes into.
    while at < size:
        byte = data[np.uint64(at)]
        at += 1
        if byte == _QUOTE:
            start, end = at, _closing_quote(data, at)
            at = end + 1
            if awaited == HASH:
                plays[count, HASH] = _hash(data, start, end)
            awaited = -1
        elif byte == _NEWLINE:
            at = _past_spaces(data, at)
        elif byte == _COLON and depth == _PLAY_DEPTH:
            awaited = -1
            if _word(data, start) == _URI_KEY and _word(data, start + 2) == _URI_KEY_END:
                awaited = HASH
            elif _word(data, start) & _HALF == _POSITION_KEY:
                awaited = POSITION
        elif byte <= _SPACE:
            continue
        elif awaited == POSITION and _ZERO <= byte <= _ZERO + 9:
            plays[count, POSITION] = plays[count, POSITION] * 10 + byte - _ZERO
        else:
            awaited = -1
            if byte == _OPEN or byte == _OPEN_LIST:  # noqa: SIM109
                depth += 1
                playlist += depth == _PLAYLIST_DEPTH
                if depth == _PLAY_DEPTH:
                    if count == len(plays) or byte == _OPEN_LIST:
                        return -1
                    plays[count, START], plays[count, PLAYLIST] = at - 1, playlist
                    plays[count, POSITION] = plays[count, HASH] = 0
            elif byte == _CLOSE or byte == _CLOSE_LIST:  # noqa: SIM109
                if depth == _PLAY_DEPTH:
                    if plays[count, HASH] == 0:
                        return -1
                    plays[count, END] = at
                    count += 1
                depth -= 1
    return count if depth == 0 else -1


@kernel
def number(hashes: Array, table: Array, count: int, numbers: Indices, is_new: Mask) -> int:
    """Look each hash up in an open table of (hash, number), adding it if new. None is zero."""
    last = len(table) - 1
    for i in range(len(hashes)):
        slot = (hashes[i] ^ (hashes[i] >> 29)) & last
        while table[slot, 0] != 0 and table[slot, 0] != hashes[i]:
            slot = (slot + 1) & last
        if table[slot, 0] == 0:
            table[slot, 0], table[slot, 1] = hashes[i], count
            is_new[i] = True
            count += 1
        numbers[i] = table[slot, 1]
    return count


@kernel
def gather(data: Array, plays: Array, lines: Array) -> int:
    """Copy each play into `lines` as one line of JSON, unindented. Returns the bytes filled."""
    filled = 0
    for play in range(len(plays)):
        at, end = plays[play, START], plays[play, END]
        while at < end:
            byte = data[np.uint64(at)]
            lines[np.uint64(filled)] = max(byte, _SPACE)
            filled += 1
            at = _past_spaces(data, at + 1) if byte == _NEWLINE else at + 1
        lines[filled] = _NEWLINE
        filled += 1
    return filled
