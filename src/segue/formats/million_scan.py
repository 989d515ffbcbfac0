"""The kernels that `million` reads slices with."""

import numpy as np

from segue.core.arrays import Array, Indices, Mask
from segue.core.jit import kernel

START, END, PLAYLIST, POSITION, HASH = range(5)

_PLAYLIST_DEPTH, _PLAY_DEPTH = 3, 5
_QUOTE, _BACKSLASH, _COLON, _SPACE, _NEWLINE, _ZERO = b'"\\: \n0'
_OPEN, _CLOSE, _OPEN_LIST, _CLOSE_LIST = b"{}[]"
_URI_KEY, _POSITION_KEY = tuple(b'track_uri"'), tuple(b'pos"')
_FNV_PRIME = 0x100000001B3


@kernel
def scan(data: Array, plays: Array) -> int:
    """Fill a row of `plays` for each object at the depth of a slice's tracks.

    Returns their number, or -1 if one has no `track_uri` or the text ends early.
    """
    size = len(data)
    depth = count = at = 0
    playlist = -1
    while at < size:
        byte = data[at]
        at += 1
        if byte <= _SPACE:
            continue
        if byte == _QUOTE:
            start = at
            while at < size and data[at] != _QUOTE:
                at += 2 if data[at] == _BACKSLASH else 1
            at += 1
            if depth != _PLAY_DEPTH or at >= size:
                continue
            is_uri, is_position = at - start == len(_URI_KEY), at - start == len(_POSITION_KEY)
            for i in range(len(_URI_KEY)):
                is_uri = is_uri and data[start + i] == _URI_KEY[i]
            for i in range(len(_POSITION_KEY)):
                is_position = is_position and data[start + i] == _POSITION_KEY[i]
            if not (is_uri or is_position):
                continue
            is_key = False
            while at < size - 1 and (data[at] <= _SPACE or data[at] == _COLON):
                is_key = is_key or data[at] == _COLON
                at += 1
            value = 0
            if is_key and is_position:
                while at < size and _ZERO <= data[at] <= _ZERO + 9:
                    value = value * 10 + data[at] - _ZERO
                    at += 1
                plays[count, POSITION] = value
            elif is_key and data[at] == _QUOTE:
                at += 1
                while at < size and data[at] != _QUOTE:
                    if data[at] == _BACKSLASH:
                        return -1
                    value = (value ^ data[at]) * _FNV_PRIME
                    at += 1
                at += 1
                plays[count, HASH] = value
        elif byte == _OPEN or byte == _OPEN_LIST:  # noqa: SIM109
            depth += 1
            if depth == _PLAYLIST_DEPTH:
                playlist += 1
            elif depth == _PLAY_DEPTH:
                if count == len(plays) or byte == _OPEN_LIST:
                    return -1
                plays[count, START] = at - 1
                plays[count, PLAYLIST] = playlist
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
def gather(data: Array, plays: Array, lines: Array) -> None:
    """Copy each play into `lines` as one line of JSON."""
    at = 0
    for play in range(len(plays)):
        for i in range(plays[play, START], plays[play, END]):
            lines[at] = max(data[i], np.uint8(_SPACE))
            at += 1
        lines[at] = _NEWLINE
        at += 1
