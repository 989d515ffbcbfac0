"""A folder of music, from the tags of its files."""

import os
import re
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import pairwise, starmap
from operator import methodcaller
from pathlib import PurePath
from typing import Any

import polars as pl

from segue.catalog.values import SEPARATOR
from segue.core import progress
from segue.core.threads import in_threads
from segue.core.wording import counted
from segue.formats.entries import typed
from segue.formats.options import ReadOptions
from segue.formats.parsing import tags
from segue.formats.parsing.audio import Audio, has_ffprobe, needs_ffprobe, read_audio
from segue.formats.parsing.records import text_column
from segue.formats.reading import MUSIC_FOLDER, Reading, Skip

_BATCH = 5_000
_ARTIST_AND_TITLE = re.compile(r"(?:\d+ ?[-.] |0\d )?+(?!(?i:track|cd|dis[ck]) ?\d)(.+?) - (.+)")
_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_SIGNED = re.compile(r"[-+]?[0-9]+(?:[.,][0-9]+)?")
_YEAR = re.compile(r"[12]\d{3}")

# The tags that can give each column, the most telling first.
_ONE_VALUE = {
    "album": ("album",),
    "album_artist": ("albumartist",),
    "disc_number": ("disc", "discnumber"),
    "track_number": ("track", "tracknumber"),
    "isrc": ("isrc",),
    "bpm": ("bpm", "tempo"),
    "key": ("initialkey", "key"),
    "explicit": ("itunesadvisory", "rtng", "explicit"),
    "work": ("work",),
    "compilation": ("compilation", "tcmp", "tcp", "cpil", "iscompilation"),
}
_SEVERAL_VALUES = {
    "genre": ("genre",),
    "mood": ("mood", "tmoo"),
    "composer": ("composer",),
    "label": ("label", "publisher", "organization"),
}
_YEARS = (
    *("originaldate", "originalyear", "origyear", "tdor", "tory", "tor"),
    *("originalreleaseyear", "originalreleasetime", "year", "date"),
)
_MBIDS = ("musicbrainztrackid", "musicbrainz/trackid")
_RELEASE_TYPES = ("releasetype", "musicbrainzalbumtype", "musicbrainz/albumtype")
_MEDIA_MARKS = ("stik", "itunesmediatype", "pcst", "podcast", "wfed")
_RATINGS = ("popm", "rating", "rate", "fmpsrating", "shareduserrating")
_POPM_STARS = (1, 32, 96, 160, 224)
_WINDOWS_STARS = (1, 13, 38, 63, 88)


def read_music(source: str, files: Mapping[str, os.stat_result], options: ReadOptions) -> Reading:
    """The tracks of these audio files, but for those that are known as they are."""
    reading = Reading(source, MUSIC_FOLDER)
    # An encoding is named to mend what was read without it.
    known = {} if options.encoding else options.known_files
    changed: list[str] = []
    for path, status in files.items():
        same = tuple(known.get(path, ())) == (status.st_size, status.st_mtime_ns)
        (reading.unchanged if same else changed).append(path)

    frames = []
    unreadable: list[str] = []
    with progress.task("Reading tags", len(changed)) as advance:
        read = partial(_read, encoding=options.encoding, advance=advance)
        for start in range(0, len(changed), _BATCH):
            batch = changed[start : start + _BATCH]
            # Threads help only where they wait for another program.
            slow = list(filter(needs_ffprobe, batch))
            probed = dict(zip(slow, in_threads(read, slow), strict=True))
            found = {path: probed[path] if path in probed else read(path) for path in batch}
            unreadable += [path for path, audio in found.items() if audio is None]
            if readable := {path: audio for path, audio in found.items() if audio}:
                frames.append(_frame(readable, files, source))
    if frames:
        reading.tracks = pl.concat(frames)
        _note_unknown_lengths(reading)
    if unreadable:
        reason = f"an audio file that cannot be read, such as {unreadable[0]!r}"
        reading.skipped.append(Skip(reason, rows=len(unreadable)))
    return reading


def _read(path: str, encoding: str | None, advance: progress.Advance) -> Audio | None:
    audio = read_audio(path, encoding)
    advance(1)
    return audio


def _columns(audios: Mapping[str, Audio]) -> dict[str, Sequence[Any]]:
    """Of these files, by path."""
    every = list(audios.values())
    present = set().union(*(audio.tags for audio in every))

    def column(names: tuple[str, ...], value: Callable[[Audio], Any]) -> list[Any]:
        """A collection lacks most tags altogether. `names` are the starts of those it is from."""
        is_present = any(name.startswith(names) for name in present)
        return list(map(value, every)) if is_present else [None] * len(every)

    artist, artists, title = zip(*starmap(_names, audios.items()), strict=True)
    return {
        "artist": artist,
        "artists": artists,
        "title": title,
        **{c: column(names, methodcaller("first", *names)) for c, names in _ONE_VALUE.items()},
        **{c: column(names, partial(_joined, names)) for c, names in _SEVERAL_VALUES.items()},
        "year": column(_YEARS, _year),
        "duration": [audio.duration and round(audio.duration, 2) for audio in every],
        "mbid": column((*_MBIDS, "ufid"), _mbid),
        "rating": column(_RATINGS, _stars),
        "media": column((*_MEDIA_MARKS, *_RELEASE_TYPES), _media),
        "replay_gain": column(("replaygain", "r128"), _gain),
        "location": list(audios),
    }


