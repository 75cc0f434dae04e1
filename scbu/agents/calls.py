"""One call to a model: from the cache if it was ever made, and otherwise within the context, limits and budget."""

import time
from datetime import UTC, datetime

from scbu.agents.backends import Backend, BackendError, ContextError, Request, estimate_tokens
from scbu.agents.limits import within_limits
from scbu.agents.spending import Ledger, cost_of, highest_cost
from scbu.cache import Cached
from scbu.files import digest
from scbu.records import Completion, Exchange


def call(name: str, backend: Backend, request: Request, occasion: str, ledger: Ledger) -> Exchange:
    """The exchange. If no reply arrived, it holds the error."""
    entry = cache_entry(name, backend, request, occasion)
    exchange = entry.record(Exchange)
    if exchange is None:
        with entry.held():
            exchange = entry.record(Exchange) or _ask(name, backend, request, occasion, ledger, entry)
    return exchange.model_copy(update={"messages": [message.kept for message in request.messages]})


def cache_entry(name: str, backend: Backend, request: Request, occasion: str) -> Cached:
    """The name and occasion keep two members of one model, and two rounds with one prompt, separate samples."""
    member = backend.member
    key = digest(name, occasion, member.model, member.sampling, backend.address, backend.identity, request.model_dump())
    return reply_entry(key)


def reply_entry(key: str) -> Cached:
    """Where a reply is kept."""
    return Cached("replies", f"{key}.json")


def check_fit(name: str, backend: Backend, request: Request) -> None:
    """Refuse a prompt that is too long for the context that the panel file states."""
    context = backend.member.context_tokens
    if context and estimate_tokens(request.messages) + request.max_tokens > context:
        raise _too_long(name, request, f"Its context_tokens is {context}.")


def _ask(name: str, backend: Backend, request: Request, occasion: str, ledger: Ledger, entry: Cached) -> Exchange:
    check_fit(name, backend, request)
    # Counting takes a tenth of a fast call's time.
    size = estimate_tokens(request.messages) if ledger.budget is not None or backend.member.tokens_per_minute else 0
    most = 0 if ledger.budget is None else highest_cost(backend, size, request.max_tokens) or 0
    with ledger.holding(most), within_limits(backend, size + request.max_tokens):
        at, start = datetime.now(UTC), time.perf_counter()
        reply, problem = None, None
        try:
            reply = encodable_reply(backend.complete(request))
        except BackendError as error:
            problem = encodable(str(error))
        except ContextError as error:
            raise _too_long(name, request, str(error)) from error
        exchange = Exchange(
            member=name,
            occasion=occasion,
            at=at,
            seconds=round(time.perf_counter() - start, 3),
            messages=[],
            reply=reply,
            error=problem,
            cost=cost_of(backend, reply) if reply else 0,
        )
        # A server that reports no usage must not make the budget endless.
        ledger.record(exchange, most if reply and not reply.input_tokens else exchange.cost or 0)
        keep(exchange, entry)
    return exchange


def keep(exchange: Exchange, entry: Cached) -> None:
    """Cache a reply, unless it is worth asking for again."""
    if exchange.is_final:
        entry.write(exchange.model_dump_json())


def _too_long(name: str, request: Request, detail: str) -> ContextError:
    return ContextError(
        f"{name}: a prompt of about {estimate_tokens(request.messages)} tokens and a reply of up to "
        f"{request.max_tokens} do not fit the model's context. {detail}"
    )


def encodable(text: str) -> str:
    """JSON can carry half of a surrogate pair, which no file can."""
    return text.encode(errors="replace").decode()


def encodable_reply(reply: Completion) -> Completion:
    """A reply with each of its texts made so."""
    return reply.model_copy(update={key: encodable(value) for key, value in reply if isinstance(value, str)})
