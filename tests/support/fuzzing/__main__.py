"""`python -m tests.support.fuzzing NAME CPU_SECONDS [CASES]`, in a scratch folder. It prints one line of JSON.

A failure does not end the run: the first input of each kind is kept in `findings/`.
"""

import json
import logging
import os
import sys
import time
import traceback
import zlib
from collections import Counter
from importlib import import_module
from pathlib import Path
from random import Random

import atheris

SLOW = 3
"""CPU seconds, for an input of a few kilobytes."""
GUIDED = ["scbu.formats", "scbu.paradigms", "scbu.agents.replies", "scbu.agents.thoughts", "scbu.agents.claims"]


def main(name, seconds, cases="inf"):
    fuzzer = import_module(f"tests.support.fuzzing.{name}")
    logging.disable()
    for folder in ("corpus", "findings"):
        Path(folder).mkdir(exist_ok=True)
    for number, seed in enumerate(fuzzer.seeds()):
        # This also loads what is imported lazily, so that no case is blamed for it.
        assert fuzzer.check(seed, None) != "refused", seed
        Path("corpus", str(number)).write_bytes(seed)
    for module in [module for key, module in sys.modules.items() if key.startswith(tuple(GUIDED))]:
        instrument(module)
    outcomes, findings, began = Counter(), {}, time.process_time()

    def one(data):
        start = time.process_time()
        try:
            outcomes[fuzzer.check(data, Random(zlib.crc32(data)))] += 1
            assert time.process_time() - start < SLOW, "slow"
        except BaseException as error:  # A panic in a Rust library is no Exception.
            outcomes["failed"] += 1
            place = [frame for frame in traceback.extract_tb(error.__traceback__) if "site-pack" not in frame.filename]
            kind = f"{type(error).__name__}-{Path(place[-1].filename).stem}-{place[-1].lineno}"
            if kind not in findings:
                findings[kind] = repr(error)[:300]
                Path("findings", kind).write_bytes(data)
                Path("findings", f"{kind}.txt").write_text(traceback.format_exc(), errors="replace")
        if (used := time.process_time() - began) > float(seconds) or outcomes.total() >= float(cases):
            summary = {"cases": outcomes.total(), "cpu": round(used), "outcomes": outcomes, "findings": findings}
            print(json.dumps(summary), flush=True)
            os._exit(0)  # libFuzzer has no limit on CPU time, and no way to return.

    def mutated(data, most, seed):
        rng = Random(seed)
        return atheris.Mutate(data, most) if rng.random() < 0.1 else fuzzer.mutate(data, rng)[:most]

    options = ["-seed=1", "-max_len=20000", "-len_control=0", "-mutate_depth=2", "-timeout=300", "-verbosity=0"]
    # The peak that the system reports starts at that of the process which forked this one.
    options += ["-rss_limit_mb=0", "-malloc_limit_mb=2048"]
    atheris.Setup([name, "corpus", *options], one, custom_mutator=mutated)
    atheris.Fuzz()


def instrument(module):
    """Only the parsers' own functions guide the search. Instrumenting every import would take most of a short run."""
    own = [value for value in vars(module).values() if getattr(value, "__module__", None) == module.__name__]
    for function in (*own, *(member for kind in own if isinstance(kind, type) for member in vars(kind).values())):
        if hasattr(function, "__code__") and function.__code__.co_filename == module.__file__:
            atheris.instrument_func(function)


main(*sys.argv[1:])
