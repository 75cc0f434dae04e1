"""Tab, in real shells."""

import os
import shutil
from pathlib import Path

import pexpect
import pytest

from scbu.agents.panels import SHIPPED
from scbu.paradigms.protocol_files import shipped_protocols
from tests.support.installing import core_only, succeeds

TYPED = {
    "ass": "assess",
    "assess visits --stra": "assess visits --strategy",
    "assess visits --strategy d": "assess visits --strategy debate",
    "assess visits/fi": "assess visits/first.csv",
    "assess visits --panel ho": "assess visits --panel hosted",
    "assess visits --panel pa": "assess visits --panel panel.yaml",
    "train e": "train eye-contact",
}
SHELLS = {"bash": ["-i"], "zsh": ["-i"], "fish": ["-i", "--features", "no-query-term"]}


@pytest.fixture
def installed(tmp_path_factory):
    return core_only(tmp_path_factory.getbasetemp())


@pytest.mark.parametrize("name", SHELLS)
def test_commands_options_choices_and_paths(name, installed, full, tmp_path):
    if not (shell := shutil.which(name)) or (name != "bash" and not full):
        pytest.skip(f"needs {name}, and --full")
    Path("visits").mkdir(), Path("visits/first.csv").touch(), Path("panel.yaml").touch()
    (home := tmp_path / "user").mkdir()
    env = {"HOME": str(home), "PATH": f"{installed.program.parent}:{os.defpath}", "TERM": "xterm"}
    with pexpect.spawn(shell, ["-c", "scbu --install-completion; true"], env=env, encoding="utf-8") as setting_up:
        setting_up.expect(f"{name} completion installed", timeout=60)
        setting_up.expect(pexpect.EOF)
    with pexpect.spawn(shell, SHELLS[name], env=env, encoding="utf-8", timeout=60) as terminal:
        terminal.send("scbu \t\x01: \r" * (name == "zsh"))  # Its first Tab only loads typer's script.
        for typed, completed in TYPED.items():
            # Ctrl-A goes to the line's start, so that the line is echoed and not run.
            terminal.send(f"scbu {typed}\t\x01echo >>lines \x05; echo do''ne\r")
            terminal.expect("done")
            assert Path("lines").read_text().splitlines()[-1] == f"scbu {completed}"


def complete(words, program):
    env = {"_SCBU_COMPLETE": "complete_bash", "COMP_WORDS": words, "COMP_CWORD": str(len(words.split()))}
    return succeeds(*program, env=env).split()


def test_the_names_are_the_shipped_ones(installed):
    assert complete("scbu assess --panel", [installed.program]) == list(SHIPPED)
    assert complete("scbu script --protocol", [installed.program]) == list(shipped_protocols())


def test_it_imports_nothing_heavy(installed):
    code = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); from scbu.cli import main; main()"
    said = complete("scbu", [installed.python, "-c", code])
    assert "doctor" in said and not {"numpy", "yaml", "scbu.pipeline"} & {*said}
