"""What a reader returns."""

from dataclasses import dataclass, field

from scbu.records import Child, Event


@dataclass(frozen=True)
class Document:
    """The content of one file of events."""

    kind: str
    events: list[Event]
    child: Child = field(default_factory=Child)
    coded: frozenset[str] | None = None
    """The behaviours covered, where the format itself settles that."""
    notes: list[str] = field(default_factory=list)
