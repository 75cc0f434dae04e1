"""The record of what went into a result."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version

from scbu import templating
from scbu.agents.bench import Bench
from scbu.agents.rubric import RULES
from scbu.files import digest
from scbu.records import Audit, Exchange, Script, Seat
from scbu.records.briefing import PLAIN

_LIBRARIES = ("scbu", "langgraph", "openai", "anthropic", "transformers", "torch")


def audit(script: Script, bench: Bench, exchanges: Sequence[Exchange]) -> Audit:
    """The settings, models, hashes and calls of one assessment."""
    seats = {
        (judge.name, judge.member.model): Seat(
            member=judge.name,
            model=judge.member.model,
            address=backend.address,
            private=judge.private,
            versions=sorted({e.reply.version for e in exchanges if e.member == judge.name and e.reply} - {""}),
            standing=judge.standing,
        )
        for judge, backend in bench.models.items()
    }
    return Audit(
        panel=bench.panel,
        seats=list(seats.values()),
        context_sent=bool(exchanges) and sends_context(script, bench),
        examples=len(bench.briefing.examples),
        hashes=_hashes(script) | ({} if bench.briefing == PLAIN else {"briefing": digest(bench.briefing.model_dump())}),
        libraries=libraries(),
        exchanges=list(exchanges),
    )


def sends_context(script: Script, bench: Bench) -> bool:
    """Whether any member is given the visit's free text."""
    return bool(script.context) and bench.share_context and any(not j.member.reads_counts for j in bench.asked)


def fingerprint(script: Script, bench: Bench, repeat: int) -> str:
    """What makes two debates the same one. A higher budget goes on with the debate that the lower one stopped."""
    judges = [(judge.counted, backend.address, backend.identity) for judge, backend in bench.models.items()]
    panel = bench.panel.model_dump(exclude={"budget", "repeat"})
    return digest(libraries(), _hashes(script), script.context, panel, judges, bench.briefing.model_dump(), repeat)


def _hashes(script: Script) -> dict[str, str]:
    files = {"script.txt": script.text.encode(), RULES.name: RULES.read_bytes(), **templating.sources(script.templates)}
    hashes = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    return {"protocol": digest(script.protocol.model_dump()), **hashes}


@cache
def libraries(*more: str) -> dict[str, str]:
    """The installed versions of what bears on a reply, and of any more."""
    found = {}
    for name in (*_LIBRARIES, *more):
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found
