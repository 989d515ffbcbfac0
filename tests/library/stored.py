"""Makes the committed library `stored-vN.zip`: `python tests/library/stored.py`.

Run it when a format version goes up, and keep the older archives: their users still have them.
"""

import tempfile
from datetime import UTC, datetime
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import polars as pl

from segue.formats.reading import MUSIC_FOLDER, Reading
from segue.library.library import Library
from segue.live.stations import LiveStations
from segue.radio.personal.event import Event
from segue.radio.plan import Plan
from segue.storage.schema import FORMAT_VERSION

NOON = datetime(2024, 5, 1, 12, tzinfo=UTC)
TRACKS = {"a1": "rock", "a2": "pop", "b1": "rock", "b2": "rock", "c1": "pop"}
PLAYLISTS = {"one": "a1 b1 c1 a2", "two": "a1 b1 b2", "three": "c1 a1"}


def fill(library):
    rows = [
        (name, title[0].upper(), title, TRACKS[title])
        for name, titles in PLAYLISTS.items()
        for title in titles.split()
    ]
    plays = pl.DataFrame(rows, ["playlist", "artist", "title", "genre"], orient="row")
    file = {"artist": "A", "title": "a1", "location": "/music/a1.mp3", "size": 1, "modified": 2}
    server = {"artist": "B", "title": "b1", "external_id": "subsonic:7", "owned": True}
    history = {"kind": "played", "artist": "C", "title": "c1", "time": NOON}
    library.add(
        [
            Reading("/lists.csv", "table", plays),
            Reading("/music", MUSIC_FOLDER, tracks=pl.DataFrame(file | {"isrc": "USAAA0000001"})),
            Reading("subsonic:home", "Subsonic", tracks=pl.DataFrame(server)),
            Reading("/history.csv", "Last.fm CSV", events=pl.DataFrame(history)),
        ],
        listener="ann",
    )
    library.listeners.record("ann", Event("banned", "artist", artist="B", time=None))
    library.fit("hierarchical", decay="inverse")
    library.fit("blend")
    stations = LiveStations(library, clock=NOON.timestamp)
    stations.open("ann", Plan(seed=1), "kitchen")
    [slot] = stations.next("ann", "kitchen").slots
    stations.report(
        "ann", Event("played", station_id="kitchen", pick=slot.pick, time=None, id="e1")
    )
    library.mixes.add("Daily", "ann", n=2)
    return library.listeners.add("ann")


if __name__ == "__main__":
    target = Path(__file__).with_name(f"stored-v{FORMAT_VERSION}.zip")
    with tempfile.TemporaryDirectory() as folder, ZipFile(target, "w", ZIP_DEFLATED) as archive:
        library = Library(folder)
        archive.writestr("token-of-ann.txt", fill(library))
        library.database.query("PRAGMA wal_checkpoint(TRUNCATE)")
        for path in sorted(library.path.rglob("*")):
            if path.suffix in (".sqlite", ".parquet", ".json", ".npy"):
                archive.write(path, path.relative_to(folder))
