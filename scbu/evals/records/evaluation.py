"""What an evaluation found."""

from datetime import datetime
from typing import Any

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from scbu.records.audit import Usage
from scbu.records.base import Format, Record
from scbu.records.opinion import Result, Vote

Interval = tuple[float, float]
Setting = str | bool | int | float | None


class Outcome(Record):
    """One configuration's answer for one visit."""

    leaning: Vote | None = None
    result: Result | None = None
    failure: str = ""
    """Why there is no leaning."""
    usage: Usage = Field(default_factory=Usage)
    """All of its calls, cached or not."""
    abstentions: int = 0
    versions: list[tuple[str, str]] = Field(default_factory=list)
    """Each member that replied, and the server's name for its model."""
    called: tuple[datetime, datetime] | None = None


class Figures(Record):
    """Counts and shares, scored on `leaning`. A visit without one is wrong. A share of nothing is null."""

    n: int
    tp: int
    fn: int
    tn: int
    fp: int
    failed: int
    accuracy: float | None
    f1: float | None
    sensitivity: float | None
    specificity: float | None
    ppv: float | None
    npv: float | None
    """Predictive values at the sweep's prevalence."""
    determinate: float | None
    determinate_accuracy: float | None
    intervals: dict[str, Interval]
    """95%, for each share above that is not null."""


class Spread(Record):
    """One figure over the repeats."""

    mean: float
    sd: float
    lowest: float
    highest: float


class Subgroup(Figures):
    """The figures among some of the visits."""

    by: str
    level: str


class Mistake(Record):
    """A visit whose leaning is not its label."""

    row: int
    visit: str
    label: Vote
    leaning: Vote | None
    result: Result | None
    failure: str
    report: str | None
    """Relative to the output folder."""


class Score(Figures):
    """One row of the main table. With repeats, the figures are the first sitting's."""

    name: str
    settings: dict[str, Setting]
    """Empty for a baseline."""
    usage: Usage
    """What this configuration alone would take, over all repeats."""
    abstentions: int
    spread: dict[str, Spread]
    unstable: float | None
    """The share of visits whose leaning differs between repeats."""
    subgroups: list[Subgroup]
    mistakes: list[Mistake]


class Comparison(Record):
    """A paired test of two rows' accuracy."""

    first: str
    second: str
    difference: float
    first_better: int
    second_better: int
    """Children for whom that row is right more often than the other."""
    p: float
    p_adjusted: float


class Sample(Record):
    """One measure in one group, with a value per child."""

    n: int
    mean: float | None
    sd: float | None
    values: list[float] = Field(default_factory=list, exclude=True)


class Difference(Record):
    """Welch's test of one measure, TD against ASD."""

    measure: str
    td: Sample
    asd: Sample
    t: float | None
    interval: Interval | None
    """95%, of the TD mean less the ASD mean."""
    p: float | None
    p_adjusted: float | None


class Evaluation(Record):
    """The content of `results.json`. With one configuration, its figures are also at the top."""

    shown_by = "scbu.evals.output.notebook:evaluation_overview"

    format: Format = 1
    title: str
    notice: str
    simulated: bool
    design: str
    prevalence: float
    configurations: list[Score]
    baselines: list[Score]
    comparisons: list[Comparison]
    differences: list[Difference]
    """Only in a sweep that has no configuration."""
    notes: list[str]
    usage: Usage
    """What this run paid for."""

    @model_validator(mode="before")
    @classmethod
    def _without_the_only_figures(cls, given: object) -> object:
        return {k: v for k, v in given.items() if k not in Figures.model_fields} if isinstance(given, dict) else given

    @model_serializer(mode="wrap")
    def _with_the_only_figures(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        fields: dict[str, Any] = serialize(self)
        rows = fields.get("configurations", [])
        return ({key: rows[0][key] for key in Figures.model_fields} if len(rows) == 1 else {}) | fields


class ModelDemand(Record):
    """What is left to ask of one model."""

    member: str
    address: str
    private: bool
    confirmed: bool = True
    calls: int
    input_tokens: int
    max_cost: float | None


class Forecast(Record):
    """What a sweep has left to do. Calls that are cached, or shared between configurations, are left out."""

    shown_by = "scbu.evals.output.notebook:forecast_overview"

    title: str
    simulated: bool
    visits: int
    configurations: list[str]
    first_opinions: list[ModelDemand]
    max_calls: int
    max_cost: float | None
    """At list prices, with every round and each reply as long as allowed. Repairs are extra."""
