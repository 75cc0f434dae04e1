"""What the checks of a file need to know of a lab's codes."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from scbu.records import Event
from scbu.records.event import COMMON_BEHAVIORS, is_childs_act


class Meanings(Protocol):
    """Puts a lab's codes into SCBU's words, by the visit's code map."""

    def events(self, events: Sequence[Event]) -> Iterator[Event]:
        """Yield one file's `events` in SCBU's words and in the same order, less those that the map ignores."""

    def knows(self, actor: str, code: str | None = None) -> bool:
        """Tell whether the `actor`, or that `code` of it, is mapped or is already SCBU's."""


def may_be_response(event: Event) -> bool:
    """Return whether `event`, in SCBU's words, is an act of the child's that some protocol could score."""
    return is_childs_act(event) and event.behavior not in COMMON_BEHAVIORS
