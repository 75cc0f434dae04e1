"""The table of coded recordings that an eye-contact model learns from."""

from pathlib import Path
from typing import NamedTuple

from scbu.errors import InputError
from scbu.formats.cells import CHILD_HEADINGS, NO_VALUE
from scbu.formats.source import Source, unpack
from scbu.formats.table import Header, Table, find_header
from scbu.formats.visit_yaml import beside, visit_file
from scbu.records.event import folded

MOST_ROWS = 5000
_HEADINGS = (("path",), CHILD_HEADINGS, ("label", "diagnosis", "group"), ("second coding",))


class Row(NamedTuple):
    """One recorded session."""

    path: Path
    child: str
    label: str
    """The child's group, or nothing."""
    second: Path | None
    """Another coder's coding of it."""


def read(file: Path) -> list[Row]:
    """The rows under `path` and, if they are there, `child`, `label` and `second coding`."""
    sources = [Source(text, str(file)) for text in unpack(file).values()]
    tables = [Table(source, header) for source in sources if (header := _header(source))]
    if len(tables) != 1:
        raise InputError(f"{file}: needs one table with a 'path' column, and has {len(tables)}")
    table, rows, labels = tables[0], dict[Path, Row](), dict[str, str]()
    columns = [table.header.find(*each) for each in _HEADINGS]
    with table.reading():
        for path, child, label, second in table.rows(*columns, essential=3):
            for (name, *_), column, cell in zip(_HEADINGS, columns, (path, child, label), strict=False):
                if column is not None and cell.lower() in NO_VALUE:
                    raise ValueError(f"there is nothing under '{name}'")
            if not (visit := beside(file, Path(path))).exists():
                raise ValueError(f"{visit}: no such file or folder")
            if (same := visit_file(visit).resolve()) in rows:
                raise ValueError(f"{path} is listed twice")
            # Spellings that may be one child are taken to be, so that no child is on both sides of a split.
            row = Row(visit, folded(child).casefold() or str(same), folded(label).upper(), None)
            if labels.setdefault(row.child, row.label) != row.label:
                raise ValueError("this child has another label in an earlier row")
            rows[same] = row if second.lower() in NO_VALUE else row._replace(second=beside(file, Path(second)))
    if not 0 < len(rows) <= MOST_ROWS:
        raise InputError(f"{file}: lists {len(rows)} visits, and must list from 1 to {MOST_ROWS}")
    return list(rows.values())


def _header(source: Source) -> Header | None:
    if found := find_header(source, ("path",)):
        return found
    # A table of one column has no separator to be found by.
    lines = (line.strip().strip('"').lower() for line in source.text.splitlines())
    return next((Header(n, ",", [line], [line]) for n, line in enumerate(lines, 1) if line == "path"), None)
