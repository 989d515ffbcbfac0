"""What a listener's player is at, and how that is stored."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from segue.storage.database import Database

STATION = "player"
"""The id of the station that it plays."""
TABS_REMEMBERED = 50


class Action(NamedTuple):
    """A tab numbers its actions, so one that is sent again counts once."""

    tab: str
    number: int
    kind: str
    age: float
    """The seconds for which it has waited to be sent."""
    details: dict[str, Any]


@dataclass
class State:
    station: int | None = None
    """The key of the station that `pick` belongs to."""
    pick: int | None = None
    position: float = 0
    tab: str | None = None
    """The one tab that may sound."""
    playing: bool = False
    reported: float = 0
    """When that tab was last heard from."""
    destination: str | None = None
    """The id of the track that the path ends on."""
    steps: int = 0
    """The tracks of the path that are still to come."""
    owned: bool | None = None
    """The listener's choice. Until they make one, only owned music plays if there is any."""
    notice: str | None = None
    notices: int = 0
    """Counts them, so that a page shows each once."""
    applied: dict[str, int] = field(default_factory=dict)
    """The number of each tab's last action."""

    def tell(self, notice: str) -> None:
        self.notice = f"{notice[0].upper()}{notice[1:].removesuffix('.')}."
        self.notices += 1

    def is_new(self, action: Action) -> bool:
        return action.number > self.applied.get(action.tab, 0)

    def note(self, action: Action) -> None:
        others = [pair for pair in self.applied.items() if pair[0] != action.tab]
        self.applied = dict([*others, (action.tab, action.number)][-TABS_REMEMBERED:])


def load_state(database: Database, who: str) -> State:
    rows = database.query("SELECT state FROM players WHERE listener = ?", [who])
    return State(**json.loads(rows[0][0])) if rows else State()


def save_state(database: Database, who: str, state: State) -> None:
    with database.transaction(durable=False) as db:
        db.execute(
            "INSERT INTO players VALUES (?1, ?2) "
            "ON CONFLICT DO UPDATE SET state = ?2 WHERE state != ?2",
            (who, json.dumps(asdict(state))),
        )
