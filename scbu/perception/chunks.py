"""Runs plugins over a recording a chunk at a time, caching each plugin's columns for each chunk.

Chunks do not depend on each other. So they can be skipped, shared between cores, and kept when a run is killed.
"""

import hashlib
import io
from collections.abc import Callable, Iterable, Sequence
from math import ceil

import numpy as np
import polars as pl

from scbu.perception.plugin import Plugin, Row
from scbu.perception.registry import Step
from scbu.util import intervals
from scbu.util.cache import Cached
from scbu.util.errors import ScbuError

Moment = tuple[float, Callable[[Plugin, list[Row]], None] | None]
"""A time, and what has a plugin measure it. None where the recording has nothing."""


def chunks_in(spans: Sequence[intervals.Span], seconds: float, length: float) -> list[int]:
    """Return the numbers of the chunks, each `length` seconds long, that `spans` touch in a recording of `seconds`."""
    inside = intervals.within(spans, (0, seconds))
    return sorted({index for start, end in inside for index in range(int(start // length), ceil(end / length))})


class ChunkCache:
    """Computes and caches each plugin's columns for each chunk of one recording."""

    def __init__(self, recording: str, setting: str, steps: Sequence[Step]) -> None:
        """Cache the results of `steps` under the key `recording`; `setting` is whatever else they depend on."""
        self._recording, self._setting, self._steps = recording, setting, steps

    def is_done(self, index: int) -> bool:
        """Tell whether every plugin's columns for chunk `index` are in the cache."""
        return all(self._entry(index, step).is_whole() for step in self._steps)

    def read(self, index: int) -> pl.DataFrame:
        """Return the rows of the finished chunk `index`."""
        columns: dict[str, pl.Series] = {}
        for step in self._steps:
            table = self._cached(index, step)
            if table is None:
                raise ScbuError(f"{self._entry(index, step).path}: it was removed or changed meanwhile; run again")
            columns |= table.to_dict()
        return pl.DataFrame(columns)

    def run(self, index: int, moments: Iterable[Moment]) -> None:
        """Run the plugins that have no result for chunk `index` over its `moments`.

        The others' columns come from the cache.
        """
        with self._entry(index, self._steps[0]).held():
            if not self.is_done(index):
                self._run(index, moments)

    def _run(self, index: int, moments: Iterable[Moment]) -> None:
        root, *later = self._steps
        cached = {
            step.name: table.iter_rows(named=True)
            for step in self._steps
            if (table := self._cached(index, step)) is not None
        }
        plugins = {step.name: step.plugin(step.options) for step in self._steps if step.name not in cached}
        results: dict[str, list[Row]] = {name: [] for name in plugins}
        earlier: dict[float, list[Row]] = {}
        for row in cached.get(root.name, ()):
            earlier.setdefault(row["_moment"], []).append(row)
        for time, measure in moments:
            rows = earlier.get(time, [])
            if root.name in plugins:
                _apply(root, plugins[root.name], measure, rows)
                rows = [{**row, "_moment": time} for row in rows or [{}]]
                results[root.name] += map(dict, rows)
            for step in later:
                for row in rows:
                    row |= next(cached[step.name]) if step.name in cached else dict.fromkeys(step.plugin.writes)
                if step.name in plugins:
                    _apply(step, plugins[step.name], measure, [row for row in rows if _has_subject(row)])
                    results[step.name] += map(dict, rows)
        for step in (step for step in self._steps if step.name in plugins):
            schema = {**step.plugin.writes, **({"_moment": pl.Float64} if step is root else {})}
            self._save(index, step, results[step.name], schema)

    def release(self) -> None:
        """Let the plugins free their models."""
        for step in self._steps:
            step.plugin.release()

    def _save(
        self, index: int, step: Step, rows: list[Row], schema: dict[str, pl.DataType | type[pl.DataType]]
    ) -> None:
        columns = {name: [row.get(name) for row in rows] for name in schema}
        buffer = io.BytesIO()
        try:
            pl.DataFrame(columns, schema=schema).write_parquet(buffer)
        except (TypeError, pl.exceptions.PolarsError) as error:
            raise ScbuError(
                f"the plugin '{step.name}' wrote a value of another type than it declares: {error}"
            ) from error
        self._entry(index, step).write(buffer.getvalue())

    def _cached(self, index: int, step: Step) -> pl.DataFrame | None:
        content = self._entry(index, step).read()
        return None if content is None else pl.read_parquet(content)

    def _entry(self, index: int, step: Step) -> Cached:
        key = hashlib.sha256(f"{self._setting}{step.key}".encode()).hexdigest()[:16]
        return Cached("perception", f"{self._recording}/{index}-{step.name}-{key}.parquet")


def _has_subject(row: Row) -> bool:
    return row.get("_track") is not None or row.get("end") is not None


def _apply(step: Step, plugin: Plugin, measure: Callable[[Plugin, list[Row]], None] | None, rows: list[Row]) -> None:
    try:
        if measure:
            measure(plugin, rows)
        for row in rows:
            row |= {name: _as_stored(row[name], kind) for name, kind in step.plugin.writes.items() if name in row}
    except ScbuError:
        raise
    except Exception as error:  # A plugin may raise anything, and the user must learn which one did.
        raise ScbuError(f"the plugin '{step.name}' failed: {type(error).__name__}: {error}") from error


def _as_stored(value: object, kind: object) -> object:
    """Return a value as the cache would, so that a run which resumes gives later plugins the very same numbers."""
    if getattr(kind, "inner", kind) == pl.Float32 and isinstance(value, float | list | tuple | np.ndarray | np.number):
        value = np.asarray(value, np.float32)
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value
