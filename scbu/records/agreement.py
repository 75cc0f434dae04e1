"""How far two codings of a visit agree."""

from typing import Literal

from scbu.records.base import Format, Record


class TrialAgreement(Record):
    """Agreement on one judgement, over the trials that both codings list."""

    trials: int
    agreed: int
    kappa: float | None
    """Cohen's. Null without trials, or if both gave one and the same answer throughout."""


class EventAgreement(Record):
    """Agreement on one kind of event, or on all."""

    kind: str
    matched: int
    only_a: int
    only_b: int
    f1: float | None


class LatencyAgreement(Record):
    """Agreement on the first response's latency, over the trials in which both saw one. Differences are B less A."""

    trials: int
    within_tolerance: int
    mean_difference: float | None
    mean_absolute_difference: float | None
    limits: tuple[float, float] | None
    """Bland and Altman's 95% limits of agreement."""
    icc: float | None
    """Shrout and Fleiss's ICC(2,1): absolute agreement of single ratings."""


class Disagreement(Record):
    """One place to look at in the recording."""

    time: float
    kind: Literal["trial", "outcome", "act", "latency", "event"]
    about: str
    a: str
    b: str


class Agreement(Record):
    """What `scbu agree --json` prints."""

    shown_by = "scbu.report.notebook:agreement_overview"

    format: Format = 1
    tolerance: float
    kappa: float | None
    """That of `outcomes`."""
    f1: float | None
    """That of `events`."""
    outcomes: TrialAgreement
    acts: TrialAgreement
    """On whether the social act was shown, in the trials that both could judge."""
    events: EventAgreement
    by_kind: list[EventAgreement]
    not_compared: int
    """Events that the other coding could not have had: uncoded there, or out of its sight."""
    latency: LatencyAgreement
    disagreements: list[Disagreement]
    notes: list[str]
