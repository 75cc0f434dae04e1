"""Each limit is tried from both sides, in a process whose CPU time and memory are capped. `-s` shows the figures."""

import json
import os
import subprocess
import sys

import pytest

from tests.conftest import ROOT
from tests.support.limits import LIMITS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads its peak memory from /proc")


def attempt(name, size):
    command = [sys.executable, "-m", "tests.support.limits", name, str(size)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": str(ROOT)})
    assert done.returncode == 0, done.stderr[-2000:]
    seconds, megabytes, refusal = json.loads(done.stdout)
    print(f"\n| {name} | {size:,} | {seconds} s | {megabytes} MB | {'refused' if refusal else 'works'} |")
    return seconds, refusal


def chosen(name, full):
    if not (full or LIMITS[name].quick):
        pytest.skip("needs --full")
    return LIMITS[name]


@pytest.mark.parametrize("name", [name for name, limit in LIMITS.items() if limit.under])
def test_up_to_the_limit_it_works_in_about_linear_time(name, full):
    size = chosen(name, full).under
    seconds, refusal = attempt(name, size)
    assert not refusal
    if seconds > 2:
        # Quadratic growth would be sixteen times.
        assert seconds < 8 * attempt(name, size // 4)[0]


@pytest.mark.parametrize("name", [name for name, limit in LIMITS.items() if limit.over])
def test_past_the_limit_it_is_refused_soon(name, full):
    limit = chosen(name, full)
    seconds, refusal = attempt(name, limit.over)
    assert limit.message in refusal and seconds < 10
