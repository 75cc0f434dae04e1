"""The fuzzers: a few seconds each, or ten minutes of CPU time each with --full."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec

import pytest

from tests.conftest import ROOT, require


@pytest.mark.parametrize(("name", "cases"), [("scripts", 300), ("replies", 600), ("codings", 600)])
def test_fuzzing_finds_nothing(name, cases, full, tmp_path):
    require(find_spec("atheris"), "atheris")
    command = [sys.executable, "-m", "tests.support.fuzzing", name, "600", "inf" if full else str(cases)]
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONHASHSEED": "0", "POLARS_MAX_THREADS": "1"}
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", env=environment)
    assert done.returncode == 0, done.stderr[-3000:]
    print(name, done.stdout)
    summary = json.loads(done.stdout)
    assert not summary["findings"], f"The inputs are in {tmp_path / 'findings'}"
    # A fuzzer whose cases all stop at the first check would find nothing either.
    assert sum(count for kind, count in summary["outcomes"].items() if kind.startswith(("read", "vote"))) > cases / 10
