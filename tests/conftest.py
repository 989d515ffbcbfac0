import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from segue.cli.main import run

settings.register_profile(
    "segue",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("segue")


@pytest.fixture(scope="session")
def shared():
    """The folder of real corpora and exports, which cannot be shipped."""
    path = Path(os.environ.get("SEGUE_SHARED", Path(__file__).parents[2] / "shared"))
    if not path.is_dir():
        if "SEGUE_SHARED" in os.environ:
            pytest.fail(f"SEGUE_SHARED is {path}, which is no folder")
        pytest.skip("there is no folder of real corpora and exports; see SEGUE_SHARED")
    return path.resolve()


@pytest.fixture(scope="session")
def require():
    """`require(found, "MPD")` skips a test whose server is absent; in CI it fails instead."""

    def check(found, what):
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not available")
        return found

    return check


@pytest.fixture(autouse=True)
def library_path(tmp_path, monkeypatch):
    """No test touches the user's own library."""
    monkeypatch.setenv("SEGUE_LIBRARY", str(tmp_path / "library"))
    return tmp_path / "library"


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def segue_cli(capsys):
    """Run a command line in this process."""

    def call(*arguments):
        capsys.readouterr()
        status = run([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return call
