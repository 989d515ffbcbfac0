"""The options that `generate` and `radio` share, and what becomes of their playlist."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from segue.cli.options import LibraryOption, ModelOption, SeedOption
from segue.cli.output import print_rows, print_text
from segue.cli.pairs import numbers, pairs
from segue.core import progress
from segue.core.errors import InputError
from segue.core.files import replacing
from segue.core.wording import counted
from segue.models.registry import DEFAULT_MODEL
from segue.radio.rules import Rules
from segue.radio.steering import USUAL_ADVENTURE, Steering

if TYPE_CHECKING:
    from segue.catalog.catalog import Catalog
    from segue.library.library import Library
    from segue.radio.station import Station

Names = list[str] | None


class PlaylistFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    M3U = "m3u"
    M3U8 = "m3u8"
    XSPF = "xspf"
    JSPF = "jspf"


@dataclass
class Request:
    """A playlist as a person asks for it."""

    start: Annotated[
        Names, Option("--from", metavar="TRACK", help='Open with "Artist - Title". Repeatable.')
    ] = None
    artist: Annotated[Names, Option(metavar="NAME", help="Start from an artist. Repeatable.")] = (
        None
    )
    to: Annotated[str | None, Option(metavar="TRACK", help="Make a path that ends here.")] = None
    n: Annotated[int | None, Option("-n", help="How many tracks; 30 by default.")] = None
    minutes: Annotated[float | None, Option(help="Fill this long instead.")] = None
    adventure: Annotated[float, Option(help="From 0, safest, to 1, most surprising.")] = (
        USUAL_ADVENTURE
    )
    genre: Annotated[Names, Option(metavar="NAME", help="Keep to this genre. Repeatable.")] = None
    allow: Annotated[
        Names, Option(metavar="ATTRIBUTE=VALUE", help="Play only these, as in year=1990..1999.")
    ] = None
    exclude: Annotated[
        Names, Option(metavar="ATTRIBUTE=VALUE", help="Never play these, as in artist=Queen.")
    ] = None
    owned: Annotated[bool, Option("--owned", help="Play only tracks that you own.")] = False
    rule: Annotated[
        Names, Option(metavar="NAME=NUMBER", help="Change a rotation rule, as in artist_limit=2.")
    ] = None
    seed: SeedOption = None
    format: Annotated[
        PlaylistFormat | None, Option(help="A table by default, or what -o's suffix names.")
    ] = None
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write to this file.")
    ] = None
    model: ModelOption = DEFAULT_MODEL
    library: LibraryOption = None

    def __post_init__(self) -> None:
        # Mistakes in the options are found here, before a model is fitted for nothing.
        self.rules = Rules(**numbers("--rule", self.rule, Rules, "rule"))
        allow = pairs("--allow", self.allow)
        if self.genre:
            allow["genre"] = [*allow.get("genre", []), *self.genre]
        self._steering = Steering(
            artists=self.artist or [],
            allow=allow,
            exclude=pairs("--exclude", self.exclude),
            owned=self.owned,
            adventure=self.adventure,
        )
        if self.output and self.format is PlaylistFormat.TABLE:
            raise InputError("a table is only printed; give -o another --format")
        if self.output and not self.format:
            from segue.formats.write import format_of

            self.format = PlaylistFormat(format_of(self.output))

    def steering(self, library: "Library", catalog: "Catalog") -> Steering:
        start = [track_named(library, catalog, name) for name in self.start or []]
        return replace(self._steering, start=start)

    def deliver(self, library: "Library", station: "Station") -> None:
        """Take the playlist from `station`, and print or write it."""
        from segue.radio.playlist import make_playlist

        to = None if self.to is None else track_named(library, station.catalog, self.to)
        rows = make_playlist(station, self.n, self.minutes, to)
        if self.format in (None, PlaylistFormat.TABLE):
            print_rows(rows.select("position", "artist", "title", "reason"))
            return
        from segue.formats.write import render

        text = render(rows, str(self.format).removesuffix("8"))
        if self.output is None:
            print_text(text)
            return
        with replacing(self.output) as file:
            file.write(text.encode())
        progress.note(f"Wrote {counted(rows.height, 'track')} to {self.output}.")


def with_request(command: Callable[..., None], omit: tuple[str, ...] = ()) -> Callable[..., None]:
    """Give a command whose first parameter is a `Request` an option for each of its fields."""
    offered = inspect.signature(Request).parameters
    shared = {name: parameter for name, parameter in offered.items() if name not in omit}
    own = list(inspect.signature(command).parameters.values())[1:]

    @wraps(command)
    def run(**options: Any) -> None:
        command(Request(**{name: options.pop(name) for name in shared}), **options)

    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *shared.values())]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def track_named(library: "Library", catalog: "Catalog", name: str) -> str:
    """The id of the track with this name, id or former id."""
    from segue.catalog.matching import find_track

    return str(catalog.tracks["track_id"][find_track(catalog, library.resolve([name])[0])])
