"""What listeners have banned, by the names that they type."""

from collections.abc import Callable, Iterable

import polars as pl

from segue.catalog.identity import recording_key, words
from segue.catalog.values import key_of
from segue.core.errors import InputError, NotFoundError
from segue.radio.personal.event import SUBJECTS, Event
from segue.radio.steering import as_names
from segue.storage.listeners.naming import banned_names
from segue.storage.listeners.retagging import FOLLOWS
from segue.storage.listeners.store import Listeners
from segue.storage.snapshot import Snapshot

ATTRIBUTES = ("artist", "album", "genre")
NAMES = pl.Schema(dict.fromkeys(("subject", "track_id", "title", *ATTRIBUTES), pl.String()))

_SUBJECT = pl.col("subject")
_NAME = pl.coalesce(
    pl.when(_SUBJECT == "album").then(pl.concat_str("artist", "album", separator=" - ")),
    *(pl.when(name == _SUBJECT).then(name) for name in ATTRIBUTES),
    pl.concat_str("artist", "title", separator=" - "),
    "title",
    "track_id",
)

Typed = Iterable[str] | str | None


class StoredBans:
    """`add` and `lift` take one name or several as `artist`, `track`, `album` and `genre`.

    A `filter`, such as "album=*Live*", bans every track that meets it.
    Each call returns the `subject` and `name` of the bans that it is about.
    """

    def __init__(self, listeners: Listeners, view: Callable[[str], Snapshot]) -> None:
        """Names are looked up in the `view` that their listener has of the library."""
        self._listeners, self._view = listeners, view

    def of(self, listener: str) -> pl.DataFrame:
        return _described(self._held(listener))

    def add(self, listener: str, **names: Typed) -> pl.DataFrame:
        wanted = pl.concat(self._meant(listener, *pair) for pair in _pairs(names))
        wanted = wanted.unique("key", keep="first", maintain_order=True)
        new = wanted.join(self._held(listener), on="key", how="anti").drop("key")
        self._listeners.record(listener, *(Event("banned", **row) for row in new.to_dicts()))
        return _described(wanted)

    def lift(self, listener: str, **names: Typed) -> pl.DataFrame:
        """If one of the names is not banned, no ban is lifted."""
        held = self._held(listener)
        found = [self._named_by(listener, held, *pair) for pair in _pairs(names)]
        ids = pl.concat(found)["id"]
        carried = (pl.col("id").str.starts_with(id + FOLLOWS) for id in ids)
        lifted = held.filter(pl.any_horizontal(pl.col("id").is_in(ids.implode()), *carried))
        self._listeners.unban(listener, lifted["id"])
        return _described(lifted)

    def top_unbanned(self, listener: str, n: int) -> list[str]:
        """Those of the listener's `n` top artists that they have not banned. It needs no model."""
        from segue.radio.personal.profile import History  # It loads numba, which imports need not.

        history = History.from_events(
            self._view(listener).catalog, self._listeners.recent(listener)
        )
        return self.unbanned(listener, history.top_artists(n)["artist"].to_list())

    def unbanned(self, listener: str, artists: list[str]) -> list[str]:
        named = _keyed(pl.DataFrame([{"subject": "artist", "artist": a} for a in artists], NAMES))
        kept = named.join(self._held(listener), on="key", how="anti", maintain_order="left")
        return kept["artist"].to_list()

    def _held(self, listener: str) -> pl.DataFrame:
        return _keyed(self._listeners.events(listener, kind="banned"))

    def _meant(self, listener: str, subject: str, text: str) -> pl.DataFrame:
        names = banned_names(self._view(listener).catalog, subject, text)
        return _keyed(pl.DataFrame([names], NAMES))

    def _named_by(self, listener: str, held: pl.DataFrame, subject: str, text: str) -> pl.DataFrame:
        """As it is listed comes first, since what was banned may have left the catalog."""
        held = held.filter(subject=subject)
        listed = words(_NAME) == words(pl.lit(pl.Series([text]))).first()
        if subject == "filter":
            listed = _condition(pl.col("title")) == _condition(pl.lit(text))
        found = held.filter(listed | (pl.col("track_id") == text))
        if found.is_empty():
            meant = self._meant(listener, subject, text)
            same = (pl.col(c).is_in(meant[c].drop_nulls().implode()) for c in ("key", "track_id"))
            found = held.filter(pl.any_horizontal(same))
        if found.is_empty():
            raise NotFoundError(f"{listener!r} has no ban of the {subject} {text!r}")
        return found


def _pairs(names: dict[str, Typed]) -> list[tuple[str, str]]:
    pairs = [(subject, text) for subject, texts in names.items() for text in as_names(texts)]
    if unknown := names.keys() - SUBJECTS:
        raise InputError(f"cannot ban by {min(unknown)!r}; choose from {', '.join(SUBJECTS)}")
    if not pairs:
        raise InputError("name an artist, a track, an album, a genre or a filter")
    return pairs


def _keyed(names: pl.DataFrame) -> pl.DataFrame:
    """With a `key` that is the same for all spellings of one thing."""
    key = pl.coalesce(
        pl.when(_SUBJECT == "filter").then(_condition(pl.col("title"))),
        *(pl.when(name == _SUBJECT).then(key_of(name, pl.col(name))) for name in ATTRIBUTES),
        recording_key(pl.col("artist"), pl.col("title")),
        "track_id",
        *ATTRIBUTES,
    )
    # An album is one artist's, and a track that was banned with its album is that one's.
    whose = pl.coalesce(
        pl.when(_SUBJECT == "album").then(key_of("artist", pl.col("artist"))),
        pl.when(_SUBJECT == "track", pl.col("album").is_not_null()).then("track_id"),
    )
    return names.with_columns(
        key=pl.concat_str(_SUBJECT, key, whose, separator=" ", ignore_nulls=True)
    )


def _condition(text: pl.Expr) -> pl.Expr:
    """Stars and signs matter here, where in a name they do not."""
    return text.str.to_lowercase().str.replace_all(" ", "")


def _described(names: pl.DataFrame) -> pl.DataFrame:
    return names.select("subject", name=_NAME).unique(maintain_order=True)
