from datetime import datetime

import numpy as np
import polars as pl
import pytest

import segue
from segue.catalog.aside import set_aside
from segue.catalog.catalog import Catalog
from segue.evaluation.generated import imitate
from segue.formats.reading import Reading
from segue.library.stats import corpus_figures
from segue.radio.filters import matching

TABLE = """\
track_id,artist,title,genre,category,bpm,key,rating,explicit,mood,composer,work,label,compilation
a,Ada,Hello,Jazz; Blues,gold,90,Am,5,true,Calm; Warm,Bach,Suite,Decca,1
b,Bo,Hello,Blues,gold,120.0,8A,3.5,false,Warm,Bach; Gounod,,Verve,0
c,Cy,Harbour,Rock,power,128,C# major,4,,,,,,
d,Blue,Meadow,Rock,power,,Db,,,,,,,
"""


@pytest.fixture
def generate(segue_cli, tmp_path):
    """The ids that some options play, and what is said of them."""
    (tmp_path / "tracks.csv").write_text(TABLE)
    segue_cli("import", tmp_path / "tracks.csv", "--catalog")
    (tmp_path / "log.csv").write_text("playlist,track_id\n" + "".join(f"1,{t}\n" for t in "abcd"))
    segue_cli("import", tmp_path / "log.csv")

    def run(options):
        options = ["-n", 4, "--format", "csv", "--model", "multi-hop", *options.split()]
        _, out, err = segue_cli("generate", *options)
        return "".join(sorted({line.split(",")[1] for line in out.splitlines()[1:]})), err

    return run


def test_every_tag_of_a_table_is_a_filter(generate):
    expected = {
        "--genre blues": "ab",
        "--exclude genre=Blues": "cd",
        "--allow bpm=120": "b",
        "--allow bpm=100..130": "bc",
        "--allow bpm>120": "c",
        "--allow bpm>=90 --allow bpm<128": "ab",
        "--allow bpm<100 --allow bpm>125": "ac",
        "--allow rating>=4": "ac",
        "--exclude rating<4": "acd",
        "--allow key=Aminor": "ab",
        "--allow key=3B": "cd",
        "--exclude explicit=yes": "bcd",
        "--allow explicit=no": "bcd",
        "--allow compilation=true": "a",
        "--allow mood=warm": "ab",
        "--allow composer=Gounod": "b",
        "--allow work=suite": "a",
        "--allow label=Verve": "b",
    }
    assert {options: generate(options)[0] for options in expected} == expected


def test_excluding_what_no_track_has_is_a_note(generate):
    for value in ("category=hold", "artist=Blur", "track=Harbor", "album=Home"):
        played, said = generate(f"--exclude {value}")
        assert played == "abcd" and "Nothing to exclude" in said


def test_a_filter_never_guesses(generate):
    for options, cause in {
        "--allow category=hold": "nearest: 'gold'",
        "--exclude track=Hello": "'Ada - Hello'",
        "--exclude gnere=Rock": "'gnere'",
    }.items():
        played, said = generate(options)
        assert not played and cause in said


def test_an_album_may_be_named_with_its_artist():
    tracks = {"track_id": ["a", "b"], "artist": ["Queen", "ABBA"], "title": "T", "album": "Hits"}
    assert matching(Catalog(pl.DataFrame(tracks)), "album", ["Queen - Hits"]).tolist() == [1, 0]


ODD = {
    "book": {"genre": "Fiction; Audiobook", "artist": "A Reader", "duration": 4000.0},
    "episode": {"media": "podcast"},
    "talk": {"artist": "Music behind DJ"},
    "skit": {"duration": 12.0},
    "sketch": {"title": "Phone Call (Skit)", "duration": 70.0},
    "mix": {"duration": 4200.0},
    "carol": {"genre": "Jazz; Christmas"},
    "sleigh": {"album": "A Jolly Christmas"},
}
CHRISTMAS = {"carol", "sleigh"}


@pytest.fixture(scope="module")
def corpus():
    usual = {"playlist": 1, "genre": "Jazz", "duration": 200.0, "media": None, "album": None}
    tracks = {f"song{n}": {} for n in range(9)} | {"song9": {"genre": "Soul; Spoken Word"}} | ODD
    rows = [usual | {"track_id": t, "artist": t, "title": t} | odd for t, odd in tracks.items()]
    return segue.Corpus.from_frame(pl.DataFrame(rows))