def _names(path: str, audio: Audio) -> tuple[str | None, str, str]:
    """A file with no title is called by its own name."""
    artist, artists = _credits(audio)
    if not (title := audio.first("title")):
        title = PurePath(path).stem
        if not artist and (named := _ARTIST_AND_TITLE.fullmatch(title)):
            artist, title = named.groups()
    return artist, "; ".join(artists), title


def _joined(names: tuple[str, ...], audio: Audio) -> str:
    return SEPARATOR.join(audio.every(*names))


def _year(audio: Audio) -> str | None:
    dates = (date for name in _YEARS for date in audio.tags.get(name, ()))
    return next(filter(_YEAR.search, dates), None)


def _mbid(audio: Audio) -> str | None:
    # An ID3 file identifier follows the address of its owner.
    owned = dict(pairwise(audio.every("ufid")))
    return audio.first(*_MBIDS) or owned.get("http://musicbrainz.org")


def _credits(audio: Audio) -> tuple[str | None, list[str]]:
    """The credit as it is shown, and its artists one by one if the tags list them."""
    names = list(dict.fromkeys(audio.every("artist") + audio.every("artists")))
    if len(names) < 2:
        return audio.first("artist", "artists", "albumartist"), []
    # Picard's ARTISTS tag, which is read as further artists, takes apart the first one's credit.
    credit, *others = names
    members = [member for name in others for member in _members(name, credit)]
    if all(member in credit for member in members):
        return credit, members
    return ", ".join(names), names


def _members(listed: str, credit: str) -> list[str]:
    """ID3v2.3 joins values with a slash, as in "AC/DC/Ada Vale". The credit shows which do."""
    members: list[str] = []
    for name in listed.split(";"):
        first, *pieces = name.strip().split("/")
        members.append(first)
        for piece in pieces:
            if f"{members[-1]}/{piece}" in credit:
                members[-1] += f"/{piece}"
            else:
                members.append(piece.strip())
    return members


def _stars(audio: Audio) -> float | None:
    """Out of 5, from whichever scale the tag has."""
    for name, values in audio.tags.items():
        if name.startswith(_RATINGS):
            value = float(values[0]) if values and _NUMBER.fullmatch(values[0]) else 0
            if value > 0:
                return _as_stars(name, value)
    return None


def _as_stars(name: str, value: float) -> float:
    if name == "popm" or value > 100:
        return bisect_right(_POPM_STARS, value)
    if name == "shareduserrating":
        return bisect_right(_WINDOWS_STARS, value)
    # Picard and Quod Libet write a fraction, under "rating:" and the user's address.
    if value < 1 or (value == 1 and name.startswith(("fmps", "rating:"))):
        return 5 * value
    return value if value <= 5 else value / 20


def _gain(audio: Audio) -> float | None:
    """The decibels that bring it to ReplayGain's loudness."""
    for scope in ("track", "album"):
        if found := _SIGNED.match(audio.first(f"replaygain{scope}gain") or ""):
            return float(found[0].replace(",", "."))
        # Opus counts 256ths of a decibel, towards a loudness that is 5 dB lower.
        if found := _SIGNED.fullmatch(audio.first(f"r128{scope}gain") or ""):
            return round(float(found[0].replace(",", ".")) / 256 + 5, 2)
    return None


def _media(audio: Audio) -> str | None:
    """The kind of speech, by iTunes' marks or MusicBrainz's type of release."""
    kind, types = audio.first("stik", "itunesmediatype"), " ".join(audio.every(*_RELEASE_TYPES))
    if kind in ("2", "Audiobook") or re.search("(?i)audiobook|audio drama", types):
        return "audiobook"
    if kind in ("21", "Podcast") or audio.first("pcst", "podcast") in ("1", "\1"):
        return "podcast"
    if audio.first("wfed", "podcasturl"):
        return "podcast"
    return "speech" if re.search("(?i)spokenword|interview", types) else None


def _frame(
    audios: Mapping[str, Audio], files: Mapping[str, os.stat_result], source: str
) -> pl.DataFrame:
    text = pl.DataFrame({name: text_column(values) for name, values in _columns(audios).items()})
    # What lies above the folder that was named says nothing of its music.
    path = pl.col("location").str.strip_prefix(str(PurePath(source).parent))
    statuses = [files[path] for path in audios]
    return typed(text).with_columns(
        bpm=tags.tempo(pl.col("bpm")),
        rating=tags.amount(pl.col("rating").cast(pl.Float64)),
        explicit=tags.explicit(pl.col("explicit")),
        compilation=tags.compilation(pl.col("album_artist"), pl.col("compilation")),
        media=pl.col("media").fill_null(tags.media_in(path)),
        location=text["location"],
        size=pl.Series([status.st_size for status in statuses], dtype=pl.Int64),
        modified=pl.Series([status.st_mtime_ns for status in statuses], dtype=pl.Int64),
    )


def _note_unknown_lengths(reading: Reading) -> None:
    paths = reading.tracks.filter(pl.col("duration").is_null())["location"].to_list()
    if not paths:
        return
    note = f"cannot read the duration of {counted(len(paths), 'audio file')}, such as {paths[0]!r}"
    if (unprobed := list(filter(needs_ffprobe, paths))) and not has_ffprobe():
        note += f"; install ffmpeg and import again to measure {len(unprobed):,} of them"
        # With a time of change that they do not have, the next scan opens them again.
        again = pl.when(pl.col("location").is_in(unprobed)).then(0).otherwise("modified")
        reading.tracks = reading.tracks.with_columns(modified=again)
    reading.notes.append(note)
