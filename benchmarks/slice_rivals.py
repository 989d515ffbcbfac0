"""Million Playlist slices read into a corpus by libraries, to hold Segue's own scanner to."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import msgspec
import polars as pl

from segue.catalog.catalog import Catalog
from segue.core.arrays import offsets_of
from segue.corpus.corpus import Corpus

_TRACK = {
    "track_uri": pl.String(),
    "artist_name": pl.String(),
    "track_name": pl.String(),
    "album_name": pl.String(),
    "duration_ms": pl.Int64(),
}
_PLAYLIST = {"pid": pl.Int64(), "name": pl.String(), "tracks": pl.List(pl.Struct(_TRACK))}


class Slice(NamedTuple):
    playlists: pl.DataFrame
    """With the `length` of each."""
    plays: pl.Series
    tracks: pl.DataFrame


class Track(msgspec.Struct, gc=False):
    track_uri: str
    artist_name: str
    track_name: str
    album_name: str
    duration_ms: int


class Playlist(msgspec.Struct, gc=False):
    pid: int
    name: str
    tracks: list[Track]


class Document(msgspec.Struct):
    playlists: list[Playlist]


def by_polars(path: Path) -> Slice:
    document = pl.read_json(path, schema={"playlists": pl.List(pl.Struct(_PLAYLIST))})
    lists = document["playlists"].explode().struct.unnest()
    plays = lists["tracks"].explode().struct.unnest()
    playlists = lists.select("pid", "name", length=pl.col("tracks").list.len())
    return Slice(playlists, plays["track_uri"], plays.unique("track_uri", maintain_order=True))


def by_msgspec(path: Path) -> Slice:
    lists = msgspec.json.decode(path.read_bytes(), type=Document).playlists
    plays = [track for playlist in lists for track in playlist.tracks]
    uris = [track.track_uri for track in plays]
    distinct = dict(zip(uris, plays, strict=True)).values()
    tracks = pl.DataFrame({name: [getattr(t, name) for t in distinct] for name in _TRACK}, _TRACK)
    about = [(playlist.pid, playlist.name, len(playlist.tracks)) for playlist in lists]
    return Slice(
        pl.DataFrame(about, ["pid", "name", "length"], orient="row"), pl.Series(uris), tracks
    )


def as_corpus(slices: Iterable[Slice]) -> Corpus:
    """Unlike Segue's reader, this neither tidies names nor orders the plays by `pos`."""
    playlists, plays, tracks = (pl.concat(parts) for parts in zip(*slices, strict=True))
    tracks = tracks.unique("track_uri", maintain_order=True).select(
        track_id="track_uri",
        artist="artist_name",
        title="track_name",
        album="album_name",
        duration=pl.col("duration_ms") / 1000,
    )
    numbers = plays.cast(pl.Enum(tracks["track_id"])).to_physical().cast(pl.Int32)
    offsets = offsets_of(playlists["length"].to_numpy())
    about = playlists.select(playlist=pl.col("pid").cast(pl.String), playlist_name="name")
    return Corpus(Catalog(tracks), offsets, numbers.to_numpy(writable=True), about)
