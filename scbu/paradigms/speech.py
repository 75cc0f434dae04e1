"""A log's utterances, as events."""

import polars as pl

from scbu.records import Event
from scbu.records.log import SOUND


def utterances(table: pl.DataFrame) -> list[Event]:
    """Return a `speak` event for each utterance in a log's `table`, with the words as its note.

    A voice that is nobody's is the room's.
    """
    if "end" not in table.columns:
        return []
    rows = table.filter(pl.col("view") == SOUND, pl.col("time") >= 0).iter_rows(named=True)
    return [
        Event(row["time"], row["end"], row.get("speaker") or "room", "speak", note=row.get("text") or "")
        for row in rows
    ]
