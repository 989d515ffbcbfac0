"""How much Segue knows about the music that the user owns, and which one step would help most."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from segue.catalog.owned import owned_artists, owned_tracks
from segue.catalog.tables import column, flattened
from segue.catalog.values import keys_of
from segue.connectors.related.answers import unknown_to
from segue.core.arrays import row_numbers
from segue.core.wording import counted
from segue.library.demo import SOURCE as DEMO
from segue.storage.snapshot import Snapshot
from segue.storage.store import Store
from segue.styles.map import style_map

Step: TypeAlias = Literal[
    "add_music", "tag_artists", "sync_related", "tag_genres", "add_playlists", "listen"
]

AMPLE_PLAYLISTS = 5
"""An artist in so many has little to gain from related artists."""
WORTH_A_STEP = 0.1
"""The share of the artists that a step must reach to be advised."""

_STEPS: dict[Step, tuple[str, str | None]] = {
    "add_music": (
        "import your music folder or sync your music server, for a radio of what you can play",
        "segue import FOLDER",
    ),
    "tag_artists": (
        "tag the files that name no artist, and import them again",
        "segue import FOLDER",
    ),
    "sync_related": (
        "fetch related artists, which sends names of artists and tracks to ListenBrainz",
        "segue sync related",
    ),
    "tag_genres": (
        "add genre tags where they are missing, and import the music again",
        "segue import FOLDER",
    ),
    "add_playlists": (
        "import playlists that mix your artists, or fetch public ones from Deezer",
        "segue sync deezer",
    ),
    "listen": ("listen; your likes and skips teach it the rest", None),
}


@dataclass(frozen=True)
class Advice:
    """The counts are of lead artists with an owned track."""

    step: Step
    artists: int = 0
    in_playlists: int = 0
    """In a playlist with another of them. Album order and the demo do not count."""
    with_related: int = 0
    on_style_map: int = 0
    with_genres: int = 0

    @property
    def command(self) -> str | None:
        return _STEPS[self.step][1]

    @property
    def knowledge(self) -> str:
        if self.step == "add_music":
            return "Segue does not know which music you own."
        if not self.artists:
            return "Segue knows the artist of none of your tracks."
        share = self._share
        return (
            f"Of your {counted(self.artists, 'artist')}, {share(self.in_playlists)} are in "
            f"playlists, {share(self.with_related)} have related artists, "
            f"{share(self.on_style_map)} are on the model-made style map and "
            f"{share(self.with_genres)} have genres."
        )

    @property
    def suggestion(self) -> str:
        """The step in words, without its `command`."""
        return f"The best next step is to {_STEPS[self.step][0]}"

    def lines(self) -> list[str]:
        return [self.knowledge, self.suggestion + (f": `{self.command}`" if self.command else ".")]

    def _share(self, count: int) -> str:
        """Only none is 0%, and only all is 100%."""
        share = count / self.artists
        return f"{np.clip(share, 0.01, 0.99) if 0 < share < 1 else share:.0%}"


class _Known(NamedTuple):
    artists: pl.DataFrame
    """A row for each owned artist."""
    mostly_nameless: bool


_known: WeakKeyDictionary[Snapshot, _Known] = WeakKeyDictionary()


def advise(store: Store, snapshot: Snapshot) -> Advice:
    if snapshot not in _known:
        # The holdings are asked first, as a large corpus has none, and many tracks to read.
        if (
            not snapshot["holdings"]["owned"].any()
            or (owned := owned_tracks(snapshot["tracks"])).is_empty()
        ):
            return Advice("add_music")
        if (artists := owned_artists(owned)).is_empty():
            return Advice("tag_artists")
        _known[snapshot] = _known_of(snapshot, owned, artists)
    facts, nameless = _known[snapshot]
    unknown = pl.Series(list(unknown_to(store, "listenbrainz")), dtype=pl.String)
    facts = facts.with_columns(unknown=_among(unknown))
    counts = facts.select(pl.col("playlists") > 0, "related", "mapped", "genre").sum().row(0)
    return Advice("tag_artists" if nameless else _best_step(facts), facts.height, *counts)


def _known_of(snapshot: Snapshot, owned: pl.DataFrame, artists: pl.DataFrame) -> _Known:
    facts = artists.with_columns(
        playlists=_playlist_counts(snapshot, owned, artists["key"]),
        related=_among(keys_of("artist", snapshot["related"]["artist"].unique())),
        mapped=_among(style_map().artists["key"]),
        genre=_among(owned.filter(column(owned, "genre").is_not_null())["key"]),
    )
    return _Known(facts, 2 * owned["key"].null_count() > owned.height)


def _among(keys: pl.Series) -> pl.Expr:
    return pl.col("key").is_in(keys.implode())


def _best_step(facts: pl.DataFrame) -> Step:
    """The steps stand in the order of what they give for the effort."""
    thin = ~pl.col("related") & (pl.col("playlists") < AMPLE_PLAYLISTS)
    reached: dict[Step, pl.Expr] = {
        "sync_related": thin & ~pl.col("unknown"),
        "tag_genres": thin & ~pl.col("mapped") & ~pl.col("genre"),
        "add_playlists": thin,
    }
    worthwhile = (
        s for s, who in reached.items() if facts.select(who.mean()).item() >= WORTH_A_STEP
    )
    return next(worthwhile, "listen")


def _playlist_counts(snapshot: Snapshot, owned: pl.DataFrame, keys: pl.Series) -> pl.Series:
    """For each artist, the playlists that they share with another owned artist."""
    tracks = snapshot["tracks"].select("track_id", "artist")
    leads = tracks.join(owned.select("track_id", "key"), "track_id", "left", maintain_order="left")
    numbers = (
        leads["key"]
        .fill_null(keys_of("artist", tracks["artist"]))
        .replace_strict(keys, range(len(keys)), default=-1, return_dtype=pl.Int32)
    )
    offsets, plays = flattened(snapshot["playlists"].filter(pl.col("source") != DEMO)["tracks"])
    met = (
        pl.DataFrame({"playlist": row_numbers(offsets), "artist": numbers.to_numpy()[plays]})
        .filter(pl.col("artist") >= 0)
        .unique()
        .filter(pl.col("playlist").is_duplicated())
    )
    return pl.Series(np.bincount(met["artist"].to_numpy(), minlength=len(keys)))
