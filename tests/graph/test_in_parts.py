"""Memory, disk and Dask must give the same graphs, and refuse early what cannot fit."""

import os
import shutil
import signal
import socket
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from distributed import Client, LocalCluster
from filelock import FileLock

from segue.catalog.catalog import Catalog
from segue.core.errors import InputError, ServiceError, StorageError
from segue.corpus.corpus import Corpus
from segue.graph.counting import cluster, on_disk, partitions, playlists
from segue.graph.counting.on_disk import OnDisk
from segue.graph.counting.partitions import Partitions, write_partition
from segue.graph.counting.playlists import InMemory
from segue.graph.similarity import similarity
from segue.models.blend.model import Blend
from segue.models.in_parts import fit_in_parts
from segue.models.storage import load_predictor
from segue.models.walks.model import Hierarchical, MultiHop, SingleHop
from tests.graph import twins

SMALL_BUDGET = 120_000


@pytest.fixture(scope="module")
def frame():
    """Weighted playlists, whose labels must be voted into the genres that tracks lack."""
    lists, tracks = twins.random_playlists(0, tracks=60, playlists=300, longest=25)
    frame = twins.frame_of(lists, tracks, [1 + number % 3 for number in range(len(lists))])
    return frame.with_columns(playlist_genre=pl.col("playlist").str.tail(1))


@pytest.fixture(scope="module")
def corpus(frame):
    return Corpus.from_frame(frame)


@pytest.fixture
def stored(corpus, tmp_path):
    return store(corpus, tmp_path, files=3)


@pytest.fixture(scope="module")
def workers():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as local:
        yield local


def store(corpus, folder, files=1):
    paths = [folder / f"{number}.parquet" for number in range(files)]
    for path, numbers in zip(paths, np.array_split(np.arange(len(corpus)), files), strict=True):
        write_partition(corpus.select(numbers), path)
    return Partitions(corpus.listed, paths)


def assert_same_graph(found, expected):
    np.testing.assert_array_equal(found.offsets, expected.offsets)
    np.testing.assert_array_equal(found.targets, expected.targets)
    np.testing.assert_allclose(found.weights, expected.weights, rtol=1e-6)


def assert_same_model(folder, expected):
    found = load_predictor(folder)
    assert found.catalog.tracks.equals(expected.catalog.tracks)
    np.testing.assert_array_equal(found.catalog.popularity, expected.catalog.popularity)
    for layer in expected.layers:
        assert_same_graph(found.graph(layer), expected.graph(layer))
    nothing = np.empty(0, np.int32)
    np.testing.assert_allclose(found.scores(nothing), expected.scores(nothing))


def neighbours(size, part):
    return similarity(part.offsets, part.plays, size, horizon=1, weights=part.weights)


def one_long_playlist(tracks):
    ids = pl.int_range(tracks).cast(pl.String)
    catalog = Catalog(pl.select(track_id=ids, title=ids, artist=pl.lit("One")))
    plays = np.arange(tracks, dtype=np.int32)
    return Corpus(catalog, np.array([0, tracks]), plays, pl.DataFrame({"playlist": ["all"]}))


@pytest.mark.parametrize("memory", [SMALL_BUDGET, "1GB"])
@pytest.mark.parametrize("kind", [Hierarchical, SingleHop])
def test_a_fit_on_disk_equals_one_in_memory(corpus, stored, tmp_path, kind, memory):
    fit_in_parts(stored, kind.name, tmp_path / "model", memory=memory)
    assert_same_model(tmp_path / "model", kind.fit(corpus))
    assert not list(tmp_path.glob(".*"))


def test_a_fit_clears_what_a_killed_one_left_but_not_a_running_one(stored, tmp_path):
    killed, running = tmp_path / ".segue-scratch-killed", tmp_path / ".segue-scratch-running"
    killed.mkdir()
    (killed / "lock").touch()
    with FileLock(running / "lock"):
        fit_in_parts(stored, "single-hop", tmp_path / "model")
    assert list(tmp_path.glob(".*")) == [running]


