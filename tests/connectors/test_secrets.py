import pytest

from segue.connectors.mpd.client import split_password
from segue.connectors.secrets import secret
from segue.connectors.subsonic.client import token
from segue.core.errors import InputError

NAME = "SEGUE_DEEZER_TOKEN"


@pytest.fixture
def file(tmp_path):
    (tmp_path / "secrets.toml").touch(0o600)
    return tmp_path / "secrets.toml"


def test_a_listeners_own_secret_comes_first_and_then_the_environment(tmp_path, file, monkeypatch):
    assert secret(tmp_path, NAME, "ada") is None
    file.write_text(f"{NAME} = 'filed'\r\n{NAME}_ADA_L = 'her\\own'", "utf-8-sig")
    assert secret(tmp_path, NAME, "bo") == "filed"
    monkeypatch.setenv(NAME, "set")
    assert secret(tmp_path, NAME, "bo") == "set"
    assert secret(tmp_path, NAME, "Ada L") == "her\\own"


def test_a_file_that_others_can_read_is_refused(tmp_path, file):
    file.chmod(0o640)
    with pytest.raises(InputError, match="chmod 600"):
        secret(tmp_path, NAME)


@pytest.mark.parametrize("text", [f"{NAME}=hunter2", f"{NAME} = 1234", "[hunter2]"])
def test_a_malformed_file_is_not_quoted(tmp_path, file, text):
    file.write_text(text)
    with pytest.raises(InputError, match="must look like") as raised:
        secret(tmp_path, NAME)
    assert "hunter2" not in str(raised.value)


def test_the_subsonic_token_of_the_specification():
    assert token("sesame", "c19b2d") == "26719a1196d2a940705a59634eb18eab"


@pytest.mark.parametrize(
    ("given", "parts"),
    [
        ("box", (None, "box")),
        ("pass@box", ("pass", "box")),
        ("pass@/run/socket", ("pass", "/run/socket")),
        ("@abstract", (None, "@abstract")),
        ("pass@@abstract", ("pass", "@abstract")),
    ],
)
def test_the_forms_of_mpd_host(given, parts):
    assert split_password(given) == parts
