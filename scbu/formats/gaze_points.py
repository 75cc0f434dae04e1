"""Gaze, frame by frame: a table of `time,x,y`, or the eyes in OpenFace's output."""

from pathlib import Path

import polars as pl

from scbu.errors import InputError
from scbu.files import check_size, read_bytes
from scbu.formats import faces
from scbu.formats.cells import NO_VALUE, from_cell
from scbu.formats.source import MAX_BYTES, Source, unpack
from scbu.formats.table import TOP, Header, Table, find_header

_REQUIRED = {"time": ("time", "t", "timestamp", "seconds"), "x": ("x", "gaze x"), "y": ("y", "gaze y")}
_OPTIONAL = {
    "confidence": ("confidence",),
    "faces": ("faces",),
    "valid": ("valid", "success"),
    "stimulus": ("stimulus",),
    "child": ("child", "participant", "subject", "child id", "participant id", "subject id"),
}
_FLAGS = {"true": "1", "yes": "1", "false": "0", "no": "0"}
_OPENFACE = ("timestamp", "success", "face id", "gaze 0 x", "gaze 1 x", "gaze 0 y", "gaze 1 y")


def read_table(path: Path) -> pl.DataFrame | None:
    """`time`, `x`, `y` and the optional columns, null where there is no value. None if the file is no such table."""
    found = [(source, header) for source in _sources(path) if (header := find_header(source, *_REQUIRED.values()))]
    # py-feat gives a head's position as X and Y, and a log saved as text gives the place on the floor.
    if not (found := [pair for pair in found if pair[1].find("facescore", "yaw") is None]):
        return None
    check_size(path.stat().st_size, MAX_BYTES, path)
    if len(found) > 1:
        raise InputError(f"{path}: {len(found)} sheets hold gaze points; keep one recording in a file")
    source, header = found[0]
    columns = {key: header.find(*names) for key, names in (_REQUIRED | _OPTIONAL).items()}
    if twice := [at for at in columns.values() if at is not None and header.columns.count(header.columns[at]) > 1]:
        raise InputError(f"{path}: two columns are headed '{header.columns[twice[0]]}'")
    with (table := Table(source, header)).reading():
        cells = [(table.row, *row) for row in table.rows(*columns.values(), essential=3)]
    if not cells:
        raise InputError(f"{path}: there are no rows under the header")
    rows = pl.DataFrame(cells, {"row": pl.Int64, **dict.fromkeys(columns, pl.String)}, orient="row")
    if rows["child"].replace("", None).drop_nulls().str.to_lowercase().n_unique() > 1:
        raise InputError(f"{path}: holds several children; give each a file, and a row in the cohort")
    return pl.DataFrame(
        [
            _times(rows, table, header),
            *(_numbers(rows, name, path) for name in ("x", "y", "confidence", "faces", "valid")),
            rows["stimulus"].replace({name: from_cell(name) for name in rows["stimulus"].unique()}),
        ]
    )


def openface_eyes(path: Path) -> pl.DataFrame:
    """Each face's `gaze_yaw` and `gaze_pitch` as a log has them, by `time` and `person`, and the number of `faces`."""
    source, header = next((s, header) for s in _sources(path) if (header := find_header(s, ("timestamp",))))
    rows = faces.read_columns(source, header, [*_OPENFACE, "pose tx", "pose ty", "pose tz"]).filter(success=1)

    def angle(axis: str) -> pl.Expr:
        """OpenFace measures from the camera's axis, and a log from the line between the face and the camera."""
        both_eyes = (pl.col(f"gaze 0 {axis}") + pl.col(f"gaze 1 {axis}")) / 2
        return (both_eyes.clip(-1, 1).arcsin() + pl.arctan2(f"pose t{axis}", "pose tz").fill_null(0)).degrees()

    person = pl.col("face id").fill_null(0).cast(pl.Int64, strict=False)
    eyes = rows.select(time="timestamp", person=person, gaze_yaw=angle("x"), gaze_pitch=-angle("y"))
    return eyes.unique(["time", "person"], keep="first").with_columns(faces=pl.len().over("time"))


def _sources(path: Path) -> list[Source]:
    if path.stat().st_size > MAX_BYTES:
        return [Source(read_bytes(path, TOP).decode("utf-8-sig", errors="replace"), str(path), file=path)]
    return [Source(text, str(path)) for text in unpack(path).values()]


def _times(rows: pl.DataFrame, table: Table, header: Header) -> pl.Series:
    column = header.find(*_REQUIRED["time"])
    if rows["time"].str.contains(r"[:s]").any():
        clock, times = table.clock(column), []
        with table.reading():
            for table.row, cell in rows.select("row", "time").iter_rows():
                times.append(clock(cell))
        return pl.Series("time", times)
    seconds = _numbers(rows, "time", table.source.name) / (1000 if header.unit(column) == "ms" else 1)
    if seconds.has_nulls():
        raise InputError(f"{table.source.name}, row {rows['row'].filter(seconds.is_null())[0]}: the time is missing")
    return seconds


def _numbers(rows: pl.DataFrame, name: str, file: object) -> pl.Series:
    text = rows[name].str.to_lowercase().str.replace_many([",", "\u2212"], [".", "-"])
    values = (text.replace(_FLAGS) if name == "valid" else text).cast(pl.Float64, strict=False)
    if (bad := rows.filter(~text.is_in(NO_VALUE) & ~values.is_finite().fill_null(False))).height:
        raise InputError(f"{file}, row {bad['row'][0]}: {name} is '{bad[name][0][:40]}', which is not a number")
    return values.fill_nan(None)
