"""A protocol: the trials of an assessment, and what counts as a response to each."""

from typing import Literal

from pydantic import Field

from scbu.records.base import Format, Record
from scbu.records.visit import Direction


class ResponseRule(Record):
    """One kind of response. An event takes the first rule of its paradigm that it meets."""

    behavior: str
    says: str
    """The response in words; `{target}` stands for the event's target."""
    level: Literal["full", "partial"] = "partial"
    """`full` is the paradigm's social act."""
    at: list[str] | None = None
    """Targets that qualify. `stimulus` is the instruction's, `adult` either adult, `none` no stated target."""
    detail: str | None = None
    first_prompt: bool = False
    """It must begin before a second prompt does."""
    may_continue: bool = False
    """If the trial has no other response, it counts from the prompt even though it began earlier."""
    facing_adult: bool = False
    """It must be aimed at an adult, or overlap a look at one."""
    after_stimulus: float | None = None
    """It must begin during a look at the stimulus, or at most this many seconds after one."""


class Paradigm(Record):
    """A family of trials that probe one social act."""

    name: str
    domain: str
    """A one-word handle for counts and the rubric."""
    act: str
    criterion: str | None = None
    """The DSM-5 criterion that the act bears on. Without one, the trials are described and never counted."""
    mentions: str
    """A pattern for the words by which a model's reasons refer to this domain."""
    needs: list[str]
    """The behaviours that must have been observable before their absence means anything."""
    responses: list[ResponseRule]


class Instruction(Record):
    """What is done in one trial."""

    paradigm: str
    says: str
    target: str
    """The stimulus: who or what the child is meant to attend to."""
    seats: dict[str, Direction | None] = Field(default_factory=dict)
    """Where the instruction puts the adults, if not in their usual seats."""


class Protocol(Record):
    """An assessment's design."""

    format: Format = 1
    name: str
    setting: str
    ages_months: tuple[float, float]
    min_trials: int
    min_domains: int
    """A result needs this many judged trials, in this many domains."""
    targets: dict[str, str]
    """Each target's code, and its name in a sentence."""
    seats: dict[str, Direction | None]
    paradigms: dict[str, Paradigm]
    instructions: dict[str, Instruction]

    @property
    def needed(self) -> frozenset[str]:
        """The behaviours whose absence some paradigm reads."""
        return frozenset(behavior for paradigm in self.paradigms.values() for behavior in paradigm.needs)