def test_graphs_on_disk_become_the_model_without_being_copied(stored, tmp_path, monkeypatch):
    copied = []
    real = np.save
    monkeypatch.setattr(np, "save", lambda f, a, **o: copied.append(f.name) or real(f, a, **o))
    fit_in_parts(stored, "hierarchical", tmp_path / "model", memory="1GB")
    assert copied
    assert not [name for name in copied if ".targets." in name or ".weights." in name]


def test_every_request_is_answered_alike_from_disk(corpus, stored, tmp_path, monkeypatch):
    monkeypatch.setattr(partitions, "SLICE_PLAYS", 100)
    parts, whole = OnDisk(stored, tmp_path, SMALL_BUDGET, reserved=0), InMemory(corpus)
    assert len(stored.readers(parts.part_plays)) > 1
    size = len(corpus.listed)
    for ask in (
        lambda source: source.similarities([(np.arange(size), size)], horizon=1, keep=5)[0],
        lambda source: source.total(partial(neighbours, size), size),
    ):
        assert_same_graph(ask(parts), ask(whole))
    for source in parts, whole:
        assert source.column("weight").to_list() == corpus.weights.tolist()
        assert source.column("curator").to_list() == [None] * len(corpus)
    np.testing.assert_equal(parts.sequences(), whole.sequences())
    found, expected = (source.sample(500, np.random.default_rng(0)) for source in (parts, whole))
    assert 475 <= len(found.plays) <= 500
    np.testing.assert_equal((found.offsets, found.plays), (expected.offsets, expected.plays))
    assert found.playlists.to_dict(as_series=False) == expected.playlists.to_dict(as_series=False)


def test_plays_may_be_cut_into_files_anywhere(frame, corpus, tmp_path):
    (tmp_path / "plays").mkdir()
    for number, piece in enumerate(frame.iter_slices(333)):
        piece.write_parquet(tmp_path / "plays" / f"part.{number}.parquet")
    fit_in_parts(tmp_path / "plays", "hierarchical", tmp_path / "model")
    assert_same_model(tmp_path / "model", Hierarchical.fit(corpus))


def test_plays_may_be_partitioned_by_a_column_of_the_playlists(frame, corpus, tmp_path):
    frame = frame.with_columns(shard=pl.col("playlist").hash() % 3)
    frame.write_parquet(tmp_path / "plays", partition_by="shard")
    fit_in_parts(tmp_path / "plays", "multi-hop", tmp_path / "model")

    def named_edges(model):
        ids = model.catalog.tracks["track_id"]
        return {(ids[i], ids[j]): weight for (i, j), weight in twins.edges(model.graph()).items()}

    expected = named_edges(MultiHop.fit(corpus))
    assert named_edges(load_predictor(tmp_path / "model")) == pytest.approx(expected, 1e-6, 0)


def test_scattered_playlists_are_refused(frame, tmp_path):
    frame.write_parquet(tmp_path / "plays", partition_by="decade")
    with pytest.raises(InputError, match="is scattered over several files"):
        fit_in_parts(tmp_path / "plays", "multi-hop", tmp_path / "model")


def test_a_track_number_outside_the_catalog_never_reaches_a_kernel(corpus, tmp_path):
    stored = store(replace(corpus, plays=corpus.plays + 1), tmp_path)
    with pytest.raises(StorageError, match=r"0\.parquet is damaged"):
        fit_in_parts(stored, "multi-hop", tmp_path / "model")


def test_a_full_disk_leaves_the_old_model_and_no_litter(corpus, stored, tmp_path, monkeypatch):
    def fill_the_disk(blocks, folder):
        (folder / "targets.npy").touch()
        raise OSError(28, "No space left on device")

    fit_in_parts(stored, "single-hop", tmp_path / "model")
    before = sorted(tmp_path.rglob("*"))
    monkeypatch.setattr(on_disk, "write_graph", fill_the_disk)
    with pytest.raises(StorageError, match="No space left"):
        fit_in_parts(stored, "hierarchical", tmp_path / "model")
    assert sorted(tmp_path.rglob("*")) == before
    assert_same_model(tmp_path / "model", SingleHop.fit(corpus))


