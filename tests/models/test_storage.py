import errno
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from segue.core.errors import StorageError
from segue.graph.mapped import map_array
from segue.models import storage
from segue.models.storage import MANIFEST, load_predictor, read_manifest, save_predictor
from segue.models.walks.model import Hierarchical, MultiHop
from tests.graph import twins

HISTORY = np.array([1], np.int32)


@pytest.fixture(scope="module")
def model():
    return Hierarchical.fit(twins.corpus_of(*twins.random_playlists(0)), decay=lambda gap: 1 / gap)


@pytest.fixture(scope="module")
def other():
    return MultiHop.fit(twins.corpus_of(*twins.random_playlists(1)))


@pytest.fixture
def folder(model, tmp_path):
    save_predictor(model, tmp_path / "model", origin={"corpus": "v1"})
    return tmp_path / "model"


def assert_same(loaded, model):
    assert type(loaded) is type(model)
    assert loaded.catalog.tracks.equals(model.catalog.tracks)
    np.testing.assert_array_equal(loaded.scores(HISTORY), model.scores(HISTORY))


def targets_file(folder):
    return next(folder.glob("model.layer2.targets.*"))


def fail_after(monkeypatch, owner, name, calls, error):
    real, remaining = getattr(owner, name), iter(range(calls))

    def failing(*arguments, **options):
        if next(remaining, None) is None:
            raise error
        return real(*arguments, **options)

    monkeypatch.setattr(owner, name, failing)


def test_a_loaded_model_behaves_as_the_saved_one(model, folder):
    loaded = load_predictor(folder)
    assert_same(loaded, model)
    np.testing.assert_array_equal(
        *(m.walk(9, 9, np.random.default_rng(0)) for m in (loaded, model))
    )
    assert read_manifest(folder)["origin"] == {"corpus": "v1"}


def test_a_loaded_model_can_be_saved_over_itself(model, folder):
    save_predictor(load_predictor(folder), folder)
    assert_same(load_predictor(folder), model)


def test_a_new_save_replaces_the_old_and_spares_readers_and_other_files(model, other, folder):
    (folder / "notes.npy").write_text("mine")
    (folder / "model.left-by-a-killed-save.0123abcd.npy").touch()
    opened = load_predictor(folder)
    save_predictor(other, folder)
    assert_same(load_predictor(folder), other)
    assert_same(opened, model)
    listed = {entry["file"] for entry in read_manifest(folder)["arrays"].values()}
    assert {path.name for path in folder.glob("*.npy")} == listed | {"notes.npy"}


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_failed_save_leaves_everything_as_it_was(model, other, folder, monkeypatch, error):
    before = sorted(folder.parent.rglob("*"))
    fail_after(monkeypatch, np, "save", 5, error)
    for target in folder, folder.parent / "new" / "model":
        with pytest.raises(StorageError if isinstance(error, OSError) else KeyboardInterrupt):
            save_predictor(other, target)
    assert sorted(folder.parent.rglob("*")) == before
    assert_same(load_predictor(folder), model)


def test_a_save_that_lands_in_the_middle_of_a_load_is_followed(other, folder, monkeypatch):
    def map_after_a_save(path):
        monkeypatch.undo()
        save_predictor(other, folder)
        return map_array(path)

    monkeypatch.setattr(storage, "map_array", map_after_a_save)
    assert_same(load_predictor(folder), other)


def test_readers_and_writers_may_race(model, other, folder):
    models = {m.name: m for m in (model, other)}
    with ThreadPoolExecutor(2) as pool:
        saves = [pool.submit(save_predictor, m, folder) for m in (model, other) * 3]
        while not all(save.done() for save in saves):
            loaded = load_predictor(folder)
            assert_same(loaded, models[loaded.name])
    assert [save.result() for save in saves] == [None] * 6


def test_opening_reads_no_array_through_unless_it_was_touched(model, folder, monkeypatch):
    copy = shutil.copytree(folder, folder.parent / "copy", copy_function=shutil.copyfile)
    assert_same(load_predictor(copy), model)
    fail_after(monkeypatch, storage, "_crc32", 0, AssertionError("an array was read through"))
    assert_same(load_predictor(folder), model)
    assert_same(load_predictor(copy), model)


def test_an_array_larger_than_memory_can_be_mapped(tmp_path):
    length = 4 * os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    np.lib.format.open_memmap(tmp_path / "sparse.npy", "w+", np.uint8, (length,))
    assert map_array(tmp_path / "sparse.npy")[length - 1] == 0


def edit_manifest(folder, **changes):
    manifest = json.loads((folder / MANIFEST).read_text())
    (folder / MANIFEST).write_text(json.dumps(manifest | changes))


def overwrite_the_end(path):
    written = path.stat().st_mtime_ns
    path.write_bytes(path.read_bytes()[:-4] + b"\xff\xff\xff\x7f")
    os.utime(path, ns=(written, written + 10**9))


def truncate_unnoticed(path):
    written = path.stat().st_mtime_ns
    os.truncate(path, path.stat().st_size - 4)
    os.utime(path, ns=(written, written))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / MANIFEST).unlink(), "no model in"),
        (lambda folder: (folder / MANIFEST).write_text("{"), "manifest.json is not valid"),
        (lambda folder: (folder / MANIFEST).write_text("[]"), "no format version"),
        (lambda folder: edit_manifest(folder, format_version=99), "newer than this Segue"),
        (lambda folder: edit_manifest(folder, settings={"layers": ["genre"]}), "json has changed"),
        (lambda folder: targets_file(folder).unlink(), "npy is missing"),
        (lambda folder: overwrite_the_end(targets_file(folder)), "npy has changed"),
        (lambda folder: truncate_unnoticed(targets_file(folder)), "not a whole array"),
    ],
)
def test_damage_is_named_in_one_line_and_a_save_mends_it(model, folder, damage, cause):
    damage(folder)
    with pytest.raises(StorageError, match=cause) as caught:
        load_predictor(folder)
    assert "\n" not in str(caught.value)
    save_predictor(model, folder)
    assert_same(load_predictor(folder), model)


def test_a_manifest_of_something_else_is_not_overwritten(model, tmp_path):
    (tmp_path / MANIFEST).write_text('{"name": "a web app"}')
    with pytest.raises(StorageError, match="is not a model's"):
        save_predictor(model, tmp_path)
    assert (tmp_path / MANIFEST).read_text() == '{"name": "a web app"}'


def test_a_file_in_the_way_is_named(model, tmp_path):
    (tmp_path / "taken").write_text("mine")
    with pytest.raises(StorageError, match=r"cannot save a model in .*taken"):
        save_predictor(model, tmp_path / "taken")
