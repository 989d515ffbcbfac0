"""Made-up personal collections on disk: tagged audio, M3U playlists and a listening history."""

from pathlib import Path

import numpy as np
import polars as pl

TRACKS_ON_AN_ALBUM, ALBUMS_OF_AN_ARTIST = 10, 3
_FRAMES = {
    **{"artist": "TPE1", "title": "TIT2", "album": "TALB", "genre": "TCON", "number": "TRCK"},
    **{"isrc": "TSRC", "custom": "TXXX"},
}
_FRAME = b"\xff\xfb\x10\x00" + bytes(100)
_SILENCE = _FRAME * 8


def silence(seconds: float) -> bytes:
    return _FRAME * round(seconds * 44_100 / 1_152)


def write_mp3(path: Path, audio: bytes = _SILENCE, **tags: object) -> Path:
    """MP3 frames, by default a moment of silence, with ID3v2.4 tags."""

    def sized(content: bytes, flags: bytes = b"") -> bytes:
        return bytes(len(content) >> shift & 127 for shift in (21, 14, 7, 0)) + flags + content

    frames = b"".join(
        _FRAMES[name].encode() + sized(b"\x03" + str(value).encode(), bytes(2))
        for name, value in tags.items()
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"ID3\x04\x00\x00" + sized(frames) + audio)
    return path


def described(tracks: np.ndarray) -> pl.DataFrame:
    """The tags and relative `path` of the tracks with these numbers."""
    album = pl.col("track") // TRACKS_ON_AN_ALBUM
    return (
        pl.DataFrame({"track": tracks})
        .select(
            artist=pl.format("Artist {}", album // ALBUMS_OF_AN_ARTIST),
            title=pl.format("Song {}", "track"),
            album=pl.format("Album {}", album),
            genre=pl.format("Genre {}", album // ALBUMS_OF_AN_ARTIST % 20),
            number=pl.col("track") % TRACKS_ON_AN_ALBUM + 1,
        )
        .with_columns(path=pl.format("{}/{}/{}.mp3", "artist", "album", "number"))
    )


def write_music(folder: Path, files: int) -> None:
    for tags in described(np.arange(files)).iter_rows(named=True):
        write_mp3(folder / tags.pop("path"), **tags)


def write_playlists(folder: Path, files: int) -> None:
    """Thirty tracks each, with Windows paths, from ten times as many tracks as there are files."""
    tracks = described(np.random.default_rng(0).integers(10 * files, size=30 * files))
    path = pl.col("path").str.replace_all("/", "\\", literal=True)
    entries = tracks.select(
        pl.format("#EXTINF:200,{} - {}\nD:\\Music\\{}", "artist", "title", path)
    )
    folder.mkdir(parents=True)
    for number, part in enumerate(entries.iter_slices(30)):
        (folder / f"{number}.m3u").write_text("\n".join(["#EXTM3U", *part.to_series()]))


def write_history(folder: Path, plays: int) -> None:
    """In the layout of Spotify's extended history, which comes as files of some 16,000 plays."""
    tracks = np.random.default_rng(0).integers(plays // 10, size=plays)
    ends = pl.from_epoch(1_400_000_000 + 220 * pl.int_range(pl.len()))
    history = described(tracks).select(
        ts=ends.dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
        ms_played=200_000,
        master_metadata_track_name="title",
        master_metadata_album_artist_name="artist",
        master_metadata_album_album_name="album",
        spotify_track_uri=pl.format("spotify:track:{}", pl.Series(tracks)),
        reason_end=pl.lit("trackdone"),
    )
    folder.mkdir(parents=True)
    for number, part in enumerate(history.iter_slices(16_000)):
        part.write_json(folder / f"Streaming_History_Audio_{number}.json")
