"""A model in this process. Members that share it share one copy, and are generated as one batch."""

import threading
import time
from concurrent.futures import Future
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from scbu.agents.backends import Backend, BackendError, Completion
from scbu.errors import InputError, needs_extra
from scbu.prompts.conversation import Message
from scbu.records import Member

if TYPE_CHECKING:
    from scbu.agents.backends.engine import Engine

_GATHER_SECONDS = 0.1


class LocalBackend(Backend):
    """`local:name`, for a Hugging Face name or a folder. It loads on the first reply that is not cached."""

    on_this_machine = True

    def __init__(self, member: Member) -> None:
        super().__init__(member)
        if member.base_url:
            raise InputError(f"{member.model}: a local model runs in this process and takes no address")
        with needs_extra("local", "Running a model in this process (--model rubric needs none)"):
            if missing := [name for name in ("torch", "transformers") if not find_spec(name)]:
                raise ModuleNotFoundError(name=missing[0])
        folder = Path(member.model_name).expanduser()
        if folder.is_dir():
            self.identity = repr(sorted((str(file.resolve()), file.stat().st_mtime_ns) for file in folder.iterdir()))
        elif member.model_name.startswith((".", "/", "~")):
            raise InputError(f"{member.model_name}: no such folder")
        self._batcher = _batcher(str(folder) if folder.is_dir() else member.model_name)

    def complete(self, messages: list[Message]) -> Completion:
        """The reply, generated together with those of the other members who are waiting."""
        max_tokens = self.member.max_tokens or (100 if self.member.reads_counts else 500)
        return self._batcher.complete(messages, max_tokens, self.member.temperature or 0.0)


class _Batcher:
    """Whoever gets the model first serves everyone who is waiting with the same settings."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._engine: Engine | None = None
        self._turn = threading.Lock()
        self._waiting: list[tuple[list[Message], tuple[int, float], Future[Completion]]] = []

    def complete(self, messages: list[Message], max_tokens: int, temperature: float) -> Completion:
        settings, reply = (max_tokens, temperature), Future[Completion]()
        self._waiting.append((messages, settings, reply))
        with self._turn:
            if not reply.done():
                time.sleep(_GATHER_SECONDS)
                self._serve(settings)
        return reply.result()

    def _serve(self, settings: tuple[int, float]) -> None:
        # Sorted, so that a batch's arithmetic does not depend on which thread came first.
        batch = sorted((job for job in self._waiting[:] if job[1] == settings), key=lambda job: repr(job[0]))
        for job in batch:
            self._waiting.remove(job)
        try:
            from scbu.agents.backends.engine import Engine

            self._engine = self._engine or Engine(self._name)
            completions = self._engine.generate([messages for messages, _, _ in batch], *settings)
        except Exception as error:  # Whatever went wrong, the waiting threads must hear of it.
            problem = " ".join(str(error).split())[:300]
            for _, _, reply in batch:
                reply.set_exception(BackendError(f"the model could not be run: {problem}"))
        else:
            for (_, _, reply), completion in zip(batch, completions, strict=True):
                reply.set_result(completion)


_batcher = cache(_Batcher)
