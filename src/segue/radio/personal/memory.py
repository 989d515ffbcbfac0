"""A listener's taste as it changes: at once through feedback, and more slowly in the profile."""

import threading
from datetime import datetime

from segue.core.arrays import Array, Indices
from segue.radio.personal.artist_index import ArtistIndex
from segue.radio.personal.feedback import REMEMBERED, REMEMBERED_DAYS, Feedback
from segue.radio.personal.own_sequences import Steps
from segue.radio.personal.profile import History, Profile
from segue.radio.personal.signals import DAY, MOST_RECENT, Signal, Signals, Translator, day_of

EVENTS_PER_UPDATE = 50


class Memory:
    """Safe to call from several threads."""

    def __init__(
        self, index: ArtistIndex, translator: Translator, signals: Signals, now: datetime | None
    ) -> None:
        self._index, self._translator, self._now = index, translator, now
        self._lock = threading.Lock()
        # Several people's signals together may be more.
        self._room = max(MOST_RECENT, int(signals.heard.sum()))
        self._signals = signals
        self._unsettled: list[Signal] = []
        self._feedback, self._is_in_order = Feedback(), False
        self._settle()

    def add(self, signal: Signal) -> None:
        """It tilts the next pick. The profile takes it in with some others."""
        with self._lock:
            self._feel(signal)
            self._unsettled.append(signal)
            # Each event changes a young profile much.
            if len(self._unsettled) > min(EVENTS_PER_UPDATE, len(self._signals.track) // 10):
                self._settle()

    def extend(self, signals: Signals) -> None:
        """The profile takes these in at once."""
        with self._lock:
            self._is_in_order &= len(signals.track) <= REMEMBERED
            for signal in signals.rows(slice(-REMEMBERED, None)):
                self._feel(signal)
            self._settle(signals)

    def recall(self, exact: bool = True) -> tuple[History, Profile]:
        """The profile covers the model's artists only. Unless `exact`, both may lag a little."""
        with self._lock:
            if (exact and self._unsettled) or self._history.today != day_of(self._now):
                self._settle()
            return self._history, self._profile

    def steps(self) -> Steps:
        return self._history.steps

    def tilt(self, tracks: Indices) -> Array:
        return self._feedback.tilt(tracks, self._index)

    def _feel(self, signal: Signal) -> None:
        if signal.second >= self._lately:
            earlier = self._feedback.seconds
            if len(earlier) and signal.second < earlier[-1]:
                self._is_in_order = False
            self._feedback = self._feedback.after(signal, self._index)

    def _settle(self, further: Signals | None = None) -> None:
        waiting = Signals.of(zip(*self._unsettled, strict=True)) if self._unsettled else None
        for new in filter(None, (waiting, further)):
            self._signals = self._signals.merged(new).newest(self._room)
        self._unsettled, today = [], day_of(self._now)
        self._history = History(self._translator, self._signals, today)
        artists, weights = self._history.profile
        self._profile = Profile.of(artists, weights * (artists < self._index.size))
        # A midnight, so that a seed gives the same result all day.
        self._lately: float = (today - REMEMBERED_DAYS + 1) * DAY
        feedback = self._feedback
        if not self._is_in_order:
            feedback, self._is_in_order = Feedback(), True
            for signal in self._signals.rows(slice(-REMEMBERED, None)):
                if signal.second >= self._lately:
                    feedback = feedback.after(signal, self._index)
        self._feedback = feedback.since(self._lately)
