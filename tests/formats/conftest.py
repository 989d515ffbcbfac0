import json

import pytest

from segue.formats.options import ReadOptions
from segue.formats.read import read_upload
from segue.formats.reading import Failure


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


@pytest.fixture
def read():
    """The one reading of a file that has this content: bytes, text, or anything else as JSON."""

    def call(content, name="mix.dat", **options):
        (reading,) = read_upload(name, as_bytes(content), ReadOptions(**options))
        assert not isinstance(reading, Failure), reading.message
        return reading

    return call


@pytest.fixture
def refusal():
    """The message for a file that cannot be read."""

    def call(content, name="mix.dat", **options):
        (failure,) = read_upload(name, as_bytes(content), ReadOptions(**options))
        assert "\n" not in failure.message
        return failure.message

    return call
