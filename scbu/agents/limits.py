"""Rate limits. Members that call one model at one address under the same limits share them, across this process."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import TYPE_CHECKING

from scbu.agents.backends import Backend
from scbu.util.errors import InputError

if TYPE_CHECKING:
    from pyrate_limiter import Limiter

MINUTE_MS = 60_000
_making = threading.Lock()


@contextmanager
def within_limits(backend: Backend, tokens: int) -> Iterator[None]:
    """Wait until the rate limits of `backend` let a call of that many `tokens` start, and hold its slot."""
    member = backend.member
    if member.tokens_per_minute and tokens > member.tokens_per_minute:
        raise InputError(
            f"{member.model}: one call may take {tokens} tokens, and tokens_per_minute is {member.tokens_per_minute}"
        )
    model = (backend.address, member.model_name if member.limits_per == "model" else "")
    rates = {"requests": (member.requests_per_minute, 1), "tokens": (member.tokens_per_minute, tokens)}
    with _making:
        slots = _slots(model, member.concurrency) if member.concurrency else nullcontext()
        limiters = [(_limiter(model, unit, rate), weight) for unit, (rate, weight) in rates.items() if rate]
    with slots:
        for limiter, weight in limiters:
            limiter.try_acquire(weight=weight)
        yield


@cache
def _slots(model: tuple[str, str], size: int) -> threading.Semaphore:
    return threading.Semaphore(size)


@cache
def _limiter(model: tuple[str, str], unit: str, per_minute: int) -> "Limiter":
    from pyrate_limiter import Limiter, Rate

    return Limiter(Rate(per_minute, MINUTE_MS))
