"""The interface to language models. Built-in and outside backends register under `scbu.backends`."""

from abc import ABC, abstractmethod
from importlib.metadata import entry_points

from scbu.errors import InputError, ScbuError
from scbu.prompts.conversation import Message
from scbu.records import Member, Record


class BackendError(ScbuError):
    """No reply arrived."""


class Completion(Record):
    """A model's reply."""

    text: str
    unfinished: str | None = None
    """Why the text must not be read as an answer: it was cut off, or refused."""
    input_tokens: int = 0
    output_tokens: int = 0


class Backend(ABC):
    """One member's model. `complete` is called from several threads at once, one per member."""

    on_this_machine: bool = False
    """Free text is sent only if this holds for the whole panel."""
    identity: str = ""
    """Whatever, besides the member's settings, decides the reply, such as an address. Part of the cache key."""

    def __init__(self, member: Member) -> None:
        self.member = member

    @abstractmethod
    def complete(self, messages: list[Message]) -> Completion:
        """The model's reply. Raises `BackendError` if there is none."""


def connect(member: Member) -> Backend:
    """The backend that a member's spec names."""
    known = entry_points(group="scbu.backends")
    if member.provider not in known.names:
        raise InputError(f"unknown provider '{member.provider}'; use rubric, {', '.join(sorted(known.names))}")
    backend: Backend = known[member.provider].load()(member)
    return backend
