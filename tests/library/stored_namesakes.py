"""Made `stored-v1-namesakes.zip`, in which format 1 took several recordings for one.

It runs only with Segue 0.1.0.
"""

import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import polars as pl
from segue.library.events import Event

from segue.formats.reading import MUSIC_FOLDER, Reading
from segue.library.library import Library

FILES = [
    *(("A", "Intro", album, None) for album in "XYZ"),
    *(("B", title, "W", "USAAA0000001") for title in ("One", "Two", "Three")),
    ("C", "Song", "Debut", None),
    ("C", "Song", "Best Of", None),
    ("D", "Duet {Ft. E}", "V", None),
]
LISTED = [
    ("A", "Intro", "/music/X/Intro.mp3"),
    ("F", "Stream {Ft. G}", "http://ann:SECRET@nas.test/1.mp3"),
    ("Slayer", "Raining Blood", "D:\\Rips\\Slayer\\Reign\\02.mp3"),
]


def fill(library):
    files = pl.DataFrame(FILES, ["artist", "title", "album", "isrc"], orient="row")
    files = files.with_columns(location=pl.format("/music/{}/{}.mp3", "album", "title"))
    loose = pl.DataFrame({"artist": "Queen", "title": "Mustapha", "location": "/music/02.mp3"})
    plays = pl.DataFrame(LISTED, ["artist", "title", "location"], orient="row")
    songs = {"external_id": ["subsonic:1", "subsonic:2"], "album": ["S", "T"], "owned": True}
    library.add(
        [
            Reading("/music", MUSIC_FOLDER, tracks=pl.concat([files, loose], how="diagonal")),
            Reading("/mix.m3u", "M3U", plays.with_columns(playlist=pl.lit("mix"))),
            Reading(
                "subsonic",
                "subsonic",
                tracks=pl.DataFrame(songs | {"artist": "H", "title": "Skit"}),
            ),
        ]
    )
    ids = dict(library.catalog().tracks.select("artist", "track_id").rows())
    for listener, kind in (("ann", "played"), ("bo", "banned")):
        library.listeners.add(listener)
        for artist in ("A", "B", "D", "F", "H", "Queen"):
            library.listeners.record(listener, Event(kind, track_id=ids[artist]))


if __name__ == "__main__":
    target = Path(__file__).with_name("stored-v1-namesakes.zip")
    with tempfile.TemporaryDirectory() as folder, ZipFile(target, "w", ZIP_DEFLATED) as archive:
        library = Library(folder)
        fill(library)
        archive.writestr(
            "tracks.csv", library.catalog().tracks.select("track_id", "artist").write_csv()
        )
        library.database.query("PRAGMA wal_checkpoint(TRUNCATE)")
        for path in [library.database.path, *sorted(library.path.rglob("*.parquet"))]:
            archive.write(path, path.relative_to(folder))
