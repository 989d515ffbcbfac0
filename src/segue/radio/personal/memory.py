"""A listener's taste as it changes: at once through feedback, and more slowly in the profile."""

import threading
from datetime import datetime

import polars as pl

from segue.core.arrays import Array, Indices
from segue.radio.personal.artist_index import ArtistIndex
from segue.radio.personal.feedback import REMEMBERED, REMEMBERED_DAYS, Feedback
from segue.radio.personal.profile import History, Profile
from segue.radio.personal.signals import DAY, Signal, Signals, day_of, second_of

EVENTS_PER_UPDATE = 50


class Memory:
    """Safe to call from several threads."""

    def __init__(self, index: ArtistIndex, signals: Signals, now: datetime | None) -> None:
        self._index, self._now = index, now
        self._lock = threading.Lock()
        self._history = History.of(index.catalog, signals, day_of(now))
        self._unsettled: list[Signal] = []
        self._feedback = Feedback()
        self._settle()
        recent = signals.frame.tail(REMEMBERED).filter(pl.col("second").fill_nan(0) >= self._lately)
        for row in recent.select(Signal._fields).rows():
            self._feedback = self._feedback.after(Signal(*row), index)

    def add(self, signal: Signal) -> None:
        signal = signal._replace(second=min(signal.second, second_of(self._now)))
        with self._lock:
            if signal.second >= self._lately:
                self._feedback = self._feedback.after(signal, self._index)
            if signal.artist >= 0:
                self._unsettled.append(signal)
            # Each event changes a young profile much, and a like should not wait.
            patience = min(EVENTS_PER_UPDATE, len(self._history.days) // 10)
            if signal.weight > 1 or len(self._unsettled) > patience:
                self._settle()

    def recall(self, exact: bool = True) -> tuple[History, Profile]:
        """The profile covers the model's artists only. Unless `exact`, both may lag a little."""
        with self._lock:
            if (exact and self._unsettled) or self._settled_on != day_of(self._now):
                self._settle()
            return self._history, self._profile

    def tilt(self, tracks: Indices) -> Array:
        return self._feedback.tilt(tracks, self._index)

    @property
    def _lately(self) -> float:
        """A midnight, so that a seed gives the same result all day."""
        return (self._settled_on - REMEMBERED_DAYS + 1) * DAY

    def _settle(self) -> None:
        if self._unsettled:
            self._history = self._history.extended(self._unsettled)
        self._unsettled, self._settled_on = [], day_of(self._now)
        self._feedback = self._feedback.since(self._lately)
        artists, weights = self._history.profile(self._settled_on)
        self._profile = Profile.of(artists, weights * (artists < self._index.size))
