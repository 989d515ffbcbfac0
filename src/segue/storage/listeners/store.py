"""The people who listen: their tokens and their events."""

import json
import secrets
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC
from hashlib import sha256
from typing import Any

import polars as pl

from segue.catalog.identity import derived_id
from segue.core.errors import InputError, NotFoundError
from segue.radio.personal.event import KINDS, Event
from segue.radio.personal.signals import MOST_RECENT
from segue.radio.steering import as_names
from segue.storage.database import Database
from segue.storage.listeners.events import INSERT, STORED, current_ids, fetch_events, insert_events
from segue.storage.listeners.exporting import json_of
from segue.storage.listeners.naming import liked_artist
from segue.storage.snapshot import Snapshot

MAX_NAME_LENGTH = 64
REWRITTEN = 1 << 20
"""What a revision goes up by when events are changed or deleted."""
OWNER = "owner"
"""The label of the server's owner's tokens begins with this."""
INVITED = "invited"
"""The label of a token that the owner made in the player."""
REVISE = "UPDATE listeners SET revision = revision + ? WHERE name = ?"
_NEWEST_FIRST = "ORDER BY time DESC, rowid DESC"
_OPINION = "(kind = 'liked' OR kind = 'banned')"
_PICKED = (
    "FROM events WHERE listener = ? AND kind = 'liked' AND subject = 'artist' AND source IS NULL"
)


