"""The interface to language models. Built-in and outside backends register under `scbu.backends`."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache
from importlib.metadata import EntryPoints, entry_points
from typing import Any
from urllib.parse import urlsplit

from scbu.records import Completion, Member, Message, Record
from scbu.util import progress
from scbu.util.errors import InputError, ScbuError
from scbu.util.plugins import load_plugin

__all__ = [
    "Backend",
    "BackendError",
    "Completion",
    "ContextError",
    "Member",
    "Request",
    "TransientError",
    "connect",
    "estimate_tokens",
]

# These answer OpenAI's API with differences, so `openai:model@their-address` gets their own backend and key.
_DIALECTS = {
    r"api\.deepseek\.com(:443)?": "deepseek",
    r"api\.moonshot\.(ai|cn)(:443)?": "moonshot",
    r".*:11434": "ollama",
}
_TOKEN = re.compile(r"[A-Za-z]{1,9}| (?=\d)|[^ ]")


class BackendError(ScbuError):
    """No reply arrived. The member abstains, and the call counts at its highest cost unless `billed` is false."""

    def __init__(self, *message: object, billed: bool = True) -> None:
        super().__init__(*message)
        self.billed = billed


class TransientError(BackendError):
    """No reply arrived, but another attempt may bring one. `wait` is the pause that the server asks for, in seconds."""

    def __init__(self, *message: object, billed: bool = True, wait: float | None = None) -> None:
        super().__init__(*message, billed=billed)
        self.wait = wait


class ContextError(ScbuError):
    """The prompt does not fit the model's context. The run stops."""


class Request(Record):
    """What a backend is asked."""

    messages: list[Message]
    max_tokens: int
    reply_schema: dict[str, Any] | None = None
    """A JSON schema that the reply should follow. A backend may ignore it, since the prompt describes it too."""
    repeat: int = 0
    """Which sitting of the panel this is."""


class Backend(ABC):
    """One member's model. `complete` is called from several threads at once."""

    address: str = "unknown"
    """Where requests go. Part of the cache key."""
    on_this_machine: bool = False
    """If so, it may be sent free text, and costs nothing."""
    relayed: bool = False
    """The server at `address` passes requests on to another, so it is never private."""
    confirmed: bool = True
    """False if its server was asked where the model runs, and did not say."""
    identity: str = ""
    """Whatever else, besides the member's settings, decides the reply. Part of the cache key."""
    max_tokens: int = 1000
    """The longest reply, unless the panel file sets it."""

    def __init__(self, member: Member) -> None:
        self.member = member

    @abstractmethod
    def complete(self, request: Request) -> Completion:
        """The model's reply. Raises `BackendError` if there is none, and `ContextError` rather than cut a prompt."""

    def prepare(self) -> None:  # noqa: B027
        """Raise `InputError` if something is missing, such as a key. Called before any member is asked anything."""

    def identify(self) -> None:  # noqa: B027
        """Find out which model answers and where it runs, without a prompt. Called once, for a dry run too."""

    def confirm(self, ask: Callable[[Request], Completion | None]) -> None:  # noqa: B027
        """Settle `identity`, if only a reply can. `ask` makes an uncached call within the budget."""

    def body(self, request: Request) -> dict[str, Any]:
        """What `complete` would send, for a dry run."""
        return {"messages": [message.model_dump() for message in request.messages]}


def estimate_tokens(messages: list[Message]) -> int:
    """A prompt's size without its tokenizer. Digits count singly, as in the tokenizers that need the most."""
    return sum(len(_TOKEN.findall(message.content)) + 5 for message in messages)


def is_private(backend: Backend) -> bool:
    """Return whether free text and labelled examples may go to `backend`."""
    if backend.relayed:
        return False
    if backend.member.private is None:
        return backend.on_this_machine and backend.confirmed
    return backend.member.private


@cache
def providers() -> EntryPoints:
    """The installed backends."""
    return entry_points(group="scbu.backends")


def connect(member: Member) -> Backend:
    """The backend that a member's spec names. No prompt is sent."""
    provider, host = member.provider, urlsplit(member.base_url).netloc.lower()
    if provider == "openai":
        provider = next((name for pattern, name in _DIALECTS.items() if re.fullmatch(pattern, host)), provider)
    elif provider == "anthropic" and host.endswith(":11434"):
        provider = "ollama"
    if provider not in providers().names:
        raise InputError(f"unknown provider '{provider}'; use rubric, {', '.join(sorted(providers().names))}")
    entry, *others = providers().select(name=provider)
    if others:  # Taking either would be chance, and it would be sent the script and perhaps a key.
        raise InputError(f"'{provider}' is registered twice, as {entry.value} and {others[0].value}; uninstall one")
    backend = load_plugin(entry, Backend)(member)  # type: ignore[type-abstract]
    backend.identify()
    return backend
