"""Reads and writes a behaviour log as `log.parquet`."""

import io
import json
import math
from dataclasses import replace
from pathlib import Path

import polars as pl
from pydantic import TypeAdapter

from scbu.records.base import MAX_SECONDS
from scbu.records.log import SOUND, Log
from scbu.records.notes import Noted
from scbu.util.errors import InputError
from scbu.util.files import check_size, read_bytes

_FORMAT = "1"
MAX_ROWS = 5_000_000
MAX_COLUMNS = 5000
MAX_UNPACKED = 2_000_000_000
_TIME_TO_TURN = 120
"""Seconds within which any child turns their head by more than three degrees."""
_NOTES = ("notes", "note_codes")
_TEXTS = TypeAdapter(list[str])
_CAMERAS = TypeAdapter(dict[str, tuple[float | None, float]])
_OPTIONAL = pl.Schema({"end": pl.Float64, "speaker": pl.String, "text": pl.String, "strained": pl.Boolean})
_RANGES = {"time": (-MAX_SECONDS, MAX_SECONDS), "smile": (0, 1), "valence": (-1, 1)}


def read(path: Path) -> Log:
    """Read the behaviour log at `path`, whether SCBU or another program wrote it."""
    read_bytes(path, 1)
    try:
        with path.open("rb") as file:
            metadata = pl.read_parquet_metadata(file)
        if metadata.get("scbu.format", _FORMAT) != _FORMAT:
            raise InputError(f"{path}: this release reads logs of format {_FORMAT} only; upgrade SCBU")
        table = _unpacked(path)
        if missing := {"time", "role"} - set(table.columns):
            raise InputError(f"{path}: not a behaviour log: it has no '{min(missing)}' column")
        if not table.schema["time"].is_numeric():
            raise InputError(f"{path}: 'time' must be a number of seconds")
        table = table.cast({name: kind for name, kind in _OPTIONAL.items() if name in table.columns})
        notes = {key: _TEXTS.validate_json(metadata[f"scbu.{key}"]) for key in _NOTES if f"scbu.{key}" in metadata}
        log = Log.of(table, Noted.model_validate(notes).notes)
        log = replace(log, cameras=_CAMERAS.validate_json(metadata.get("scbu.cameras", "{}")))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, ValueError) as error:
        problem = str(error).partition("\n")[0]
        raise InputError(f"{path}: not a readable behaviour log; it may be cut off ({problem})") from error
    if log.table.is_empty() or log.table["time"].has_nulls():
        raise InputError(f"{path}: the log has no rows, or rows without a time")
    for column, (low, high) in _RANGES.items():
        if not log.table[column].is_between(low, high).all():
            raise InputError(f"{path}: '{column}' must lie between {low} and {high}")
    if "scbu.format" not in metadata and _in_radians(log.table):
        raise InputError(f"{path}: 'yaw' never passes {math.pi:.1f}, so it looks like radians; write degrees")
    if "end" in log.table.columns:
        ends = pl.col("end").is_between("time", MAX_SECONDS).all(ignore_nulls=False)
        if not log.table.filter(view=SOUND).select(ends).item():
            raise InputError(f"{path}: an utterance has no 'end', or ends before it starts")
    for values in log.table.select(pl.selectors.float()):
        if values.is_infinite().any():
            raise InputError(f"{path}: '{values.name}' holds an infinite value; leave what was not measured null")
    return log


def _in_radians(table: pl.DataFrame) -> bool:
    seconds, widest = table.select(pl.col("time").max() - pl.col("time").min(), pl.col("yaw").abs().max()).row(0)
    return bool(seconds >= _TIME_TO_TURN and widest and widest <= math.pi)


def _unpacked(path: Path) -> pl.DataFrame:
    """Read a table whose size is first estimated from its top rows, since repeated values pack a thousandfold."""
    scan = pl.scan_parquet(path, glob=False)
    rows, columns = scan.select(pl.len()).collect().item(), len(scan.collect_schema())
    if rows > MAX_ROWS or columns > MAX_COLUMNS:
        raise InputError(f"{path}: more than the limit of {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns")
    top = scan.head(1000).collect()
    check_size(int(top.estimated_size() * rows / max(top.height, 1)), MAX_UNPACKED, f"{path}, unpacked")
    table = scan.collect()
    check_size(int(table.estimated_size()), MAX_UNPACKED, f"{path}, unpacked")
    return table


def write(log: Log) -> bytes:
    """Return `log` as Parquet, with its format version."""
    buffer = io.BytesIO()
    stored = {**Noted(notes=log.notes).model_dump(), "cameras": log.cameras}
    metadata = {"scbu.format": _FORMAT} | {f"scbu.{key}": json.dumps(value) for key, value in stored.items()}
    log.table.write_parquet(buffer, metadata=metadata)
    return buffer.getvalue()
