import numpy as np
import pytest

from segue.library.library import Library
from segue.models.storage import load_predictor
from tests.graph import twins


@pytest.fixture
def frame():
    return twins.frame_of(*twins.random_playlists(3))


@pytest.fixture
def imported(frame, segue_cli, tmp_path):
    frame.write_csv(tmp_path / "plays.csv")
    assert segue_cli("import", tmp_path / "plays.csv").status == 0


def test_settings_reach_the_stored_model(imported, segue_cli):
    options = "--layers", "decade, artist", "--decay", "inverse", "--horizon", "none"
    status, out, err = segue_cli("fit", "--model", "hierarchical", *options)
    assert (status, out) == (0, "")
    assert "Fitted hierarchical on" in err
    assert Library().predictor("hierarchical").layers == ("decade", "artist", "track")
    settings = Library().models.settings("hierarchical")
    assert (settings["decay"], settings["horizon"]) == ("inverse", None)


def test_a_budget_changes_nothing_in_the_model(imported, segue_cli):
    graphs = []
    for options in (), ("--memory", "1GB"):
        assert segue_cli("fit", "--model", "hierarchical", *options).status == 0
        graphs.append(Library().predictor("hierarchical").graph("artist"))
    np.testing.assert_equal(*graphs)


def test_parquet_plays_need_no_library(frame, segue_cli, tmp_path, library_path):
    frame.write_parquet(tmp_path / "plays.parquet")
    options = "--plays", tmp_path / "plays.parquet", "--output", tmp_path / "new" / "model"
    assert segue_cli("fit", "--model", "multi-hop", *options).status == 0
    assert len(load_predictor(tmp_path / "new" / "model").catalog) == frame["track_id"].n_unique()
    assert not library_path.exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--model markov", "unknown model 'markov'"),
        ("--model hierarchical --layers mood", "no attribute 'mood'"),
        ("--model multi-hop --horizon far", "--horizon must be"),
        ("--model multi-hop --horizon 0", "horizon must be"),
        ("--model multi-hop --decay linear", "unknown decay"),
        ("--model single-hop --horizon 3", "no setting 'horizon'"),
        ("--model multi-hop --memory plenty", "such as 8GB"),
        ("--model multi-hop --memory 10", "too little"),
        ("--model hmm --memory 1GB", "in memory only"),
        ("--model multi-hop --output somewhere", "go together"),
    ],
)
def test_bad_options_get_one_line(imported, segue_cli, options, cause):
    status, _, err = segue_cli("fit", *options.split())
    assert status == 2
    assert cause in err.splitlines()[-1]
    assert not (Library().models.folder / options.split()[1] / "manifest.json").exists()
