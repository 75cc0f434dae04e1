"""Commands in processes of their own, forked from a warm one, and cheap enough to kill hundreds of times."""

import multiprocessing
import os
import resource
import signal
import sys
import tempfile
import threading
import time
from pathlib import Path
from unittest import mock

from tqdm import tqdm

from tests.conftest import ROOT

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["tests.support.warm"])
_CHANGES = ("os.mkdir", "os.rename", "os.remove", "os.rmdir", "os.chmod", "sqlite3.connect")


class Forked:
    """`work()` in a folder, with its cache there. Its steps are the changes that it makes to files."""

    def __init__(self, work, folder=".", kill_at_step=None, file_limit=None, umask=0o022):
        folder, self._said = Path(folder).absolute(), tempfile.TemporaryDirectory()
        self._steps = _CONTEXT.RawValue("i", 0)
        environment = os.environ | {"SCBU_CACHE": str(folder / "cache")}
        arguments = work, folder, environment, self._said.name, self._steps, kill_at_step, file_limit, umask
        self._process = _CONTEXT.Process(target=_child, args=arguments, daemon=True)
        with mock.patch.dict(os.environ, PYTHONPATH=str(ROOT), OMP_NUM_THREADS="1"):
            self._process.start()

    def begun(self):
        """Wait for its first step."""
        while not self._steps.value and self._process.is_alive():
            time.sleep(0.0005)
        return self

    def kill_after(self, seconds):
        self.begun()._process.join(seconds)
        self._process.kill()
        return self

    def end(self):
        self._process.join(600)
        self._process.kill()
        self.code, self.steps = self._process.exitcode, self._steps.value
        self.out, self.err = (Path(self._said.name, name).read_text() for name in ("out", "err"))
        self._said.cleanup()
        return self

    def succeed(self):
        assert self.end().code == 0, self.err
        return self


def scbu_command(*arguments):
    from scbu.cli import main

    sys.argv = ["scbu", *map(str, arguments)]
    main()


def _child(work, folder, environment, said, steps, kill_at_step, file_limit, umask):
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    for number, name in ((1, "out"), (2, "err")):
        os.dup2(os.open(f"{said}/{name}", os.O_WRONLY | os.O_CREAT), number)
    os.umask(umask)
    sys.dont_write_bytecode = True
    tqdm.set_lock(threading.RLock())  # Under a fork server its own is a named semaphore, which a kill would leak.
    if file_limit:
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_limit, file_limit))

    def count(event, details):
        writes = event == "open" and details[2] & os.O_CREAT
        # Libraries keep their own caches elsewhere.
        if (writes or event in _CHANGES) and str(details[0]).startswith((str(folder), "out", "visit", "draft")):
            steps.value += 1
            if steps.value == kill_at_step:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(count)
    work()
