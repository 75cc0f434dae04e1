"""How a model, or a panel, did on the fictional controls."""

from datetime import date

from scbu.records.base import Format, Record


class MemberCheck(Record):
    """How one member's first opinions did in the model check.

    Each control is three cases: as written, sex swapped, and trials reordered.
    """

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
    """The median time per call."""
    cost: float | None
    checked: date
    version: str
    """The version of SCBU that checked it."""


class PanelScore(Record):
    """The results that a whole panel, or the rubric alone, gave for the controls as written."""

    right: int
    wrong: int
    inconclusive: int


class Check(Record):
    """What `scbu models check` found.

    Attributes:
        notice: The statement that these figures are not clinical accuracy.
        controls: How many fictional children were judged.
        members: How each language model did alone.
        panel: How the whole panel did.
        rubric: How the rubric did alone.
        seconds: How long the check took.
        calls: How many calls to models it made.
        cost: US dollars for this run, or None if a price is not known. Replies from the cache cost nothing.
    """

    shown_by = "scbu.report.notebook:check_overview"

    notice: str = "The controls are fictional and model-labelled. These figures are not clinical accuracy."
    controls: int
    members: list[MemberCheck]
    panel: PanelScore
    rubric: PanelScore
    seconds: float
    calls: int
    cost: float | None
