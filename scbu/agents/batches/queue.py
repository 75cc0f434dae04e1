"""One member's batches, from sending to the cache."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from scbu import progress
from scbu.agents.backends import BackendError, Request, estimate_tokens
from scbu.agents.batches.services import Bodies, Service
from scbu.agents.calls import call, encodable_reply, keep
from scbu.agents.spending import Ledger, cost_of, highest_cost
from scbu.errors import ScbuError
from scbu.files import cache_folder, digest, write_private
from scbu.records import Exchange, Record
from scbu.records.base import Format

PRICE = 0.5
"""Of the list price, at both providers."""
# Well inside both providers' limits.
_MOST_REQUESTS, _MOST_BYTES = 10_000, 100_000_000
Asks = dict[str, tuple[Request, str]]
"""Each request and its occasion, by its name in the cache."""


class _Ticket(Record):
    """A batch that is paid for. It is kept until its replies are, so that a killed command goes on waiting."""

    format: Format = 1
    batch: str
    occasions: dict[str, str]
    rejected: frozenset[str]


class Queue:
    """One member's batches."""

    def __init__(self, name: str, service: Service, asks: Asks, ledger: Ledger) -> None:
        self._name, self._service, self._backend, self._ledger = name, service, service.backend, ledger
        self._asks, member = asks, service.backend.member
        self.folder = cache_folder("batches") / digest(name, member.model, member.sampling, service.backend.address)
        self.tickets: dict[Path, _Ticket] = {}

    def take_stock(self) -> None:
        """Leave out what is already sent. One ordinary call then finds any parameter that the model refuses."""
        for file in self.folder.glob("*.json"):
            if (ticket := _Ticket.model_validate_json(file.read_bytes())).occasions.keys() & self._asks.keys():
                self.tickets[file] = ticket
        sent = {key for ticket in self.tickets.values() for key in ticket.occasions}
        self._asks = {key: ask for key, ask in self._asks.items() if key not in sent and not _entry(key).exists()}
        if self._asks:
            request, occasion = self._asks.pop(next(iter(self._asks)))
            if problem := call(self._name, self._backend, request, occasion, self._ledger).error:
                raise ScbuError(f"{self._name} is sent no batch, since a first call failed: {problem}")

    def highest_cost(self) -> float:
        """The most that what is left to send can cost, where there is a budget."""
        sizes = ((estimate_tokens(r.messages), r.max_tokens) for r, _ in self._asks.values())
        return 0 if self._ledger.budget is None else PRICE * sum(highest_cost(self._backend, *s) or 0 for s in sizes)

    def submit(self) -> None:
        """Send what is left."""
        for bodies in self._parts():
            with self._asking():
                batch = self._service.submit(bodies)
            occasions = {key: self._asks[key][1] for key in bodies}
            file = self.folder / f"{digest(batch)}.json"
            self.tickets[file] = _Ticket(batch=batch, occasions=occasions, rejected=self._backend.rejected)
            write_private(file, self.tickets[file].model_dump_json())

    def collect(self) -> bool:
        """Keep the replies of the batches that have ended. Returns whether any is left."""
        for file, ticket in list(self.tickets.items()):
            with self._asking(file):
                if not self._service.has_ended(ticket.batch):
                    continue
                try:
                    self._keep(ticket)
                except BackendError:
                    self._close(file)
                    raise
                self._close(file)
        return bool(self.tickets)

    def _keep(self, ticket: _Ticket) -> None:
        missing = dict(ticket.occasions)
        for key, reply in self._service.replies(ticket.batch):
            if occasion := missing.pop(key, None):
                reply = encodable_reply(self._backend.tidied(reply, ticket.rejected))
                cost = (full := cost_of(self._backend, reply)) and PRICE * full
                exchange = Exchange(
                    member=self._name,
                    occasion=occasion,
                    at=datetime.now(UTC),
                    seconds=0,
                    messages=[],
                    reply=reply,
                    cost=cost,
                )
                self._ledger.record(exchange, cost or 0)
                keep(exchange, _entry(key))
        if missing:
            progress.log.warning("%s: %d batched call(s) failed, and are made directly.", self._name, len(missing))

    def _close(self, file: Path) -> None:
        batch = self.tickets.pop(file).batch
        file.unlink()
        try:
            self._service.discard(batch)
        except self._backend.sdk_error:
            progress.log.warning("%s did not delete batch %s; delete it there.", self._backend.address, batch)

    def _parts(self) -> Iterator[Bodies]:
        part: Bodies = {}
        size = 0
        for key, (request, _) in self._asks.items():
            part[key] = self._backend.body_without(request, self._backend.rejected)
            size += len(json.dumps(part[key]))
            if len(part) >= _MOST_REQUESTS or size >= _MOST_BYTES:
                yield part
                part, size = {}, 0
        if part:
            yield part

    @contextmanager
    def _asking(self, ticket: Path | None = None) -> Iterator[None]:
        try:
            yield
        except self._backend.sdk_error as error:
            # The provider's words are left out, since they may quote the key.
            status = getattr(error, "status_code", None)
            if ticket and status == 404:
                ticket.unlink()
            problem = f"answered {status}" if status else "could not be reached"
            raise ScbuError(f"the batch interface of {self._backend.address} {problem}; run again to go on") from error


def _entry(key: str) -> Path:
    return cache_folder("replies") / f"{key}.json"
