"""The manual's examples work."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from scbu.files import read_yaml
from scbu.records import Panel, Visit
from tests.conftest import ROOT, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    return [block for page in PAGES for block in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)]


@pytest.fixture(autouse=True)
def examples(isolated):
    shutil.copytree(ROOT / "examples", "examples")


@pytest.mark.parametrize("line", [line for block in blocks("sh") for line in re.findall(r"(?m)^scbu (.*)", block)])
def test_commands(line):
    done = run(*shlex.split(line, comments=True))
    assert done.returncode == 0, done.stderr


def test_python(capsys):
    exec("\n".join(blocks("python")))
    assert "P1 responded 1.25" in capsys.readouterr().out


@pytest.mark.parametrize("block", blocks("yaml"))
def test_yaml(block):
    Path("example.yaml").write_text(block)
    assert read_yaml(Path("example.yaml"), Panel if "members:" in block else Visit).format == 1


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