@pytest.fixture(scope="module")
def model(corpus):
    return segue.fit(corpus, "multi-hop")


def odd_ones(model, station):
    ids = model.tracks["track_id"].filter(station.playable())
    return set(ids) & set(ODD)


@pytest.mark.parametrize(
    ("settings", "heard"),
    [
        ({}, CHRISTMAS),
        ({"genre": "Jazz"}, CHRISTMAS),
        ({"genre": ["Audiobook", "Soul"]}, {"book"}),
        ({"allow": {"media": "podcast"}}, {"episode"}),
        ({"allow": {"duration": "100.."}}, {"mix", *CHRISTMAS}),
        ({"allow": ["skit", "song1"]}, {"skit"}),
        ({"artists": "A Reader"}, {"book", *CHRISTMAS}),
        ({"start": "mix"}, {"mix", *CHRISTMAS}),
    ],
)
def test_speech_skits_and_mixes_play_only_when_asked_for(model, settings, heard):
    assert odd_ones(model, model.play(segue.Plan.of(**settings))) == heard


def test_a_path_may_end_on_what_is_set_aside(model):
    path = model.generate(4, "song0", to="mix")["track_id"]
    assert path[-1] == "mix" and set(path[:-1]) & set(ODD) <= CHRISTMAS


@pytest.mark.parametrize(
    ("month", "settings", "heard"),
    [
        (7, {}, set()),
        (7, {"genre": "Jazz"}, set()),
        (7, {"genre": ["Christmas", "Soul"]}, {"carol"}),
        (7, {"start": "carol"}, CHRISTMAS),
        (12, {}, CHRISTMAS),
    ],
)
def test_a_listener_hears_christmas_music_in_december(model, month, settings, heard):
    listener = segue.Listener(model, pl.DataFrame(), datetime(2026, month, 5).astimezone())
    assert odd_ones(model, listener.play(segue.Plan.of(**settings))) == heard


@pytest.mark.parametrize(
    ("seconds", "owned", "kinds"),
    [
        ([5, 4000, 200, 200, 200], False, {"skits", "long_mixes"}),
        ([5, 4000, 4000, 200, 200], False, set()),
        ([4000, 4000, 200, 200, 200], [True, True, True, False, False], set()),
    ],
)
def test_length_never_takes_most_of_a_library(seconds, owned, kinds):
    tracks = {"track_id": list("abcde"), "artist": "A", "title": "T", "duration": seconds}
    assert set(set_aside(Catalog(pl.DataFrame(tracks | {"owned": owned})))) == kinds


def test_well_known_carols_are_christmas_music_whatever_their_tags():
    carols = ["Silent Night", "The Little Drummer Boy", "Hark! The Herald Angels Sing"]
    carols += ["Oh, Holy Night (Live)", "Santa Claus Is Comin' To Town", "Jingle Bell Rock"]
    titles = [*carols, "Silent Lucidity", "Santa Monica", "Hells Bells", "Oh What a Night"]
    catalog = Catalog(pl.DataFrame({"track_id": titles, "artist": "A", "title": titles}))
    assert catalog.tracks["title"].filter(set_aside(catalog)["christmas"]).to_list() == carols


def test_a_library_of_speech_still_plays():
    plays = pl.DataFrame({"playlist": 1, "track_id": list("abc"), "genre": "Podcast"})
    assert segue.fit(segue.Corpus.from_frame(plays), "multi-hop").generate(3).height == 3


def test_evaluation_sets_nothing_aside(corpus, model):
    (made,) = imitate(model.predictor, corpus, [np.zeros(60, np.int32)], seed=1)
    assert set(corpus.tracks["track_id"].gather(made)) >= set(ODD)


def test_stats_count_what_is_set_aside(corpus):
    library = segue.Library()
    plays = corpus.tracks.with_columns(playlist=pl.lit("all"))
    library.add([Reading("all", "table", plays)])
    figures = corpus_figures(library.corpus())
    assert {name: n for name, n in figures.items() if name.startswith("set_aside")} == {
        "set_aside_as_speech": 3,
        "set_aside_as_skits": 2,
        "set_aside_as_long_mixes": 1,
        "set_aside_as_christmas_music": 2,
    }