class Listeners:
    def __init__(
        self,
        database: Database,
        snapshot: Callable[[], Snapshot],
        view: Callable[[str], Snapshot],
        forget: Callable[[str], None],
    ) -> None:
        """`view` is what a listener may see, and `forget` erases them outside the database."""
        self._database = database
        self._snapshot = snapshot
        self._view = view
        self._forget = forget

    def add(self, name: str, artists: Iterable[str] = (), label: str = "listener") -> str:
        """Add them, with artists that they like, and return their first token.

        A listener whom an import made has none until this.
        """
        with self._database.transaction() as db:
            self.ensure(name)
            if db.execute("SELECT 1 FROM tokens WHERE listener = ?", [name]).fetchone():
                raise InputError(f"there is already a listener named {name!r}")
            for text in as_names(artists):
                artist = liked_artist(self._view(name).catalog, text)
                self.record(name, Event("liked", "artist", artist=artist))
            return self.add_token(name, label)

    def ensure(self, name: str) -> bool:
        """Add the listener if they are missing, with no token. Returns whether they were."""
        check_name(name)
        with self._database.transaction() as db:
            # Revisions start apart, so that a namesake of someone removed is not taken for them.
            row = (name, time.time(), secrets.randbits(48))
            return db.execute("INSERT OR IGNORE INTO listeners VALUES (?, ?, ?)", row).rowcount > 0

    def names(self) -> list[str]:
        return [name for (name,) in self._database.query("SELECT name FROM listeners ORDER BY 1")]

    def default(self, among_several: str | None = None) -> str:
        """Who is meant where no one is named: the only listener besides the owner, or the owner.

        Someone whom the owner invited is never meant.
        """
        invited = self._database.query("SELECT listener FROM tokens WHERE label = ?", [INVITED])
        names = [name for name in self.names() if name != OWNER and (name,) not in invited] or [
            OWNER
        ]
        if len(names) == 1:
            return names[0]
        if among_several is None:
            raise InputError(f"say who listens with --listener: {', '.join(names)}")
        return among_several

    def usual(self) -> str | None:
        """As `default`, for what can do without a listener: None where that one does not exist."""
        name = self.default(among_several=OWNER)
        return name if name in self.names() else None

    def require(self, name: str) -> None:
        self.revision(name)

    def revision(self, name: str) -> int:
        """Goes up by one with each event that is added, and by `REWRITTEN` with another change."""
        return int(self._field(name, "revision"))

    def created(self, name: str) -> float:
        return float(self._field(name, "created"))

    def is_owner(self, name: str) -> bool:
        sql = "SELECT 1 FROM tokens WHERE listener = ? AND instr(label, ?) = 1"
        return bool(self._database.query(sql, [name, OWNER]))

    def unaired(self, name: str) -> list[tuple[str | None, int]]:
        """How many of their events no station picked, by the source that brought them."""
        sql = "SELECT source, count(*) FROM events WHERE listener = ? AND model IS NULL GROUP BY 1"
        return self._database.query(sql, [name])

    def table(self) -> pl.DataFrame:
        """`name`, their number of `events`, and the time of the `last`."""
        rows = self._database.query(
            "SELECT name, count(listener), max(time) FROM listeners "
            "LEFT JOIN events ON listener = name GROUP BY name ORDER BY name"
        )
        schema = {"name": pl.String, "events": pl.Int64, "last": pl.Float64}
        return pl.DataFrame(rows, schema, orient="row").with_columns(_as_time("last"))

    def add_token(self, name: str, label: str = "listener") -> str:
        """A further token. Only its hash is kept, so it cannot be shown again."""
        token = secrets.token_hex(24)
        with self._database.transaction() as db:
            self.require(name)
            row = (_digest(token), name, label, time.time())
            db.execute("INSERT INTO tokens VALUES (?, ?, ?, ?)", row)
        return token

    def renew_token(self, name: str, label: str = "listener") -> str:
        """A new token, in place of all that they had."""
        with self._database.transaction():
            self.revoke(name)
            return self.add_token(name, label)

    def sole_token(self, name: str, label: str) -> str:
        """A new token with this label, which ends anyone's earlier one. Adds them if need be."""
        with self._database.transaction() as db:
            self.ensure(name)
            db.execute("DELETE FROM tokens WHERE label = ?", [label])
            return self.add_token(name, label)

    def revoke(self, name: str, label: str | None = None) -> None:
        """End all their tokens, or those with this label."""
        with self._database.transaction() as db:
            self.require(name)
            sql = "DELETE FROM tokens WHERE listener = ? AND label = coalesce(?, label)"
            db.execute(sql, [name, label])

    def authenticate(self, token: str) -> tuple[str, str] | None:
        """The name of the token's listener, and its label."""
        sql = "SELECT listener, label FROM tokens WHERE digest = ?"
        return next(iter(self._database.query(sql, [_digest(token)])), None)

    def record(self, name: str, *events: Event) -> int:
        """Store all or none. Returns how many had an id that was new."""
        rows = [(name, *_row(event)) for event in events]
        return self._change(name, lambda db: db.executemany(INSERT, rows).rowcount)

    def insert(self, name: str, events: pl.DataFrame) -> int:
        """Store a frame that has some of the columns of `STORED`."""
        return self._change(name, lambda db: insert_events(db, name, events))

    def unban(self, name: str, event_ids: Iterable[str]) -> int:
        """Take back these bans. Returns how many there were."""
        return self.retract(name, "banned", event_ids)

    def retract(self, name: str, kind: str, event_ids: Iterable[str]) -> int:
        """Take back those of these events that are of this kind. Returns how many were."""
        sql = "DELETE FROM events WHERE listener = ? AND id = ? AND kind = ?"
        return self._delete(name, sql, ((name, event_id, kind) for event_id in event_ids))

    def picked_artists(self, name: str) -> list[str]:
        """The artists that they have liked here, and not in an imported history, oldest first."""
        sql = f"SELECT artist {_PICKED} GROUP BY artist ORDER BY min(time)"
        return [artist for (artist,) in self._database.query(sql, [name]) if artist]

    def unpick_artist(self, name: str, artist: str) -> None:
        self._delete(name, f"DELETE {_PICKED} AND artist = ?", [(name, artist)])

    def events(
        self,
        name: str,
        limit: int | None = None,
        *,
        kind: str | None = None,
        origin: str | None = None,
        aired: bool = True,
    ) -> pl.DataFrame:
        """Oldest first, and undated before dated; `limit` keeps the newest.

        `origin` keeps those that came from one format or service. Without `aired`, those about a
        station's picks are left out.
        """
        self.require(name)
        # Only a plain comparison lets SQLite use its index of likes and bans.
        of_kind = "1" if kind is None else "kind = ?2"
        newest = (
            f"listener = ?1 AND {of_kind} AND (?3 IS NULL OR origin = ?3) "
            f"AND (?5 OR model IS NULL) {_NEWEST_FIRST} LIMIT coalesce(?4, -1)"
        )
        return self._fetch(newest, name, kind, origin, limit, aired)

    def recent(self, name: str) -> pl.DataFrame:
        """What a profile is made from: every like and ban, and the `MOST_RECENT` other events."""
        self.require(name)
        theirs = "SELECT rowid FROM events WHERE listener = ?1"
        others = f"SELECT * FROM ({theirs} AND NOT {_OPINION} {_NEWEST_FIRST} LIMIT ?2)"
        chosen = f"rowid IN ({theirs} AND {_OPINION} UNION ALL {others}) ORDER BY rowid DESC"
        return self._fetch(chosen, name, MOST_RECENT, without=("id", "seconds"))

    def added_since(self, name: str, revision: int) -> pl.DataFrame | None:
        """The events that have come since; None if others have changed, or these are many.

        Call it while `Database.reading`.
        """
        if not 0 <= (count := self.revision(name) - revision) <= MOST_RECENT:
            return None
        # The plus keeps SQLite from an index, which would have it sort all their events.
        return self._fetch("+listener = ? ORDER BY rowid DESC LIMIT ?", name, count)

    def export(self, name: str) -> dict[str, Any]:
        """Every row about them, by table, but for the hashes of their tokens."""
        exported: dict[str, Any] = json.loads("".join(self.export_text(name)))
        return exported

    def export_text(self, name: str) -> Iterator[str]:
        """The same as JSON, a piece at a time. Any thread may ask for the next."""
        self.require(name)
        return json_of(self._database, name)

    def remove(self, name: str) -> None:
        """Erase them, and every row about them."""
        self.require(name)
        self._forget(name)
        self._database.erase("DELETE FROM listeners WHERE name = ?", [name])

    def _field(self, name: str, field: str) -> Any:
        for (value,) in self._database.query(
            f"SELECT {field} FROM listeners WHERE name = ?", [name]
        ):
            return value
        raise NotFoundError(f"there is no listener named {name!r}")

    def _delete(self, name: str, sql: str, rows: Iterable[tuple[Any, ...]]) -> int:
        return self._change(name, lambda db: db.executemany(sql, rows).rowcount, REWRITTEN)

    def _change(
        self, name: str, change: Callable[[sqlite3.Connection], int], step: int | None = None
    ) -> int:
        with self._database.transaction() as db:
            self.require(name)
            if changed := change(db):
                db.execute(REVISE, [step or changed, name])
        return changed

    def _fetch(
        self, condition: str, *parameters: object, without: tuple[str, ...] = ()
    ) -> pl.DataFrame:
        """The `condition` sorts them newest first."""
        with self._database.connection() as db:
            unread = ("origin", "source", *without)
            events = fetch_events(db, condition, *parameters, without=unread).reverse()
        events = current_ids(events, self._snapshot())
        return events.drop("reference").with_columns(_as_time("time"))


def check_name(name: str) -> None:
    if not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable() and name == name.strip()):
        raise InputError(
            f"a listener's name needs 1 to {MAX_NAME_LENGTH} printable characters, "
            "with no space at either end"
        )


def _row(event: Event) -> list[Any]:
    if event.kind not in KINDS or not (event.name_or_id or event.title):
        raise InputError("only a live station takes this event: report it to `stations`")
    row = vars(event) | {"id": event.id or secrets.token_hex(8)}
    if event.time:
        row["time"] = event.time.replace(tzinfo=event.time.tzinfo or UTC).timestamp()
    if event.subject == "track" and not event.track_id:
        names = pl.DataFrame([row], {"artist": pl.String, "title": pl.String})
        row["track_id"] = names.select(derived_id(pl.col("artist"), pl.col("title"))).item()
    return [row.get(name) for name in STORED]


def _digest(token: str) -> str:
    # Tokens are long and random, so a slow hash would add nothing.
    return sha256(token.encode(errors="replace")).hexdigest()


def _as_time(seconds: str) -> pl.Expr:
    return (pl.col(seconds) * 1e6).round().cast(pl.Int64).cast(pl.Datetime("us", "UTC"))
