"""The demo corpus, of which four genres are owned, as tones. The jazz has a cover and a gain."""

import struct

import numpy as np
import polars as pl

from segue.formats.read import read_sources
from segue.library.demo import demo_plays
from segue.library.library import Library
from tests.audio_files import id3

SECONDS = 30
RATE = 4000
OWNED = ("jazz", "soul", "blues", "folk")
JAZZ_GAIN = -6
GIF = b"GIF89a\1\0\1\0\x80\0\0\xc0\x40\x20\0\0\0,\0\0\0\0\1\0\1\0\0\2\2D\1\0;"


def tagged_tone(artist, title, gain):
    def chunk(name, data):
        return name + struct.pack("<I", len(data)) + data + b"\0" * (len(data) % 2)

    tone = (128 + 20 * np.sin(np.arange(SECONDS * RATE) / 3)).astype(np.uint8).tobytes()
    tags = id3(("TPE1", artist), ("TIT2", title), ("TXXX", f"REPLAYGAIN_TRACK_GAIN\0{gain} dB"))
    form = chunk(b"fmt ", struct.pack("<HHIIHH", 1, 1, RATE, RATE, 1, 8))
    return chunk(b"RIFF", b"WAVE" + form + chunk(b"data", tone) + chunk(b"id3 ", tags))


def write_music(folder):
    owned = demo_plays().filter(pl.col("genre").is_in(OWNED)).select("genre", "artist", "title")
    for number, (genre, *names) in enumerate(owned.unique(maintain_order=True).iter_rows()):
        (folder / genre).mkdir(exist_ok=True)
        gain = JAZZ_GAIN if genre == "jazz" else 0
        (folder / genre / f"{number}.wav").write_bytes(tagged_tone(*names, gain))
    (folder / "jazz" / "cover.gif").write_bytes(GIF)


def stock_with_music(music, folder):
    write_music(music)
    library = Library(folder)
    library.import_demo()
    library.add(read_sources([music]))
    library.predictor()
    library.database.query("PRAGMA wal_checkpoint(TRUNCATE)")
    return library.path
