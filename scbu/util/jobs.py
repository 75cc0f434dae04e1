"""Runs many jobs, a limited number at a time, on threads or on any other executor."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import partial
from itertools import islice
from queue import SimpleQueue
from typing import TypeVar

from scbu.util import progress

_Tag = TypeVar("_Tag")
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def finished_jobs(
    jobs: Iterable[tuple[_Tag, Callable[[], _Result]]], at_once: int, executor: Executor | None = None
) -> Iterator[tuple[_Tag, Future[_Result]]]:
    """Yield each job's tag and future as it finishes.

    Args:
        jobs: Pairs of a tag and a function. One is taken only when there is room for it.
        at_once: The most jobs that are under way together.
        executor: Where they run. By default, on threads of this process.
    """
    finished: SimpleQueue[tuple[_Tag, Future[_Result]]] = SimpleQueue()
    waiting, running = iter(jobs), 0

    def report(tag: _Tag, future: Future[_Result]) -> None:
        finished.put((tag, future))

    with ThreadPoolExecutor(at_once) as threads:
        while True:
            for tag, job in islice(waiting, at_once - running):
                (executor or threads).submit(job).add_done_callback(partial(report, tag))
                running += 1
            if not running:
                return
            yield finished.get()
            running -= 1


def map_jobs(
    work: Callable[[_Item], _Result], items: Sequence[_Item], at_once: int, description: str, unit: str
) -> list[_Result]:
    """Return the result of `work` for each of `items`, in their order, running `at_once` of them on threads.

    A progress bar with `description` counts them in `unit`. After a failure no further job begins, and the error of
    the earliest item that failed is raised.
    """
    futures: dict[int, Future[_Result]] = {}
    failed = False
    jobs = ((index, partial(work, item)) for index, item in enumerate(items) if not failed)
    with progress.bar(description, len(items), unit) as bar:
        for index, future in finished_jobs(jobs, at_once):
            futures[index] = future
            if future.exception():
                failed = True
            bar.update()
    return [futures[index].result() for index in sorted(futures)]
