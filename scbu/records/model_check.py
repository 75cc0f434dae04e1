"""How a model, or a panel, did on the fictional controls."""

from datetime import date

from scbu.records.base import Format, Record


class Standing(Record):
    """One member's first opinions. Each control is three cases: as written, sex swapped, and trials reordered."""

    format: Format = 1
    member: str
    model: str
    passed: bool
    shortfalls: list[str]
    """Why it did not pass."""
    cases: int
    accuracy: float
    sensitivity: float
    specificity: float
    """An abstention counts as wrong in all three."""
    sex_flips: int
    order_flips: int
    """Controls whose vote changed with the child's sex, or with the order of the trials."""
    format_failures: int
    """Cases whose first reply could not be read."""
    abstentions: int
    contradicted: int
    """Cases in which the trials contradict one of its claims."""
    seconds: float
    """The median per call."""
    cost: float | None
    checked: date
    version: str
    """SCBU's."""


class PanelScore(Record):
    """The results that a whole panel, or the rubric alone, gave for the controls as written."""

    right: int
    wrong: int
    inconclusive: int


class Check(Record):
    """What `scbu models check` found."""

    shown_by = "scbu.report.notebook:check_overview"

    notice: str = "The controls are fictional and model-labelled. These figures are not clinical accuracy."
    controls: int
    members: list[Standing]
    panel: PanelScore
    rubric: PanelScore
    seconds: float
    calls: int
    cost: float | None
    """Of this run; replies from the cache cost nothing."""
