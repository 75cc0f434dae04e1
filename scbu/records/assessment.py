"""Opinions, and the assessment that they add up to."""

from typing import Literal

from pydantic import Field

from scbu.records.base import Format, Record
from scbu.records.panel import Strategy
from scbu.records.trial import DomainCount, EmotionSegment, Measures, Trial
from scbu.records.visit import Child

Vote = Literal["ASD", "TD"]
Result = Literal["ASD", "TD", "inconclusive"]


class Usage(Record):
    """What a run asked of models. Replies from the cache count only under `cached`."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cached: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: value + getattr(other, name) for name, value in self})


class Opinion(Record):
    """One member's answer in one round."""

    member: str
    model: str
    vote: Vote | None = None
    reasons: str = ""
    """The member's words, less the sentences in `contradicted`."""
    contradicted: list[str] = Field(default_factory=list)
    """Sentences that the trial table contradicts."""
    abstention: str | None = None
    """Why there is no vote."""
    failed: bool = False
    """No reply arrived at all."""
    reply: str = ""
    usage: Usage = Field(default_factory=Usage)

    def dissents(self, leaning: Vote | None) -> bool:
        """Whether this is a vote against the panel's leaning. An abstention is not."""
        return self.vote not in (None, leaning)


class Sign(Record):
    """The rubric's reading of one domain."""

    domain: str
    status: Literal["shown", "unclear", "absent", "not observed"]
    finding: str
    reason: str
    """Why the domain matters, with its source."""


class RubricReading(Record):
    """What the rubric makes of a visit."""

    result: Result
    leaning: Vote | None
    reason: str
    signs: list[Sign]
    validated: Literal[False] = False

    @property
    def explanation(self) -> str:
        """The findings, a line each, then the rule that they met."""
        return "\n".join([*(sign.finding for sign in self.signs), self.reason])


class Verdict(Record):
    """What a panel's opinions come to."""

    result: Result
    leaning: Vote | None
    """The forced two-way answer. Null only when nothing could be judged or no member gave an answer."""
    consensus: bool
    rationale: str
    causes: list[str]
    """Why the result is inconclusive."""
    next_step: str


class Assessment(Verdict):
    """The content of `result.json`."""

    format: Format = 1
    notice: str = "SCBU is research software. It is not clinically validated, and this is not a diagnosis."
    source: str
    sources: list[str]
    child: Child
    context: str
    protocol: str
    criteria: list[str]
    """The DSM-5 criteria that the protocol probes."""
    counts: list[DomainCount]
    trials: list[Trial]
    emotion: list[EmotionSegment]
    measures: Measures
    rubric: RubricReading
    strategy: Strategy
    rounds: list[list[Opinion]]
    decision: Opinion | None
    """The decider's summing-up."""
    usage: Usage
    notes: list[str]
    script: str
    version: str
