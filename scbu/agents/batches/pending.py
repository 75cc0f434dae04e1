"""The record of a batch that is, or may be, paid for. It lasts until its replies are in the cache."""

import re
from collections.abc import Set
from contextlib import suppress
from typing import NamedTuple

from pydantic import AwareDatetime, Field

from scbu.records import Record
from scbu.records.base import Format
from scbu.util.cache import Cached, DamagedError
from scbu.util.cache.entries import is_sealed
from scbu.util.files import cache_folder

_NAME = re.compile(r"[0-9a-f]{64}/[0-9a-f]{32}\.json")


class RequestSize(NamedTuple):
    """The size of a request: its prompt in `pieces` and `input_tokens`, and its reply's `max_tokens`."""

    pieces: int = 0
    input_tokens: int = 0
    max_tokens: int = 0


class PendingBatch(Record):
    """The record of one batch. It is saved before sending, so that no kill leaves a batch that nobody knows of."""

    format: Format = 1
    queue: str
    name: str
    address: str
    at: AwareDatetime
    size: int
    occasions: dict[str, str]
    """The occasion of each reply that is awaited, by its cache key."""
    sizes: dict[str, RequestSize] = Field(default_factory=dict)
    """The size of each request, since the run that collects a batch may not be the one that sent it."""
    rejected: frozenset[str]
    batch: str | None = None
    """The provider's id for it, once that has arrived."""

    def save(self) -> None:
        """Write this record in place of its earlier state."""
        self._entry.write(self.model_dump_json())

    def remove(self) -> None:
        """Delete this record, once nothing more is to be had from its batch."""
        self._entry.path.unlink(missing_ok=True)

    @property
    def _entry(self) -> Cached:
        return Cached("batches", f"{self.queue}/{self.name}.json")


def pending_batches(queue: str) -> list[PendingBatch]:
    """Return the pending batches of the member whose key is `queue`."""
    return list(filter(None, map(_read, _entries(queue))))


def withdraw(keys: Set[str] | None, dry_run: bool) -> list[str]:
    """Stop awaiting the replies with those `keys`, or all if None, and name the batches that asked for them.

    Their other replies stay. With `dry_run`, nothing is changed.
    """
    batches = []
    for entry in _entries("*"):
        record = None
        with suppress(DamagedError):
            record = _read(entry)
        if record is None:
            if keys is None and not dry_run and is_sealed(entry.path):
                entry.path.unlink()
            continue
        left = {key: occasion for key, occasion in record.occasions.items() if keys is not None and key not in keys}
        if left != record.occasions:
            batches.append(f"{record.batch or f'of {record.at:%Y-%m-%d %H:%M} UTC'} at {record.address}")
            if dry_run:
                continue
            if left:
                record.model_copy(update={"occasions": left}).save()
            else:
                record.remove()
    return batches


def _entries(queue: str) -> list[Cached]:
    names = (f"{file.parent.name}/{file.name}" for file in sorted(cache_folder("batches").glob(f"{queue}/*.json")))
    return [Cached("batches", name) for name in names if _NAME.fullmatch(name)]


def _read(entry: Cached) -> PendingBatch | None:
    return entry.vital_record(PendingBatch, "record of a batch", "delete it to send the batch, and pay for it, again")
