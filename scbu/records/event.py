"""Events: where video and human coding meet."""

from typing import Self

from pydantic import Field, model_validator

from scbu.records.base import MAX_SECONDS, Record

ADULTS = ("doctor", "parent")
CHILD_BEHAVIORS = ("look", "point", "smile", "speak", "cry", "chase")


class Event(Record):
    """One thing that happened, in seconds on the visit's clock. docs/formats.md lists the codes."""

    start: float = Field(ge=0)
    end: float
    actor: str
    behavior: str
    target: str = ""
    detail: str = ""
    """A qualifier: `rough`, `sustained`, or `held` for something whose onset was not seen."""
    note: str = ""
    """Free text. It reaches the report, and never a model."""
    valence_before: float | None = None
    valence_peak: float | None = None
    valence_after: float | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.end < self.start:
            raise ValueError(f"it ends ({self.end:g}) before it starts ({self.start:g})")
        if self.end > MAX_SECONDS:
            raise ValueError(f"{self.end:g} s is over 24 hours; times are in seconds, not milliseconds")
        return self

    @property
    def span(self) -> tuple[float, float]:
        """Start and end."""
        return self.start, self.end


class Coding(Record):
    """A visit's events in time order, and what they cover."""

    events: list[Event] = Field(default_factory=list)
    coded: frozenset[str] = frozenset()
    """The child's behaviours that were watched for. Only for these does no event mean no behaviour."""
    notes: list[str] = Field(default_factory=list)
    """What the user should know about how the input was read."""
    sources: list[str] = Field(default_factory=list)