def test_a_budget_too_small_names_one_that_is_enough(stored, tmp_path):
    with pytest.raises(InputError, match="1 kB is too little") as caught:
        fit_in_parts(stored, "multi-hop", tmp_path / "model", memory="1kB")
    enough = str(caught.value).split("set memory to ")[1].removesuffix(" or more")
    fit_in_parts(stored, "multi-hop", tmp_path / "model", memory=enough)
    assert len(load_predictor(tmp_path / "model").catalog) == 60


def test_what_a_model_needs_for_itself_counts_against_the_budget(stored, tmp_path, monkeypatch):
    monkeypatch.setattr(MultiHop, "working_bytes", lambda tracks, playlists, plays: 2 * 10**9)
    with pytest.raises(InputError, match=r"set memory to 2\.9 GB"):
        fit_in_parts(stored, "multi-hop", tmp_path / "model", memory="2GB")


def test_a_disk_too_small_is_refused_before_anything_is_written(stored, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1000))
    monkeypatch.delattr(on_disk, "write_graph")
    with pytest.raises(InputError, match="of disk and 1 kB is free; set a lower horizon"):
        fit_in_parts(stored, "multi-hop", tmp_path / "model")


def test_a_playlist_of_100_000_tracks_fits_only_with_a_horizon(tmp_path, monkeypatch):
    monkeypatch.setattr(playlists, "usable_memory", lambda: 16 * 10**9)
    corpus = one_long_playlist(100_000)
    assert len(MultiHop.fit(corpus).graph().targets) == 20 * 100_000 - 210
    with pytest.raises(InputError, match=r"horizon=None.* 40 GB of memory.*set a lower horizon"):
        MultiHop.fit(corpus, horizon=None)
    with pytest.raises(InputError, match=r"100,000 tracks makes about 40 GB.*set a lower horizon"):
        fit_in_parts(
            store(corpus, tmp_path), "multi-hop", tmp_path / "m", memory="8GB", horizon=None
        )


def test_many_pairs_that_make_few_edges_are_not_refused(monkeypatch):
    monkeypatch.setattr(playlists, "usable_memory", lambda: 10**6)
    copies = one_long_playlist(1000).select(np.zeros(50, int))
    assert len(MultiHop.fit(copies).graph().targets) == 20 * 1000 - 210


def test_a_cluster_gives_the_same_graphs_also_when_a_worker_is_killed(
    corpus, stored, workers, tmp_path, monkeypatch
):
    address, expected = workers.scheduler_address, Hierarchical.fit(corpus)
    fit_in_parts(stored, "hierarchical", tmp_path / "calm", cluster=address)
    assert_same_model(tmp_path / "calm", expected)

    with Client(address, set_as_default=False) as client:
        killed, write_graph = [], cluster.write_graph

        def kill_a_worker_midway(blocks):
            for number, block in enumerate(blocks):
                if number == 2 and not killed:
                    held = client.has_what()
                    busiest = max(held, key=lambda worker: len(held[worker]))
                    assert any(key.startswith("_prepare") for key in held[busiest])
                    killed.append(client.run(os.getpid)[busiest])
                    os.kill(killed[0], signal.SIGKILL)
                yield block

        monkeypatch.setattr(
            cluster, "write_graph", lambda blocks, to: write_graph(kill_a_worker_midway(blocks), to)
        )
        fit_in_parts(stored, "hierarchical", tmp_path / "stormy", cluster=address)
    assert killed
    assert_same_model(tmp_path / "stormy", expected)


def test_the_blend_comes_out_alike_from_disk_and_from_a_cluster(corpus, stored, workers, tmp_path):
    expected, history = Blend.fit(corpus), corpus.playlist(5)
    for place in {"memory": "1GB"}, {"cluster": workers.scheduler_address}:
        fit_in_parts(stored, "blend", tmp_path / "model", **place)
        found = load_predictor(tmp_path / "model")
        for graphs in zip(found.evidence.indexes, expected.evidence.indexes, strict=True):
            np.testing.assert_equal(*graphs)
        np.testing.assert_allclose(found.scores(history), expected.scores(history), rtol=1e-2)


def test_an_absent_scheduler_is_named(stored, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(ServiceError, match=f"cannot reach a Dask scheduler at {address}"):
            fit_in_parts(stored, "multi-hop", tmp_path / "model", cluster=address)
