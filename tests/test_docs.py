"""The manual's Python runs, its commands exist with their options, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

from segue.cli.main import build_app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
COMMANDS = get_command(build_app())


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def pages(language=None):
    chosen = [page for page in PAGES if language is None or blocks(page, language)]
    return pytest.mark.parametrize("page", chosen, ids=lambda page: page.stem)


@pages("python")
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for block in blocks(page, "python"):
        exec(compile(block, str(page), "exec"), names)


@pages("sh")
def test_commands_and_their_options_exist(page):
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        if found := re.search(r"(?:^|[ (])segue ((?:'[^']*'|[^|;&)>])*)", line):
            words, command = shlex.split(found[1], comments=True), COMMANDS
            while hasattr(command, "commands"):
                command = command.commands[words.pop(0)]
            known = {name for p in command.params for name in p.opts + p.secondary_opts}
            assert {word for word in words if re.match(r"--?[a-z]", word)} <= known | {"--help"}, (
                line
            )


@pages()
def test_links_lead_to_a_page_and_heading(page):
    for path, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles]


def test_the_reference_names_every_command_and_the_readme_every_page():
    reference, readme = (ROOT / "docs/reference.md").read_text(), PAGES[0].read_text()
    assert [name for name in COMMANDS.commands if f"`segue {name}" not in reference] == []
    assert [page for page in PAGES[1:] if str(page.relative_to(ROOT)) not in readme] == []
