"""A cohort's gaze patterns: how they are analysed, and what was found."""

import re
from typing import Annotated, Literal

from pydantic import Field, field_validator

from scbu.records.base import Format, Record, Typed, Values
from scbu.records.opinion import Vote
from scbu.records.training import Card, Estimate, Schedule

_Frames = Annotated[int, Field(ge=1, le=5000)]
_Pixels = Annotated[float, Field(gt=0)]


class GazeOptions(Typed):
    """How gaze is read, filtered and tested. The defaults are the paper's."""

    permutations: int = Field(default=100_000, ge=100, le=10_000_000)
    seed: int = Field(default=0, ge=0, lt=2**31)
    confidence: float = Field(default=0.75, ge=0, le=1)
    most_faces: int = Field(default=2, ge=1)
    head: bool = False
    """Take the head's direction for the gaze, even where the eyes were measured."""
    screen: tuple[_Pixels, _Pixels] | None = None
    """Tables are in pixels from the top left of a screen of this width and height."""
    all_stimuli: bool = False
    shuffle_labels: bool = False
    face: int | None = None
    fps: float | None = Field(default=None, gt=0, le=1000)

    @field_validator("screen", mode="before")
    @classmethod
    def _read_size(cls, given: object) -> object:
        if isinstance(given, str) and len(given := re.split(r"[x\u00d7,]", given.lower())) != 2:
            raise ValueError("write the width and height, as in 1280x1024")
        return given


class LstmSweep(Typed):
    """The LSTM's settings. Every window is tried with every shift, and both are in frames."""

    format: Format = 1
    rate: float = Field(default=25, gt=0, le=1000)
    """Frames per second, to which all recordings are brought."""
    windows: Values[_Frames] = Field(min_length=1)
    shifts: Values[_Frames] = Field(min_length=1)
    hidden: int = Field(ge=1, le=1024)
    schedule: Schedule


class GazeCard(Card):
    """The description that is saved with one fitted LSTM."""

    method: Literal["gaze"] = "gaze"
    rate: float = Field(gt=0, le=1000)
    window: _Frames
    shift: _Frames
    hidden: int = Field(ge=1, le=1024)
    epoch: int
    validation_auc: float
    seen: list[str]
    """Digests of the recordings that it was fitted or chosen on."""
    warning: str = ""
    """Set if its recordings were simulated, or their labels shuffled."""


class GroupTest(Record):
    """One measure, compared between the groups. Each child counts once."""

    name: str
    asd: float
    td: float
    difference: float
    low: float
    high: float
    """The 95% interval of ASD less TD, not adjusted for the number of tests."""
    p: float
    p_adjusted: float
    significant: bool


class Predictor(Record):
    """How well one source told the held-out children's groups."""

    name: str
    figures: dict[str, Estimate]
    fold_aucs: list[float]
    lstm_gain: Estimate | None = None
    """The LSTM's AUC less this one's, on the same resamples."""


class Fit(Record):
    """How one window and shift did in one fold."""

    fold: int
    window: int
    shift: int
    epoch: int
    validation_auc: float
    rank: int
    """The fit's place within its fold, by `validation_auc`."""


class WindowScores(Record):
    """The paper's Table 1: held-out windows, scored by each fold's model of one rank."""

    rank: int
    windows: int
    macro_precision: float
    macro_recall: float
    weighted_precision: float
    weighted_recall: float


class Prediction(Record):
    """Children's groups, told from their gaze and from what should not matter."""

    children: int
    protocol: str
    predictors: list[Predictor]
    verdict: str
    sweep: LstmSweep | None = None
    fits: list[Fit] = Field(default_factory=list)
    by_window: list[WindowScores] = Field(default_factory=list)


class Group(Record):
    """What one group's results rest on."""

    label: Vote
    children: int
    recordings: int
    seconds: float
    """The seconds of gaze that passed the filter."""
    dropped: dict[str, float]
    """The other seconds, by cause."""


class GazeResult(Record):
    """The findings of a gaze analysis, which `scbu gaze` prints and writes as `results.json`.

    Attributes:
        format: The version of this layout.
        notice: What the result may be used for, with a warning if the data are simulated or shuffled.
        simulated: Whether any recording is simulated.
        options: The options that it was made with.
        groups: How much gaze each group gave.
        exact: There were so few ways to regroup the children that all were tried.
        areas: A test for each of the 16 areas.
        transitions: A test for each pair of areas between which some child's gaze moved.
        tracking: The test of the share of the time that passed the filter.
        prediction: How well held-out children were told apart, or None if there are too few.
        notes: What was left out, and what else could explain a finding.
    """

    shown_by = "scbu.methods.gaze.report:gaze_overview"

    format: Format = 1
    notice: str
    simulated: bool
    options: GazeOptions
    groups: list[Group]
    exact: bool
    areas: list[GroupTest]
    transitions: list[GroupTest]
    tracking: GroupTest
    prediction: Prediction | None
    notes: list[str]
