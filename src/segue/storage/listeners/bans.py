"""What listeners have banned, by the names that they type."""

from collections.abc import Callable, Iterable

import polars as pl

from segue.catalog.identity import recording_key
from segue.catalog.values import key_of
from segue.core.errors import InputError, NotFoundError
from segue.radio.personal.event import SUBJECTS, Event
from segue.radio.personal.profile import History
from segue.radio.steering import as_names
from segue.storage.listeners.naming import meanings
from segue.storage.listeners.store import Listeners
from segue.storage.snapshot import Snapshot

ATTRIBUTES = ("artist", "album", "genre")
NAMES = pl.Schema(dict.fromkeys(("subject", "track_id", "title", *ATTRIBUTES), pl.String()))

Typed = Iterable[str] | str | None


class StoredBans:
    """`add` and `lift` take one name or several as `artist`, `track`, `album` and `genre`.

    Each call returns the `subject` and `name` of the bans that it is about.
    """

    def __init__(self, listeners: Listeners, snapshot: Callable[[], Snapshot]) -> None:
        self._listeners, self._snapshot = listeners, snapshot

    def of(self, listener: str) -> pl.DataFrame:
        return _described(self._held(listener))

    def add(self, listener: str, **names: Typed) -> pl.DataFrame:
        wanted = pl.concat(self._meant(*pair) for pair in _pairs(names))
        wanted = wanted.unique("key", keep="first", maintain_order=True)
        new = wanted.join(self._held(listener), on="key", how="anti").drop("key")
        self._listeners.record(listener, *(Event("banned", **row) for row in new.to_dicts()))
        return _described(wanted)

    def lift(self, listener: str, **names: Typed) -> pl.DataFrame:
        """If one of the names is not banned, no ban is lifted."""
        held, lifted = self._held(listener), []
        for subject, text in _pairs(names):
            # A track may have left the catalog, and then only its id finds its ban.
            found = held.filter(track_id=text, subject=subject)
            if found.is_empty():
                meant = self._meant(subject, text)
                same = (
                    pl.col(c).is_in(meant[c].drop_nulls().implode()) for c in ("key", "track_id")
                )
                found = held.filter(pl.any_horizontal(same), subject=subject)
            if found.is_empty():
                raise NotFoundError(f"{listener!r} has no ban of the {subject} {text!r}")
            lifted.append(found)
        self._listeners.unban(listener, pl.concat(lifted)["id"])
        return _described(pl.concat(lifted))

    def top_unbanned(self, listener: str, n: int) -> list[str]:
        """Those of the listener's `n` top artists that they have not banned. It needs no model."""
        history = History.from_events(self._snapshot().catalog, self._listeners.events(listener))
        top = _keyed(
            pl.DataFrame(
                [{"subject": "artist", "artist": a} for a in history.top_artists(n)["artist"]],
                NAMES,
            )
        )
        return top.join(self._held(listener), on="key", how="anti", maintain_order="left")[
            "artist"
        ].to_list()

    def _held(self, listener: str) -> pl.DataFrame:
        return _keyed(self._listeners.events(listener, kind="banned"))

    def _meant(self, subject: str, text: str) -> pl.DataFrame:
        return _keyed(pl.DataFrame(meanings(self._snapshot().catalog, subject, text), NAMES))


def _pairs(names: dict[str, Typed]) -> list[tuple[str, str]]:
    pairs = [(subject, text) for subject, texts in names.items() for text in as_names(texts)]
    if unknown := names.keys() - SUBJECTS:
        raise InputError(f"cannot ban by {min(unknown)!r}; choose from {', '.join(SUBJECTS)}")
    if not pairs:
        raise InputError("name an artist, a track, an album or a genre")
    return pairs


def _keyed(names: pl.DataFrame) -> pl.DataFrame:
    """With a `key` that is the same for all spellings of one thing."""
    subject = pl.col("subject")
    key = pl.coalesce(
        *(pl.when(subject == name).then(key_of(name, pl.col(name))) for name in ATTRIBUTES),
        recording_key(pl.col("artist"), pl.col("title")),
        "track_id",
        *ATTRIBUTES,
    )
    return names.with_columns(key=subject + " " + key)


def _described(names: pl.DataFrame) -> pl.DataFrame:
    name = pl.coalesce(
        *(pl.when(pl.col("subject") == name).then(name) for name in ATTRIBUTES),
        pl.concat_str("artist", "title", separator=" - "),
        "title",
        "track_id",
    )
    return names.select("subject", name=name).unique(maintain_order=True)
