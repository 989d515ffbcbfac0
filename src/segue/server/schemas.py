"""The bodies of requests and replies that several routes share."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from segue.live.records import SlotState
from segue.models.registry import DEFAULT_MODEL, MODELS
from segue.radio.plan import Plan
from segue.radio.rules import MOST, Rules
from segue.radio.steering import USUAL_ADVENTURE
from segue.server import limits

Text = Annotated[str, Field(min_length=1, max_length=limits.NAME_LENGTH)]
Names = Annotated[list[Text], Field(max_length=limits.NAMES)]
Lists = Annotated[dict[Text, Names], Field(max_length=limits.NAMES)]
Count = Annotated[int, Field(ge=0, le=MOST)]
Whole = Annotated[int, Field(ge=0, le=2**53)]
Seconds = Annotated[float, Field(ge=0, le=86_400)]
ModelName = Annotated[str, Field(pattern=f"^({'|'.join(MODELS)})$")]


class Body(BaseModel):
    """A misspelt field is refused: ignoring it could drop a filter or a rule unnoticed."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


class Reply(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class RuleSettings(Body):
    """Rotation rules. 0 turns one off."""

    window: Annotated[float, Field(ge=0, le=MOST)] = Rules.window
    """The seconds of air time in which the three limits hold."""
    artist_limit: Count = Rules.artist_limit
    album_limit: Count = Rules.album_limit
    song_limit: Count = Rules.song_limit
    artist_run: Count = Rules.artist_run
    """The most tracks in a row."""
    album_run: Count = Rules.album_run
    artist_gap: Count = Rules.artist_gap
    """The fewest other tracks between two of one artist."""
    track_gap: Count = Rules.track_gap


class Settings(Body):
    """What to play. With no `start`, `near` or `artists`, it follows the caller's profile."""

    name: Text | None = None
    start: Names = []
    """Ids of tracks to open with and stay near."""
    near: Names = []
    """Ids of tracks to stay near, without playing them first."""
    artists: Names = []
    """Names of artists to open with and stay near."""
    allow: Lists = {}
    """Play only these values of each attribute, as in {"genre": ["Jazz"]}."""
    genre: Names = Field(default=[], exclude_if=lambda genres: not genres)
    """Short for adding these to the genres of `allow`."""
    exclude: Lists = {}
    owned: bool = False
    """Play only tracks of a music folder, a synced server or an imported catalog."""
    adventure: Annotated[float, Field(ge=0, le=1)] = USUAL_ADVENTURE
    """From 0, the safest picks, to 1, the most surprising."""
    taste: Count | None = None
    """One of the profile's `tastes`, to follow that alone."""
    rules: RuleSettings = RuleSettings()
    seed: Whole | None = None
    model: ModelName = DEFAULT_MODEL

    def given(self) -> dict[str, Any]:
        """The settings that the request named, as `Plan` takes them."""
        return self.model_dump(include=set(Settings.model_fields), exclude_unset=True)

    @classmethod
    def of(cls, plan: Plan) -> "Settings":
        """Unchecked, as a station that was made in Python is not bound by a request's limits."""
        settings = plan.settings()
        settings["rules"] = RuleSettings.model_construct(**settings["rules"])
        return cls.model_construct(**settings)


class Track(Reply):
    track_id: str | None
    """Null only for an outside request that the catalog lacks."""
    artist: str | None
    title: str | None
    album: str | None = None
    genre: str | None = None
    duration: float | None = None
    location: str | None = None
    """Where the file is, for a player on the same machine."""
    audio: Literal["file", "subsonic", "preview"] | None = None
    """Where its audio comes from; null if it has none."""
    audio_url: str | None = None


class Choice(Track):
    reason: str
    """Why it was picked, and any rule that had to give way."""


class Reservation(Choice):
    relaxed: list[str]
    """The rotation rules that it breaks."""
    pick: int
    """Its number on the station. An event may give it, to say which reservation it confirms."""


class LogEntry(Reservation):
    state: SlotState
    requested: bool
    """Whether it came from outside."""
    seconds: float
    """The air time that the rules count for it."""
    reserved: datetime
    confirmed: datetime | None
