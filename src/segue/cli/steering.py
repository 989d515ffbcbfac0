"""The options that `generate` and `radio` share, and what becomes of their playlist."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

import segue
from segue.cli.options import (
    LibraryOption,
    ModelOption,
    OutputOption,
    PrefixOption,
    SeedOption,
)
from segue.cli.output import print_rows, print_text
from segue.cli.pairs import conditions, numbers, prefixes, shares
from segue.core import progress
from segue.core.errors import InputError
from segue.core.wording import counted
from segue.models.registry import DEFAULT_MODEL
from segue.radio.steering import USUAL_ADVENTURE

if TYPE_CHECKING:
    import polars as pl

Names = list[str] | None

PLAYLIST_SUFFIXES = (".m3u", ".m3u8", ".pls", ".xspf", ".jspf", ".wpl", ".csv", ".json", ".txt")

PlaylistFormat = Literal["table", "json", "csv", "m3u", "m3u8", "xspf", "jspf"]


@dataclass
class Request:
    """A playlist as a person asks for it."""

    start: Annotated[
        Names,
        Option(
            "--from",
            metavar="TRACK",
            help='Open with "Artist - Title", or go on from a playlist file. Repeatable.',
        ),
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
        Names,
        Option(
            metavar="ATTRIBUTE=VALUE", help="Play only these, as in year=1990..1999. Repeatable."
        ),
    ] = None
    exclude: Annotated[
        Names,
        Option(metavar="ATTRIBUTE=VALUE", help="Never play these, as in artist=Queen. Repeatable."),
    ] = None
    owned: Annotated[
        bool | None,
        Option(
            "--owned/--no-owned",
            help="Play only tracks that you own. A playlist file does by default.",
            show_default=False,
        ),
    ] = None
    favourites: Annotated[
        bool, Option("--favourites", help="Play only the listener's liked tracks and albums.")
    ] = False
    unheard: Annotated[
        float | None, Option(metavar="DAYS", help="Play only what they have not heard for so long.")
    ] = None
    guest: Annotated[
        Names, Option("--with", metavar="NAME", help="Please this listener too. Repeatable.")
    ] = None
    rule: Annotated[
        Names,
        Option(
            metavar="NAME=NUMBER", help="Change a rotation rule, as in artist_limit=2. Repeatable."
        ),
    ] = None
    slot: Annotated[
        Names, Option(metavar="ATTRIBUTE=VALUE", help="The next slot of a clock. Repeatable.")
    ] = None
    share: Annotated[
        Names,
        Option(metavar="ATTRIBUTE=VALUE=PART", help="A target, as in local=yes=0.25. Repeatable."),
    ] = None
    seed: SeedOption = None
    format: Annotated[
        PlaylistFormat | None,
        Option(
            metavar="NAME", help="table, json, csv, m3u, xspf or jspf. -o's suffix sets it too."
        ),
    ] = None
    output: OutputOption = None
    prefix: PrefixOption = None
    model: ModelOption = DEFAULT_MODEL
    library: LibraryOption = None

    def settings(self) -> dict[str, Any]:
        """As `Library.plan` takes them."""
        files = [Path(name) for name in self.start or () if _is_playlist_file(name)]
        if len(files) > 1:
            raise InputError("--from takes one playlist file at most")
        return {
            "start": [name for name in self.start or () if not _is_playlist_file(name)],
            "after": files[0] if files else None,
            "favourites": self.favourites,
            "unheard_days": self.unheard,
            "guests": self.guest,
            "artists": self.artist,
            "genre": self.genre,
            "allow": conditions("--allow", self.allow),
            "exclude": conditions("--exclude", self.exclude),
            **({} if self.owned is None else {"owned": self.owned}),
            "adventure": self.adventure,
            "rules": numbers("--rule", self.rule, segue.Rules, "rule"),
            "clock": self.slot or (),
            "shares": shares(self.share),
            "seed": self.seed,
            "model": self.model,
        }

    def deliver(self, make: Callable[..., "pl.DataFrame"]) -> None:
        """Have the library `make` the playlist, and print or write it."""
        from segue.formats.write import FOR_PLAYERS, format_of

        # A mistake here is found before a model is fitted for nothing.
        format = str(self.format or (format_of(self.output) if self.output else "table"))
        if self.output and format == "table":
            raise InputError("a table is only printed; give -o another --format")
        format, moved = format.removesuffix("8"), prefixes(self.prefix)
        playable = format in FOR_PLAYERS and self.owned is not False
        rows = make(
            n=self.n, minutes=self.minutes, to=self.to, playable=playable, **self.settings()
        )
        library = segue.Library(self.library)
        if format == "table":
            print_rows(rows.select("position", "artist", "title", "reason"))
        elif self.output is None:
            print_text(library.render(rows, format, prefixes=moved))
        else:
            library.write(rows, self.output, format, prefixes=moved)
            progress.note(f"Wrote {counted(rows.height, 'track')} to {self.output}.")


def _is_playlist_file(name: str) -> bool:
    """By its ending alone, so that a missing file is reported as one, and not as a track."""
    return name.lower().endswith(PLAYLIST_SUFFIXES)
