"""What a dry run shows."""

from typing import Any

from scbu.records.base import Record


class PlannedCall(Record):
    """A member's first request. The decider's has stand-ins for the opinions that it will sum up."""

    member: str
    occasion: str
    address: str
    private: bool
    confirmed: bool = True
    """False if its server did not say which model it has and where that runs."""
    body: dict[str, Any]
    key: str
    """Its name in the cache. Calls with one key are made once."""
    cached: bool
    """Its reply is in the cache, so it would not be sent."""
    input_tokens: int
    """An estimate."""
    max_output_tokens: int
    max_cost: float | None
    """US dollars, if the reply is as long as allowed; null if the price is not known."""


class Plan(Record):
    """What a run would send where."""

    shown_by = "scbu.report.notebook:plan_overview"

    calls: list[PlannedCall]
    context_sent: bool
    max_calls: int
    max_cost: float | None
    """With every round and repeat, and each reply as long as allowed. Repairs are extra."""
