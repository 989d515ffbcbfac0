"""What the web player may ask of the server."""

from typing import Annotated, Literal

from pydantic import Field

from segue.server import limits
from segue.server.schemas import Body, Count, Lists, Names, Seconds, Text, Whole

Age = Annotated[float, Field(ge=0, le=limits.ACTION_AGE)]


class _Action(Body):
    tab: Annotated[str, Field(pattern="^[A-Za-z0-9-]{1,64}$")]
    number: Whole
    """A tab counts its actions from 1, and one that is sent again counts once."""
    age: Age = 0
    """The seconds for which it has waited to be sent."""


class NamedPick(Body):
    pick: Annotated[Whole, Field(ge=1)]
    track_id: Text | None


class Sound(_Action):
    """Playing takes the sound from any other tab."""

    kind: Literal["play", "pause"]


class Progress(_Action, NamedPick):
    kind: Literal["progress"]
    position: Seconds
    duration: Seconds | None
    heard: Annotated[list[tuple[Seconds, Seconds]], Field(max_length=limits.STRETCHES)]
    """The stretches that have sounded, each from and until."""
    since: Age = 0
    """The seconds since the first of them began."""


class Leave(_Action, NamedPick):
    kind: Literal["leave"]
    how: Literal["ended", "skipped", "passed", "dropped"]
    """A track with no audio is passed, and one that fails or is banned is dropped."""
    next: NamedPick | None
    """The pick that the tab has gone on to."""


class Like(_Action, NamedPick):
    kind: Literal["like"]
    track_id: Text
    liked: bool


class Ban(_Action, NamedPick):
    kind: Literal["ban"]
    track_id: Text
    subject: Literal["track", "artist", "genre"]
    name: Text


class Direction(Body):
    start: Names = Field(default=[])
    artists: Names = Field(default=[])
    allow: Lists = Field(default={})
    taste: Count | None = None


class Tune(_Action):
    kind: Literal["tune"]
    name: Text
    steering: Direction
    now: bool
    """If not, it begins after the track that is on."""


class Travel(_Action):
    kind: Literal["travel"]
    track_id: Text


class Adjust(_Action):
    kind: Literal["adjust"]
    adventure: Annotated[float, Field(ge=0, le=1)] | None = None
    owned: bool | None = None


AnyAction = Annotated[
    Sound | Progress | Leave | Like | Ban | Tune | Travel | Adjust, Field(discriminator="kind")
]


class Actions(Body):
    actions: list[AnyAction] = Field(default=[], max_length=limits.ACTIONS)
