"""SIGKILL at seeded moments: by the clock, and just before a change to a file, where the narrow windows are."""

import random
import shutil
import time
from pathlib import Path

from tests.support.disturbed import drafts, entries, replies
from tests.support.forked import Forked
from tests.support.work import *  # noqa: F403


def test_a_killed_command_leaves_nothing_torn_and_its_rerun_ends_the_same(work, server, full):
    calm = Forked(work.run, work.prepare(Path("calm"))).begun()
    start = time.monotonic()
    calm.succeed()
    seconds, expected, calls = time.monotonic() - start, work.outcome(Path("calm")), len(server.requests)
    chance, folder, each = random.Random(9), Path("trial"), 50 if full else 1
    steps = chance.sample(range(1, calm.steps + 1), calm.steps)
    kills = repeated = left = 0
    while kills < 2 * each:
        shutil.rmtree(folder, ignore_errors=True)
        work.prepare(folder)
        server.requests.clear()
        if kills < each:
            killed = Forked(work.run, folder).kill_after(chance.uniform(0, seconds)).end()
        else:
            killed = Forked(work.run, folder, kill_at_step=steps.pop()).end()
        if killed.code == 0:  # It was quicker this time.
            continue
        assert killed.code == -9, killed.err
        work.check(folder, killed.out)
        kept, paid = {file: file.stat().st_ino for file in entries(folder)}, len(replies(folder))
        kills, left = kills + 1, left + bool(drafts(folder))

        Forked(work.run, folder).succeed()
        work.check(folder)
        assert work.outcome(folder) == expected and drafts(folder) == []
        assert {file: file.stat().st_ino for file in kept} == kept
        assert len(replies(folder)) == calls and 0 <= len(server.requests) - calls <= min(work.in_flight, calls - paid)
        repeated = max(repeated, len(server.requests) - calls)
    print(f"{kills} kills in {calm.steps} steps; {left} left a draft; at most {repeated} of {calls} calls made twice")
