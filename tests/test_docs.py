"""The manual's examples work."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from scbu.files import read_yaml
from scbu.paradigms.codes import Translator
from scbu.paradigms.loading import load_protocol
from scbu.records import CodeMap, Panel, Visit
from scbu.records.sweep import Sweep
from tests.conftest import ROOT, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    return [block for page in PAGES for block in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)]


@pytest.fixture(autouse=True)
def examples(isolated):
    shutil.copytree(ROOT / "examples", "examples")


@pytest.mark.parametrize("block", [block for block in blocks("sh") if block.startswith("scbu ")])
def test_commands(block):
    for line in block.splitlines():
        done = run(*shlex.split(line, comments=True)[1:])
        assert done.returncode == 0, done.stderr


def test_python(capsys):
    exec("\n".join(blocks("python")))
    assert "P1 responded 1.25" in capsys.readouterr().out


@pytest.mark.parametrize("block", blocks("yaml"))
def test_yaml(block):
    Path("example.yaml").write_text(block)
    if block.startswith("extends:"):
        assert load_protocol(Path("example.yaml")).paradigms["RN"].window == 3
    elif block.startswith("title:"):
        assert read_yaml(Path("example.yaml"), Sweep).repeat == 3
    elif block.startswith("actors:"):
        assert Translator(load_protocol(), read_yaml(Path("example.yaml"), CodeMap)).scheme([]) == {
            "look",
            "smile",
            "speak",
        }
    else:
        assert read_yaml(Path("example.yaml"), Panel if "members:" in block else Visit).format == 1


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
