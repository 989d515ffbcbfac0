"""The commands in deploy/ are ones that Segue takes."""

import json
import re
from pathlib import Path

import pytest
from typer.main import get_command

from segue.cli.main import build_app

DEPLOY = Path(__file__).parents[1] / "deploy"


def options_in(name):
    text = (DEPLOY / name).read_text()
    if name == "Dockerfile":
        text = " ".join(json.loads(re.search(r"^CMD (.*)", text, re.MULTILINE)[1]))
    return re.search(r"\bserve (.*)", text)[1].split()


@pytest.mark.parametrize(
    "name", ["Dockerfile", "compose.yaml", "segue.service", "Caddyfile", "nginx.conf"]
)
def test_serve_takes_the_options(name):
    serve = get_command(build_app()).commands["serve"]
    assert serve.make_context("serve", options_in(name)).params["port"] == 8765
