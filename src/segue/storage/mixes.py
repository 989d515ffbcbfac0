"""Mixes as they are kept: how each is made, where it goes, and what it holds now."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from segue.catalog.describing import Names
from segue.core.errors import InputError
from segue.radio.plan import Plan
from segue.storage.database import Database

USUAL_HOURS = 24.0
FEWEST_HOURS, MOST_HOURS = 0.01, 8_760


@dataclass(frozen=True)
class Recipe:
    """How a mix is made, and where it goes."""

    plan: Plan
    on: str
    """One of "file", "subsonic", "mpd" and "player"."""
    n: int | None = None
    minutes: float | None = None
    to: str | None = None
    every: float = USUAL_HOURS
    playable: bool = True
    """Whether a file or the player gets only what it can play. A server always does."""
    file: str | None = None
    prefixes: Mapping[str, str] = field(default_factory=dict)
    account: str | None = None
    """The listener whose sync has the server's login; None for the sync that has no listener."""

    def __post_init__(self) -> None:
        if not (isinstance(self.every, int | float) and FEWEST_HOURS <= self.every <= MOST_HOURS):
            raise InputError(
                f"a mix is renewed every {FEWEST_HOURS} to {MOST_HOURS:,} hours, not {self.every!r}"
            )

    def to_json(self) -> str:
        return json.dumps(vars(self) | {"plan": self.plan.settings()})

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        return cls(Plan.of(**fields.pop("plan")), **fields)


class Entry(NamedTuple):
    names: Names
    reason: str


@dataclass(frozen=True)
class Mix:
    id: str
    listener: str | None
    name: str
    recipe: Recipe
    edition: int = 0
    """How many times it has been made."""
    picks: Sequence[Entry] = ()
    recent: Sequence[str] = ()
    """The ids of the tracks of its last few editions, oldest first."""
    refreshed: float = 0
    due: float = 0
    trouble: str | None = None
    """Why the last attempt to renew it failed, if it did."""

    def __str__(self) -> str:
        return self.name + (f" for {self.listener}" if self.listener else "")


class StoredMixes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, listener: str | None) -> list[Mix]:
        return self._where("listener IS ?", listener)

    def everyones(self) -> list[Mix]:
        return self._where("TRUE")

    def with_id(self, mix_id: str) -> Mix | None:
        return next(iter(self._where("id = ?", mix_id)), None)

    def due(self, now: float) -> list[Mix]:
        return self._where("due <= ?", now)

    def add(self, mix: Mix) -> None:
        """In place of any that the listener has of that name."""
        row = (mix.id, mix.listener, mix.name, mix.recipe.to_json(), *_state(mix))
        with self._database.transaction() as db:
            db.execute("REPLACE INTO mixes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def update(self, mix: Mix) -> None:
        """One that has been removed or replaced meanwhile stays so."""
        changes = "edition = ?, picks = ?, recent = ?, refreshed = ?, due = ?, trouble = ?"
        with self._database.transaction() as db:
            db.execute(f"UPDATE mixes SET {changes} WHERE id = ?", [*_state(mix), mix.id])

    def remove(self, mix: Mix) -> None:
        with self._database.transaction() as db:
            db.execute("DELETE FROM mixes WHERE id = ?", [mix.id])

    def _where(self, condition: str, *parameters: object) -> list[Mix]:
        # Looking at a library that does not exist must not make one.
        if not self._database.path.exists():
            return []
        sql = f"SELECT * FROM mixes WHERE {condition} ORDER BY listener, name"
        return list(map(_mix, self._database.query(sql, parameters)))


def _state(mix: Mix) -> tuple[object, ...]:
    lists = json.dumps(mix.picks), json.dumps(mix.recent)
    return mix.edition, *lists, mix.refreshed, mix.due, mix.trouble


def _mix(row: Sequence[Any]) -> Mix:
    mix_id, listener, name, recipe, edition, picks, recent, *rest = row
    entries = [Entry(Names(*names), reason) for names, reason in json.loads(picks)]
    return Mix(
        mix_id,
        listener,
        name,
        Recipe.from_json(recipe),
        edition,
        entries,
        json.loads(recent),
        *rest,
    )
