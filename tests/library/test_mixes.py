"""Mixes in files and over HTTP, and playlist files that play."""

import json
from itertools import combinations

import pytest

from segue.core.errors import InputError, NotFoundError
from segue.library.library import Library
from segue.radio.personal.event import Event
from tests.personal.world import plays, track


@pytest.fixture
def library(library_path, tmp_path):
    """Four genres, of which the first two tracks of each artist are owned."""
    plays().write_csv(tmp_path / "plays.csv")
    tracks = plays().drop("playlist").unique("track_id", maintain_order=True)
    owned = tracks.filter(tracks["track_id"].str.contains("-[01]$"))
    paths = "/music/" + owned["genre"] + "/" + owned["track_id"] + ".mp3"
    owned.with_columns(location=paths).write_csv(tmp_path / "owned.csv")
    library = Library(library_path)
    library.import_(tmp_path / "plays.csv")
    library.import_(tmp_path / "owned.csv", catalog=True)
    return library


def entries(text):
    return [line for line in text.splitlines() if not line.startswith("#")]


def likes(library, name, *genres):
    library.listeners.ensure(name)
    artists = [f"{genre} {number}" for genre in genres for number in range(2, 14)]
    library.listeners.record(name, *(Event("liked", "artist", artist=a) for a in artists))


def test_each_refresh_brings_other_music_even_from_a_seed(library, segue_cli, tmp_path):
    file = tmp_path / "jazz.m3u8"
    options = "--genre", "jazz", "--seed", 1, "-n", 20, "--prefix", "/music=/sdcard"
    assert segue_cli("mix", "add", "Jazz", "-o", file, *options).status == 0
    editions = [entries(file.read_text())]
    for _ in range(3):
        assert segue_cli("mix", "refresh", "Jazz").status == 0
        editions.append(entries(file.read_text()))
    assert all(len(set(a + b)) == 40 for a, b in combinations(editions, 2))
    assert all(path.startswith("/sdcard/jazz/") for edition in editions for path in edition)

    (listed,) = json.loads(segue_cli("mix", "list", "--format", "json").out)
    assert (listed["name"], listed["where"], listed["tracks"]) == ("Jazz", str(file), 20)
    assert segue_cli("mix", "remove", "Jazz").status == 0
    assert file.exists() and not library.mixes.find()


@pytest.mark.parametrize("suffix", ["m3u", "xspf", "jspf", "csv", "json"])
def test_a_file_that_a_person_made_is_never_replaced(library, tmp_path, suffix):
    file = tmp_path / f"evening.{suffix}"
    library.mixes.add("Evening", file=file, model="hmm")
    assert library.mixes.refresh()[0].trouble is None
    file.write_text("mine.mp3\n")
    (mix,) = library.mixes.refresh()
    assert "left alone" in mix.trouble
    library.mixes.remove(mix, delete=True)
    with pytest.raises(InputError, match="left alone"):
        library.mixes.add("Evening", file=file, model="hmm")
    assert file.read_text() == "mine.mp3\n" and not library.mixes.find()


def test_one_step_makes_a_mix_for_each_taste(library, segue_cli, tmp_path):
    likes(library, "ann", "jazz", "metal")
    assert segue_cli("mix", "add", "Daily", "--each-taste", "-o", tmp_path / "d.m3u").status == 0
    mixes = library.mixes.of("ann")
    assert [mix.name for mix in mixes] == ["Daily 1", "Daily 2"]
    texts = [(tmp_path / f"d {number}.m3u").read_text() for number in (1, 2)]
    fewer, more = sorted(text.count("/music/jazz/") for text in texts)
    assert fewer <= 5 and more >= 25


def test_names_belong_to_a_listener_and_go_with_them(library):
    for name in ("ann", "bob"):
        likes(library, name, "folk")
        library.mixes.add("Daily", name, model="hmm")
    with pytest.raises(InputError, match="already a mix"):
        library.mixes.add("Daily", "ann", model="hmm")
    with pytest.raises(InputError, match="say whose"):
        library.mixes.named("Daily")
    with pytest.raises(NotFoundError):
        library.mixes.refresh(["Weekly"])
    only = [track("soul", artist) for artist in range(3)]
    library.mixes.add("Daily", "ann", replace=True, allow=only, model="hmm")
    assert len(library.mixes.named("Daily", "ann").picks) == 3
    assert len(library.listeners.export("ann")["mixes"]) == 1
    library.listeners.remove("ann")
    assert library.mixes.named("Daily").listener == "bob"


def test_a_playlist_file_holds_what_can_be_played_unless_asked_otherwise(library, segue_cli):
    def dead(*options):
        out = segue_cli("generate", "--model", "hmm", "--seed", 1, "--format", "m3u", *options).out
        return entries(out).count("segue:no-file")

    assert dead() == 0
    assert dead("--no-owned") > 10
