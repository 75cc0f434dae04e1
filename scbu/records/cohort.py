"""A labelled cohort."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from scbu.records.base import Record
from scbu.records.opinion import Vote
from scbu.records.visit import Child

SIMULATED = "SIMULATED: made up by `scbu simulate`. These are not real children, and no figure is clinical accuracy."


class Entry(Record):
    """One row of `cohort.csv`: a visit, and the child's diagnosis."""

    row: int
    name: str
    """The path as the file gives it, with the observation if there is one."""
    path: Path
    label: Vote
    child: str
    """What a child's visits have in common: the `child` column, or else the visit's name."""
    identified: bool
    """Whether the file names the child."""
    observation: str | None = None
    captions: Path | None = None
    split: Literal["train", "test"] | None = None
    simulated: bool = False
    about: Child = Field(default_factory=Child)
    """Age and sex, if the file gives them. They serve subgroups and baselines, and reach no prompt."""
    groups: dict[str, str] = Field(default_factory=dict)
    """The other columns."""
