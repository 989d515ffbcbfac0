import os

import pytest

from segue.core.errors import StorageError
from segue.core.files import replacing


def write(path, *mode):
    with replacing(path, *mode) as file:
        file.write(b"new")


def test_a_link_stays_a_link(tmp_path):
    (tmp_path / "real").write_text("old")
    (tmp_path / "link").symlink_to("real")
    write(tmp_path / "link")
    assert (tmp_path / "link").is_symlink() and (tmp_path / "real").read_text() == "new"


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write(tmp_path / "pipe")
        assert reader.read() == b"new" and (tmp_path / "pipe").is_fifo()


@pytest.mark.parametrize(("old", "most", "new"), [(0o660, 0o666, 0o660), (0o644, 0o600, 0o600)])
def test_permissions_carry_over_up_to_a_bound(tmp_path, old, most, new):
    path = tmp_path / "file"
    path.touch()
    path.chmod(old)
    write(path, most)
    assert path.stat().st_mode & 0o777 == new


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(StorageError, match="cannot write"):
        write(tmp_path)
