"""Builds SCBU, and installs it outside the checkout."""

import json
import os
import shutil
import site
import subprocess
import sys
import venv
from functools import cache
from pathlib import Path

import pytest

from tests.conftest import ROOT

only_in_full = pytest.mark.skipif("not config.getoption('--full')", reason="needs --full")


def succeeds(*command, **options):
    done = attempts(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def attempts(*command, env=(), **options):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | dict(env)
    return subprocess.run(
        list(map(str, command)), capture_output=True, text=True, env=environment, timeout=1500, **options
    )


def checkout(folder):
    """A copy of what git tracks, or would."""
    listed = succeeds("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines()
    for name in filter(lambda name: (ROOT / name).is_file(), listed):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(ROOT / name, folder / name)
    return folder


@cache
def built(base):
    """The sdist, and the wheel that is built from it, of a clone in which someone has been working."""
    clone = checkout(base / "clone")
    for name in ("examples/typical/review/review.json", "examples/mia/visit.yaml", "visits/mia/events.csv"):
        (clone / name).parent.mkdir(parents=True)
        (clone / name).write_text("Mia")
    succeeds(sys.executable, "-m", "build", "--no-isolation", "--outdir", base / "dist", clone)
    return next(base.glob("dist/*.tar.gz")), next(base.glob("dist/*.whl"))


class Environment:
    """A virtual environment."""

    def __init__(self, folder):
        self.folder, self.python, self.program = folder, folder / "bin" / "python", folder / "bin" / "scbu"

    @classmethod
    def clean(cls, folder, python=sys.executable):
        succeeds(python, "-m", "venv", folder)
        return cls(folder)

    @classmethod
    def borrowing(cls, folder, wheel, without=()):
        """With the wheel, and links to the other packages of this environment, so that nothing is downloaded."""
        venv.create(folder, symlinks=True)
        made = cls(folder)
        for package in (each for place in site.getsitepackages() for each in Path(place).glob("*")):
            if "scbu" not in package.name and not package.name.lower().startswith(("__pycache__", *without)):
                (made.packages / package.name).symlink_to(package)
        made.install("--no-deps", "--no-index", "--no-compile", wheel)
        return made

    @property
    def packages(self):
        return next(self.folder.glob("lib/python3*/site-packages"))

    def install(self, *arguments):
        return succeeds(self.python, "-m", "pip", "install", "--quiet", *arguments)

    def scbu(self, *arguments, **options):
        return succeeds(self.program, *arguments, **options)

    def doctor(self, **options):
        done = attempts(self.program, "doctor", "--json", **options)
        report = json.loads(done.stdout)
        assert done.returncode == (0 if report["ok"] else 1) and not done.stderr
        return report["ok"], {finding["name"]: finding for finding in report["findings"]}


EXTRAS = (
    "torch",
    "transformers",
    "mediapipe",
    "av",
    "cv2",
    "opencv",
    "ai_edge",
    "onnx",
    "faster_w",
    "dask",
    "distributed",
)


@cache
def core_only(base):
    """The wheel, without any extra."""
    return Environment.borrowing(base / "core", built(base)[1], without=EXTRAS)
