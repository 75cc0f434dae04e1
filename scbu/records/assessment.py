"""The assessment that a panel's opinions add up to."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import computed_field, model_validator

from scbu.records.audit import Audit, Usage
from scbu.records.base import Format2, Record
from scbu.records.notes import Note, with_codes
from scbu.records.opinion import Claim, Opinion, Result, Vote
from scbu.records.panel import Strategy
from scbu.records.script import Findings
from scbu.records.trial import DomainCount
from scbu.records.visit import Child


class Sign(Record):
    """The rubric's reading of one domain."""

    domain: str
    status: Literal["shown", "unclear", "absent", "not observed"]
    finding: str
    trials: list[int]
    """Those that could be judged."""
    reason: str
    """Why the domain matters, with its source."""


class RubricReading(Record):
    """What the rubric makes of a visit."""

    result: Result
    leaning: Vote | None
    reason: str
    signs: list[Sign]
    validated: Literal[False] = False
    at_best: Result | None = None
    at_worst: Result | None = None
    """The readings if every unknown trial showed the act, and if none had any response. Format 1 has neither."""
    settled: bool = True
    """Whether the reading and its leaning are the same whatever the unknown trials showed."""

    @property
    def explanation(self) -> str:
        """The findings, a line each, then the rule that they met."""
        return "\n".join([*(sign.finding for sign in self.signs), self.reason])

    def claims(self, counts: Sequence[DomainCount]) -> list[Claim]:
        """The findings as claims. They are written from the trials, so they need no check."""
        counted = (count for count in counts if count.criterion)
        return [
            Claim(
                text=sign.finding,
                trials=sign.trials,
                criterion=count.criterion,
                did="full",
                times=count.shown,
                status="supported",
            )
            for sign, count in zip(self.signs, counted, strict=True)
            if count.judged
        ]


class Verdict(Record):
    """What a panel's opinions come to."""

    result: Result
    leaning: Vote | None
    """The forced two-way answer. Null only when nothing could be judged or no member gave an answer."""
    consensus: bool
    rationale: str
    claims: list[Claim]
    """The claims about the child that the rationale makes. All are supported."""
    worded_by: Literal["code", "model"] = "model"
    """Who wrote the rationale and the text of every claim. SCBU 0.1.0 stored no such key, and let models write them."""
    dissent: list[str]
    """The members whose last vote was against the leaning."""
    causes: list[Note]
    """Why the result is inconclusive."""
    next_step: str

    @computed_field  # type: ignore[prop-decorator]
    @property
    def cause_codes(self) -> list[str]:
        """The code of each cause."""
        return [Note.of(cause).code for cause in self.causes]

    @model_validator(mode="before")
    @classmethod
    def _causes_with_codes(cls, stored: Any) -> Any:
        return with_codes(stored, "causes", "cause_codes")


class Change(Record):
    """A member's change of mind."""

    member: str
    round: int
    before: Vote
    after: Vote


class Stability(Record):
    """What came of each repeat. The first is the one that the assessment shows."""

    results: list[Result]
    leanings: list[Vote | None]
    agreement: float
    """The share of repeats with the first one's result."""


class Assessment(Findings, Verdict):
    """The content of `result.json`."""

    shown_by = "scbu.report.notebook:assessment_overview"

    format: Format2 = 2
    notice: str = "SCBU is research software. It is not clinically validated, and this is not a diagnosis."
    source: str
    child: Child
    protocol: str
    criteria: list[str]
    """The DSM-5 criteria that the protocol probes."""
    rubric: RubricReading
    strategy: Strategy
    rounds: list[list[Opinion]]
    decision: Opinion | None
    """The decider's summing-up."""
    changes: list[Change]
    stability: Stability | None
    usage: Usage
    script: str
    version: str
    audit: Audit
