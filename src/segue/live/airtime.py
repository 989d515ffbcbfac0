"""What a station's log means for its rotation rules, when not all of it is known to have aired.

The log is read as if every slot aired in full. What is in doubt becomes a margin on the rules'
window and a few artists to keep away, so that the rules hold whichever way the doubt falls.
"""

from collections.abc import Sequence

from segue.live.records import Slot, SlotState
from segue.radio.station import Airing

MOST_STRAYS = 10


def airing_of(slot: Slot) -> Airing:
    skipped = slot.state == SlotState.SKIPPED
    names = slot.artist, slot.title, slot.album
    began = slot.reserved if slot.confirmed is None else slot.confirmed
    return Airing(slot.track_id, slot.air_seconds, skipped, *names, bool(slot.requested), began)


def next_start(log: Sequence[Slot], now: float) -> float:
    """When a new pick will air: after what is on air, and after the queue."""
    for slot in reversed(log):
        if slot.confirmed is not None:
            now = max(now, slot.confirmed + slot.air_seconds * (slot.state == SlotState.STARTED))
            break
    return now + sum(slot.seconds for slot in log if slot.state == SlotState.RESERVED)


def margin(log: Sequence[Slot], window: float, now: float) -> float:
    """The seconds to add to `window` for it to reach every slot that may still lie within it.

    A slot is surely outside once a window of confirmed air time, and a window by the clock, have
    both passed. The margin is at most one more window.
    """
    presumed = sure = 0.0
    for slot in reversed(log):
        ended = slot.expires if slot.confirmed is None else slot.confirmed + slot.air_seconds
        if sure > window and now - ended > window:
            break
        presumed += slot.air_seconds
        if slot.confirmed is not None and slot.state != SlotState.STARTED:
            sure += slot.air_seconds if slot.heard is None else min(slot.heard, slot.air_seconds)
    return min(max(presumed - window, 0.0), window)


def possible_neighbours(log: Sequence[Slot], gap: int, window: float) -> list[Slot]:
    """Slots that could air within `gap` tracks of the next pick, though the log has them apart.

    These are strays, which expired but may air late, and the tracks that a stray stands between.
    """
    # With no confirmation at all, the client is taken to play whatever it fetches, in order.
    if not any(slot.confirmed is not None for slot in log):
        return []
    strays: list[Slot] = []
    nearest: list[Slot] = []
    seconds = 0.0
    for slot in reversed(log):
        if seconds > 2 * window and len(nearest) == gap:
            break
        seconds += slot.air_seconds
        if slot.state == SlotState.EXPIRED:
            strays.append(slot)
        elif len(nearest) < gap:
            nearest.append(slot)
    return strays[:MOST_STRAYS] + nearest if strays else []
