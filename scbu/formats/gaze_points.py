"""Gaze, frame by frame: a table of `time,x,y`, or the eyes in OpenFace's output."""

import re
from pathlib import Path

import polars as pl

from scbu.formats import faces
from scbu.formats.cells import NO_VALUE, RULES_OUT, from_cell
from scbu.formats.source import MAX_BYTES, Source, unpack
from scbu.formats.table import TOP, Header, Table, find_header
from scbu.formats.unknown_columns import decides_rows, refusal
from scbu.util.errors import InputError
from scbu.util.files import check_size, read_bytes

_TOBII_TIME = tuple(f"recording timestamp{unit}" for unit in ("", " [μs]", " [us]"))
_MICROSECONDS = re.compile(r".*[ (\[][μu]s[)\]]?")


def _axis(name: str) -> tuple[str, ...]:
    """Return an axis's headings: plain, Tobii's, and EyeLink's for both eyes together."""
    tobii = (f"gaze point {name}{unit}" for unit in ("", " [dacs px]", " [px]", " [mcs norm]"))
    return name, f"gaze {name}", *tobii, f"gazepoint{name} (adcspx)", f"gazepoint{name}", f"average gaze {name}"


_REQUIRED = {
    "time": ("time", "t", "timestamp", "seconds", *_TOBII_TIME, "recordingtimestamp"),
    "x": _axis("x"),
    "y": _axis("y"),
}
_OPTIONAL = {
    "confidence": ("confidence",),
    "faces": ("faces",),
    "valid": ("valid", "success"),
    "stimulus": ("stimulus", "presented stimulus name", "medianame"),
    "left": ("validity left", "validityleft"),
    "right": ("validity right", "validityright"),
}
_LOST = {*NO_VALUE, "."}
"""EyeLink writes a dot where it has lost the eye."""
_INVALID = ("invalid", "4")
"""Tobii's word for an eye that it did not find, and its older code."""
_FLAGS = {"true": "1", "yes": "1", "valid": "1", "false": "0", "no": "0", "invalid": "0"}
_OPENFACE = ("timestamp", "success", "face id", "gaze 0 x", "gaze 1 x", "gaze 0 y", "gaze 1 y")


def read_table(path: Path) -> pl.DataFrame | None:
    """Read `time`, `x`, `y` and the optional columns from `path`, or return None if it is no table of gaze points.

    A cell without a value is null.
    """
    found = [(source, header) for source in _sources(path) if (header := find_header(source, *_REQUIRED.values()))]
    # py-feat gives a head's position as X and Y, and a log saved as text gives the place on the floor.
    found = [pair for pair in found if pair[1].find("facescore", "yaw") is None]
    if not found:
        return None
    check_size(path.stat().st_size, MAX_BYTES, path)
    if len(found) > 1:
        raise InputError(f"{path}: {len(found)} sheets hold gaze points; keep one recording in a file")
    source, header = found[0]
    columns = {key: header.find(*names) for key, names in (_REQUIRED | _OPTIONAL).items()}
    if twice := [at for at in columns.values() if at is not None and header.columns.count(header.columns[at]) > 1]:
        raise InputError(f"{path}: two columns are headed '{header.columns[twice[0]]}'")
    added = {f"column {at}": at for at, name in enumerate(header.columns) if decides_rows(name)}
    added = {key: at for key, at in added.items() if at not in columns.values()}
    columns |= added
    table = Table(source, header)
    with table.reading():
        cells = [(table.row, *row) for row in table.rows(*columns.values(), essential=3)]
    if not cells:
        raise InputError(f"{path}: there are no rows under the header")
    rows = pl.DataFrame(cells, {"row": pl.Int64, **dict.fromkeys(columns, pl.String)}, orient="row")
    for key, at in added.items():
        values = rows[key].str.to_lowercase()
        # A name may stand in the first row alone, whereas a mark in some rows rules them out.
        if (values if RULES_OUT.fullmatch(header.columns[at]) else values.filter(values != "")).n_unique() > 1:
            raise InputError(f"{path}: {refusal(header.headings[at])}")
    eyes = [pl.col(eye).str.to_lowercase().is_in(_INVALID) for eye in ("left", "right") if columns[eye] is not None]
    if eyes:
        rows = rows.with_columns(valid=pl.when(pl.all_horizontal(eyes)).then(pl.lit("0")).otherwise("valid"))
    return pl.DataFrame(
        [
            _times(rows, table, header),
            *(_numbers(rows, name, path) for name in ("x", "y", "confidence", "faces", "valid")),
            rows["stimulus"].replace({name: from_cell(name) for name in rows["stimulus"].unique()}),
        ]
    )


def openface_eyes(path: Path) -> pl.DataFrame:
    """Read each face's gaze from OpenFace's output at `path`.

    The columns are `time`, `person`, `gaze_yaw` and `gaze_pitch` as a log has them, and the number of `faces`.
    """
    source, header = next((s, header) for s in _sources(path) if (header := find_header(s, ("timestamp",))))
    rows = faces.read_columns(source, header, [*_OPENFACE, "pose tx", "pose ty", "pose tz"]).filter(success=1)

    def angle(axis: str) -> pl.Expr:
        """Return the gaze along `axis` from the line to the camera. OpenFace measures from the camera's axis."""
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
    with table.reading(whole=True):
        seconds = _numbers(rows, "time", table.source.name) / _per_second(header, column)
    if seconds.has_nulls():
        raise InputError(f"{table.source.name}, row {rows['row'].filter(seconds.is_null())[0]}: the time is missing")
    return seconds


def _per_second(header: Header, column: int | None) -> int:
    assert column is not None
    name = header.columns[column]
    if _MICROSECONDS.fullmatch(name):
        return 1_000_000
    if name == "recording timestamp" and not header.unit(column):
        raise ValueError("Tobii writes milliseconds or microseconds; add [ms] or [us] to 'Recording timestamp'")
    # Tobii Studio and EyeLink write milliseconds, and do not say so.
    is_milliseconds = name == "recordingtimestamp" or header.find("average gaze x") is not None
    return 1000 if (header.unit(column) or ("ms" if is_milliseconds else "s")) == "ms" else 1


def _numbers(rows: pl.DataFrame, name: str, file: object) -> pl.Series:
    text = rows[name].str.to_lowercase().str.replace_many([",", "\u2212"], [".", "-"])
    values = (text.replace(_FLAGS) if name == "valid" else text).cast(pl.Float64, strict=False)
    bad = rows.filter(~text.is_in(_LOST) & ~values.is_finite().fill_null(False))
    if bad.height:
        raise InputError(f"{file}, row {bad['row'][0]}: {name} is '{bad[name][0][:40]}', which is not a number")
    return values.fill_nan(None)
