"""A small change is counted in at once, and weights are learned again only after a large one."""

import numpy as np
import polars as pl
import pytest

import segue
from segue.corpus.sketch import changed_share, sketch
from segue.formats.reading import Reading
from segue.live.models import ModelsInUse
from segue.models.blend import model as blend
from segue.radio.personal.event import Event

NEW = ("Band 1 - Song 1", "Newcomer - Debut", "Band 2 - Song 2")


def plays(count, seed=0, tracks=200):
    """Playlists of twenty, each of which moves along the tracks by small steps."""
    rng = np.random.default_rng(seed)
    steps = rng.integers(1, 9, (count, 20)).cumsum(1) + rng.integers(tracks, size=(count, 1))
    numbers = pl.Series(steps.ravel() % tracks)
    return pl.select(
        playlist=pl.Series(np.repeat(np.arange(count), 20)).cast(pl.String),
        artist=pl.format("Band {}", numbers % 50),
        title=pl.format("Song {}", numbers),
    )


@pytest.fixture
def lessons(monkeypatch):
    """An entry for each time that weights are learned."""
    seen, learn = [], blend.learn
    monkeypatch.setattr(blend, "learn", lambda playlists: seen.append(1) or learn(playlists))
    return seen


@pytest.fixture
def stocked(library, lessons):
    library.add([Reading("/stock", "table", plays=plays(40))])
    library.model()
    lessons.clear()
    return library


def titles(predictor):
    return set(predictor.catalog.tracks["title"])


def test_a_small_change_gives_the_counts_of_a_full_fit_and_the_old_weights(
    stocked, playlist, lessons
):
    before = stocked.predictor()
    stocked.add([playlist("/new", *NEW)])
    updated = stocked.predictor()
    assert not lessons
    np.testing.assert_equal(updated.learned, before.learned)
    assert stocked.generate(start=["Newcomer - Debut"], n=5).height == 5

    full = stocked.fit().predictor
    assert lessons == [1]
    np.testing.assert_equal(updated.evidence, full.evidence)


def test_a_removed_playlist_leaves_no_trace(stocked, playlist, lessons):
    before = stocked.predictor().state()
    stocked.add([playlist("/new", *NEW)])
    assert "Debut" in titles(stocked.predictor())
    stocked.remove("/new")
    np.testing.assert_equal(stocked.predictor().state(), before)
    assert not lessons


def test_small_changes_add_up_to_a_large_one(stocked, lessons):
    learned_at = []
    for turn in range(1, 8):
        stocked.add([Reading(f"/more/{turn}", "table", plays=plays(1, seed=turn))])
        stocked.model()
        learned_at += [turn] * (len(lessons) - len(learned_at))
    assert len(learned_at) == 1
    assert learned_at[0] > 2


def test_a_server_that_has_the_same_tracks_teaches_nothing(stocked, lessons):
    tracks = plays(40).drop("playlist").unique(maintain_order=True)
    marked = tracks.with_columns(mpd=pl.lit("yes"), folder="artist")
    stocked.add([Reading("mpd", "mpd", tracks=marked)])
    assert stocked.predictor().catalog.has("mpd")
    assert not lessons
    stocked.add([Reading("mpd", "mpd", tracks=marked.with_columns(bpm=pl.row_index()))])
    stocked.model()
    assert lessons


def test_likeness_keeps_its_weights_and_takes_in_new_tracks(library, playlist, lessons):
    owned = plays(60, tracks=400).unique("title", maintain_order=True).drop("playlist")
    owned = owned.with_columns(genre=pl.format("Genre {}", pl.col("artist").str.tail(1)))
    library.add([Reading("/stock", "table", plays=plays(40))])
    library.add([Reading("/owned", "table", tracks=owned)])
    before = library.predictor().likeness
    library.add([playlist("/new", *NEW)])
    after = library.predictor().likeness
    assert lessons == [1]
    assert after.weights.items() >= before.weights.items()
    assert len(after.trust) == len(before.trust) + 1


def test_a_server_answers_from_the_new_counts_while_it_learns(stocked, playlist, lessons):
    models = ModelsInUse(stocked)
    stocked.add([playlist("/new", *NEW)])
    models.refresh()
    stocked.remove("/new")
    stocked.add([Reading("/more", "table", plays=plays(40, seed=1, tracks=300))])
    models.refresh()
    stand_in = models.get()
    assert "Song 299" in titles(stand_in)
    assert "Debut" not in titles(stand_in)
    models.refresh()
    assert models.get() is stand_in
    assert not lessons

    models.learn()
    models.refresh()
    assert lessons == [1]
    np.testing.assert_equal(models.get().state(), stocked.fit().predictor.state())


def test_a_scrobble_leaves_the_model_of_a_long_history_alone(library):
    heard = plays(100).drop("playlist").with_row_index("time")
    heard = heard.with_columns(time=pl.from_epoch(1_700_000_000 + 200 * pl.col("time")))
    heard.write_csv(history := library.path.with_name("history.csv"))
    library.listeners.ensure("ann")
    library.import_(history, listener="ann")
    before = library.predictor(listener="ann")
    for turn in range(5):
        library.listeners.record("ann", Event("played", artist="Band 1", title=f"Song {turn}"))
        assert library.predictor(listener="ann") is before


@pytest.mark.parametrize("kept", [0.5, 0.8, 0.95, 1])
def test_a_sketch_tells_the_share_that_has_changed(kept):
    corpus = segue.Corpus.from_frame(plays(2000, tracks=100_000))
    part = corpus.select(np.arange(int(kept * len(corpus))))
    sketches = (sketch(each, pl.DataFrame()) for each in (corpus, part))
    assert changed_share(*sketches) == pytest.approx(1 - kept, abs=0.25 * (1 - kept) + 0.03)
