"""The behaviour log: what perception measured."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import polars as pl

from scbu.records.display import Overview, OverviewTable
from scbu.records.event import ACTORS
from scbu.records.notes import Note

RATE = 8
"""Samples per second. The emotion threshold is defined per step at this rate."""
SOUND = "sound"
"""The view of the rows that are utterances."""

SCHEMA = pl.Schema(
    {
        "time": pl.Float64,
        "view": pl.String,
        "person": pl.Int64,
        "role": pl.String,
        "yaw": pl.Float64,
        "pitch": pl.Float64,
        "gaze_yaw": pl.Float64,
        "body_yaw": pl.Float64,
        "confidence": pl.Float64,
        "distress": pl.Float64,
        "smile": pl.Float64,
        "valence": pl.Float64,
        "arousal": pl.Float64,
        "hand_raised": pl.Boolean,
        "pointing": pl.Boolean,
        "point_yaw": pl.Float64,
        "speaking": pl.Boolean,
        "x": pl.Float64,
        "y": pl.Float64,
    }
)


@dataclass(frozen=True, repr=False)
class Log:
    """A behaviour log: what was measured of each person, frame by frame. docs/formats.md lists the columns.

    Attributes:
        table: A row per sampled time, view and person. Unmeasured values are null.
        notes: What the user should know about how it was measured.
        program: The other program that measured one video, whose clock the times are on. SCBU's own logs have none, and
            are on the visit's clock.
        cameras: Each view's direction and elevation, in a log that SCBU made.
    """

    table: pl.DataFrame
    notes: list[Note] = field(default_factory=list)
    program: str | None = None
    cameras: dict[str, tuple[float | None, float]] = field(default_factory=dict)

    @classmethod
    def of(cls, table: pl.DataFrame, notes: Sequence[str] | None = None, program: str | None = None) -> Self:
        """Make a log from a table that may lack some of the standard columns, or have more.

        Args:
            table: The rows, in any order.
            notes: What the user should know about how it was measured.
            program: The other program that measured it, if any.

        Returns:
            The log, in time order and with every standard column.
        """
        missing = [pl.lit(None, kind).alias(name) for name, kind in SCHEMA.items() if name not in table.columns]
        typed = table.with_columns(missing).cast({name: kind for name, kind in SCHEMA.items() if name != "person"})
        tidy = typed.fill_nan(None).with_columns(pl.col("view").fill_null("1"), pl.col("role").str.to_lowercase())
        ordered = tidy.select(*SCHEMA, pl.exclude(*SCHEMA)).sort("time", maintain_order=True)
        return cls(ordered, [Note.of(note) for note in notes or ()], program)

    def __repr__(self) -> str:
        return f"Log(rows={self.table.height}, columns={self.table.width}, notes={len(self.notes)})"

    def _repr_html_(self) -> str:
        """Show only counts in a notebook, since a transcript holds the child's name, and so may a note."""
        role, times = pl.col("role"), self.table["time"]
        measures = ("yaw", "gaze_yaw", "smile", "valence", "pointing", "speaking")
        people = Log.of(self.table).table.group_by(pl.when(role.is_in(ACTORS)).then(role).otherwise(pl.lit("unknown")))
        counts = people.agg(pl.len().alias("rows"), pl.col(measures).count()).sort("role")
        span = f", from {times.min():g} to {times.max():g} s" if times.count() else ""  # type: ignore[str-bytes-safe]
        table = OverviewTable("Rows, and those in which each was measured", counts.columns, counts.rows())
        where = f"The rows are in .table, and {len(self.notes)} note(s) in .notes."
        return Overview(f"Behaviour log: {self.table.height:,} rows{span}", {}, [table, where]).html()
