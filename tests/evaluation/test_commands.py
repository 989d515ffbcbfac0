import json
import sys

import polars as pl
import pytest

OWN_MODEL = """
import segue

class Rarest(segue.Predictor):
    @classmethod
    def fit(cls, corpus):
        model = cls()
        model.rarity = 1 / corpus.play_counts
        return model

    def scores(self, history):
        return self.rarity.copy()
"""


@pytest.fixture
def table(frame_of, scenes, tmp_path):
    days = [f"2020-{1 + p // 10:02}-{1 + p % 10:02}" for p in range(len(scenes))]
    frame_of(scenes, date=days).write_csv(tmp_path / "plays.csv")
    return tmp_path / "plays.csv"


def test_json_has_a_row_per_model_with_nulls_and_the_facts(segue_cli, table):
    models = "--model", "multi-hop", "--model", "v-sknn neighbours=5"
    status, out, _ = segue_cli("evaluate", table, *models, "--split", "time", "--format", "json")
    walk, rival = json.loads(out)
    assert (status, walk["model"], rival["model"]) == (0, "multi-hop", "v-sknn neighbours=5")
    assert walk["log_likelihood_low"] < walk["log_likelihood"] < walk["log_likelihood_high"] < 0
    assert rival["log_likelihood"] is None
    assert json.loads(rival["settings"])["neighbours"] == 5
    assert (walk["split"], walk["seed"], walk["test_playlists"]) == ("time", 0, 12)
    assert walk["data_hash"] == rival["data_hash"]


def test_tables_and_a_picture_for_given_files(segue_cli, table, frame_of, scenes, tmp_path):
    frame_of([scenes[0], [0, 1, 999, 2], [5, 7, 8]]).write_csv(tmp_path / "test.csv")
    picture = tmp_path / "report.svg"
    options = "--model", "popularity", "--test", tmp_path / "test.csv", "--plot", picture
    status, out, _ = segue_cli("evaluate", table, *options)
    assert status == 0
    assert "left out: 1 duplicate" in out
    assert "unknown to training and left out: 14.3% of test plays (1)" in out
    assert "Positions  all 4;" in out
    assert "(real playlists)" in out
    assert "MRR at 20" in picture.read_text()


def test_mrr_from_the_ranks_file_is_the_reports(segue_cli, table, tmp_path):
    files = "--ranks", tmp_path / "ranks.csv", "--parts", tmp_path / "parts.csv"
    options = "--model", "hmm", "--model", "ease", "--seed", 1, "--seed", 2, "-k", 5, "-k", 20
    _, out, _ = segue_cli("evaluate", table, *options, *files, "--generated", 0, "--format", "json")
    ranks, parts = (pl.read_csv(path) for path in files[1::2])
    assert ranks.columns[:4] == ["model", "playlist", "position", "rank"]
    rows = json.loads(out)
    assert len(rows) == 8
    for row in rows:
        own = ranks.filter(model=row["model"], seed=row["seed"])["rank"]
        assert ((own <= row["k"]) / own).mean() == pytest.approx(row["mrr"], abs=1e-12)
    asked = ranks.join(parts, on=["seed", "playlist", "position", "track_id"])
    assert asked["part"].to_list() == ["test"] * ranks.height


def test_tables_take_the_seeds_together(segue_cli, table):
    options = "--model", "hmm", "--model", "popularity", "--seed", 1, "--seed", 2, "-k", 1, "-k", 5
    status, out, _ = segue_cli("evaluate", table, *options, "--generated", 2)
    assert (status, out.count("Lead in MRR"), out.count("Likelihood")) == (0, 2, 1)
    assert "seeds 1, 2 together" in out
    assert "The other counts above are means for one seed" in out


def test_the_parts_file_names_tracks_as_the_table_did(segue_cli, frame_of, scenes, tmp_path):
    plays = frame_of(scenes).select(
        "playlist",
        position=pl.int_range(1, pl.len() + 1).over("playlist"),
        artist="Artist of " + pl.col("track_id"),
        title="Song " + pl.col("track_id"),
    )
    plays.write_csv(tmp_path / "named.csv")
    options = "--model", "popularity", "--catalog", "all", "--keep-duplicates", "--generated", 0
    segue_cli("evaluate", tmp_path / "named.csv", *options, "--parts", tmp_path / "parts.csv")
    parts = pl.read_csv(tmp_path / "parts.csv")
    assert sorted(parts.select(plays.columns).rows()) == sorted(plays.rows())


def test_a_file_that_cannot_be_written_is_refused_before_the_work(segue_cli, table, tmp_path):
    status, out, err = segue_cli("evaluate", table, "--ranks", tmp_path / "nowhere/ranks.csv")
    assert (status, out) == (2, "")
    assert "there is no folder" in err


def test_own_model_from_the_working_folder(segue_cli, table, tmp_path, monkeypatch):
    (tmp_path / "own_models.py").write_text(OWN_MODEL)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    _, out, _ = segue_cli("evaluate", table, "--model", "own_models:Rarest", "--format", "json")
    assert [row["model"] for row in json.loads(out)] == ["Rarest"]


@pytest.mark.parametrize("command", ["evaluate", "paper"])
def test_bad_input_is_one_line(segue_cli, command, table, frame_of, tmp_path):
    frame_of([[0, 1, 2], [2, 1]]).write_csv(tmp_path / "few.csv")
    for arguments, message in [
        ([tmp_path / "few.csv"], "too little data to split"),
        ([table, "--plot", tmp_path / "report.doc"], "must end in .png"),
    ]:
        status, out, err = segue_cli(command, *arguments)
        assert (status, out, err.count("\n")) == (2, "", 1)
        assert message in err


def test_paper_labels_the_leaking_order(segue_cli, table, tmp_path):
    status, out, _ = segue_cli("paper", table, "--plot", tmp_path / "figure.svg")
    assert (status, out.count("70/30")) == (0, 6)
    assert "LEAKING" in out
    assert "LEAKING" in (tmp_path / "figure.svg").read_text()
