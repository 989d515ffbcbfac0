"""The bodies of requests and replies that several routes share."""

from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import HTTPException
from pydantic import BaseModel, ConfigDict, Field

from segue.live.records import SlotState
from segue.models.registry import DEFAULT_MODEL, MODELS
from segue.radio.plan import Plan
from segue.radio.programme import MOST_DAYPARTS, MOST_SHARES, MOST_SLOTS
from segue.radio.rules import DAY, MOST, MOST_WINDOWS, Rules
from segue.radio.steering import MOST_DAYS, USUAL_ADVENTURE
from segue.server import limits
from segue.server.access import Caller

Text = Annotated[str, Field(min_length=1, max_length=limits.NAME_LENGTH)]
Names = Annotated[list[Text], Field(max_length=limits.NAMES)]
Lists = Annotated[dict[Text, Names], Field(max_length=limits.NAMES)]
Count = Annotated[int, Field(ge=0, le=MOST)]
Amount = Annotated[float, Field(ge=0, le=MOST)]
Shares = Annotated[dict[Text, Annotated[float, Field(ge=0, le=1)]], Field(max_length=MOST_SHARES)]
Clock = Annotated[list[Text], Field(max_length=MOST_SLOTS)]
Whole = Annotated[int, Field(ge=0, le=2**53)]
Seconds = Annotated[float, Field(ge=0, le=86_400)]
ModelName = Annotated[str, Field(pattern=f"^({'|'.join(MODELS)})$")]


class Body(BaseModel):
    """A misspelt field is refused: ignoring it could drop a filter or a rule unnoticed."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


class Reply(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class WindowSettings(Body):
    """Further limits, over a stretch of their own. 0 is no limit."""

    window: Amount = DAY
    artist_limit: Count = 0
    album_limit: Count = 0
    song_limit: Count = 0


class RuleSettings(Body):
    """Rotation rules. 0 turns one off."""

    window: Amount = Rules.window
    """The seconds of air time in which the three limits hold."""
    artist_limit: Count = Rules.artist_limit
    album_limit: Count = Rules.album_limit
    song_limit: Count = Rules.song_limit
    artist_run: Count = Rules.artist_run
    """The most tracks in a row."""
    album_run: Count = Rules.album_run
    artist_gap: Count = Rules.artist_gap
    """The fewest other tracks between two of one artist."""
    track_gap: Count | None = None
    """The fewest other tracks before a track returns. By default 200, and more in a playlist."""
    artist_minutes: Amount = 0
    """The least time between two tracks of one artist."""
    song_minutes: Amount = 0
    artist_daily: Count = 0
    """The most tracks in any 24 hours."""
    song_daily: Count = 0
    vary_hours: bool | None = None
    """No song in the hour that it had yesterday. By default, only a broadcast keeps this."""
    windows: Annotated[list[WindowSettings], Field(max_length=MOST_WINDOWS)] = []


class DaypartSettings(Body):
    """What differs from the other settings in some hours of the week."""

    name: Text | None = None
    days: Names = []
    """Such as "sat" or "mon-fri". By default, all."""
    hours: Text = "0-24"
    """From and until, as in "6-10". "22-6" runs into the next day."""
    allow: Lists = {}
    """Replaces the station's list for each attribute here."""
    exclude: Lists = {}
    shares: Shares = {}
    clock: Clock | None = None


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
    favourites: bool = False
    """Play only the tracks and albums that the caller has liked."""
    unheard_days: Annotated[float, Field(gt=0, le=MOST_DAYS)] | None = None
    """Play only what the caller has not heard for so long, or ever."""
    after: Annotated[list[Text], Field(max_length=limits.PLAYLIST_TRACKS)] = Field(
        default=[], exclude_if=lambda ids: not ids
    )
    """Ids of a playlist to go on from. Short for putting its end in `near`, and excluding it."""
    guests: Annotated[list[Text], Field(max_length=limits.GUESTS)] = []
    """Further listeners, whose tastes and bans count too. Only the owner may name any."""
    taste: Count | None = None
    """One of the profile's `tastes`, to follow that alone."""
    rules: RuleSettings = RuleSettings()
    seed: Whole | None = None
    model: ModelName = DEFAULT_MODEL
    clock: Clock = []
    """Slots such as "category=gold", or "any", filled in order again and again."""
    shares: Shares = {}
    """The part of all tracks that each "attribute=value" should have."""
    dayparts: Annotated[list[DaypartSettings], Field(max_length=MOST_DAYPARTS)] = []
    """The first that has an hour rules it."""
    timezone: Text = "UTC"
    broadcast: bool = False
    """Whether it plays to an audience: then it follows no profile, and its plays teach none."""

    def given(self, caller: Caller) -> dict[str, Any]:
        """The settings that the request named, as `Plan` takes them."""
        if self.guests and not caller.is_owner:
            raise HTTPException(403, "only the owner may name guests, as it shows their taste")
        return self.model_dump(include=set(Settings.model_fields), exclude_unset=True)

    @classmethod
    def of(cls, plan: Plan) -> "Settings":
        """Unchecked, as a station that was made in Python is not bound by a request's limits."""
        settings = plan.settings()
        rules = settings["rules"]
        rules["windows"] = [WindowSettings.model_construct(**window) for window in rules["windows"]]
        settings["rules"] = RuleSettings.model_construct(**rules)
        settings["dayparts"] = [DaypartSettings.model_construct(**d) for d in settings["dayparts"]]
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
    gain: float | None = None
    """The decibels to add for an even loudness, from its ReplayGain tag."""
    attributes: dict[str, Any] = {}
    """Its other tags, and the columns of your own tables."""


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
