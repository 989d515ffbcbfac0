import json

import pytest

import segue


@pytest.fixture(scope="module")
def stocked(tmp_path_factory):
    library = segue.Library(tmp_path_factory.mktemp("demo"))
    library.import_demo()
    return library.path


@pytest.fixture
def run(segue_cli, stocked):
    return lambda *arguments: segue_cli(*arguments, "--library", stocked)


def test_demo_prints_a_playlist_and_leaves_the_library_alone(segue_cli, library_path):
    status, out, err = segue_cli("demo")
    assert status == 0 and len(out.splitlines()) == 21
    assert "model-made" in err and not library_path.exists()


def test_names_match_despite_case_accents_and_typos(run):
    outcome = run("generate", "--from", "bjork - hyperbalad", "-n", 5, "--format", "json")
    rows = json.loads(outcome.out)
    assert len(rows) == 5 and (rows[0]["artist"], rows[0]["title"]) == ("Björk", "Hyperballad")


def test_every_steering_option_arrives(run):
    outcome = run(
        *("generate", "--artist", "Miles Davis", "--to", "B.B. King - The Thrill Is Gone"),
        *("--genre", "jazz", "--genre", "blues", "--exclude", "artist=John Coltrane"),
        *("--minutes", 70, "--adventure", 0.1, "--rule", "artist_limit=1", "--format", "json"),
    )
    rows = json.loads(outcome.out)
    artists = [row["artist"] for row in rows]
    assert (artists[0], artists[-1], len(rows)) == ("Miles Davis", "B.B. King", 20)
    assert len(set(artists)) == 20 and "John Coltrane" not in artists
    assert {row["genre"] for row in rows} == {"jazz", "blues"}


@pytest.mark.parametrize("suffix", ["m3u8", "xspf", "jspf", "csv", "json"])
def test_a_written_playlist_reads_back(run, tmp_path, suffix):
    printed = json.loads(run("generate", "--seed", 1, "--format", "json").out)
    assert run("generate", "--seed", 1, "-o", tmp_path / f"mix.{suffix}").out == ""
    corpus = segue.read(tmp_path / f"mix.{suffix}")
    assert corpus.tracks["title"][corpus.plays].to_list() == [row["title"] for row in printed]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--from", "Fleetwood Mac - Tusk"], "Fleetwood Mac - Dreams"),
        (["--rule", "loudness=3"], "artist_limit"),
        (["--allow", "genre"], "NAME=VALUE"),
        (["-o", "mix.doc"], ".m3u8"),
        (["--model", "hal"], "hierarchical"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(run, arguments, cause):
    status, out, err = run("generate", *arguments)
    assert (status, out) == (2, "")
    assert cause in err.splitlines()[-1] and err.splitlines()[-1].startswith("error: ")


@pytest.mark.parametrize(
    ("name", "layer", "column", "expected"),
    [
        ("Slayer - Raining Blood", "track", "artist", "Anthrax"),
        ("Slayer", "artist", "artist", "Anthrax"),
        ("soul", "genre", "genre", "funk and disco"),
    ],
)
def test_similar_shows_what_follows(run, name, layer, column, expected):
    rows = json.loads(run("similar", name, "--layer", layer, "-n", 3, "--format", "json").out)
    assert len(rows) == 3 and expected in [row[column] for row in rows]
    assert json.loads(run("similar", name, "-n", 3, "--format", "json").out) == rows


def test_an_artist_that_is_filtered_out_is_named(run):
    status, out, err = run("generate", "--artist", "Slayer", "--genre", "jazz")
    assert status == 0 and "Slayer is filtered out" in err and "Raining" not in out


@pytest.mark.parametrize("option", [["--adventure", 2], ["--exclude", "Queen"]])
def test_a_wrong_option_is_found_before_the_library_is_opened(segue_cli, option):
    assert option[0].lstrip("-") in segue_cli("generate", *option).err


def test_a_table_shows_control_characters_and_markup_as_text(segue_cli, tmp_path):
    rows = 'playlist,artist,title\n1,A,"[red]x\x1b[2J\ny"\n1,B,z\n'
    (tmp_path / "plays.csv").write_text(rows)
    segue_cli("import", tmp_path / "plays.csv")
    out = segue_cli("generate", "-n", 2, "--model", "multi-hop").out
    assert len(out.splitlines()) == 3 and "[red]x" in out and "\x1b" not in out
