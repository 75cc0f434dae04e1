"""Finds a workbook's rows that are hidden or struck through, which its cells' values do not show."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from scbu.formats.source import unzipped
from scbu.util.errors import InputError

_TRUE = ("1", "true")
_HIDDEN = re.compile(rb"""hidden=["'](1|true)""")
_FEWEST_CELLS = 3
"""A row with fewer is a title or a remark, and no event."""


def check_marks(path: Path, sheet: str) -> None:
    """Refuse a `sheet` of the workbook at `path` if one of its rows is hidden or struck through."""
    try:
        with zipfile.ZipFile(io.BytesIO(unzipped(path))) as archive:
            marked = next(_marked_rows(archive, sheet), None)
    except (KeyError, ValueError, ElementTree.ParseError) as error:
        raise InputError(f"{path}: not a readable workbook ({error})") from error
    if marked:
        raise InputError(
            f"{path}, sheet '{sheet}', {marked}, and would still count. "
            "Delete the rows that do not count, and show the others plainly"
        )


def _marked_rows(archive: zipfile.ZipFile, sheet: str) -> Iterator[str]:
    struck, content = _struck_styles(archive), archive.read(_part_of(archive, sheet))
    # Parsing is slow, and most sheets have neither mark.
    if not struck and not _HIDDEN.search(content):
        return
    number = 0
    for _, row in ElementTree.iterparse(io.BytesIO(content)):
        if row.tag.rpartition("}")[2] != "row":
            continue
        number = int(row.get("r", number + 1))
        filled = [cell for cell in row if len(cell)]
        if len(filled) >= _FEWEST_CELLS:
            if row.get("hidden") in _TRUE:
                yield f"row {number}: the row is hidden or filtered out"
            elif any(cell.get("s", "0") in struck for cell in filled):
                yield f"row {number}: a cell is struck through"
        row.clear()


def _struck_styles(archive: zipfile.ZipFile) -> set[str]:
    if "xl/styles.xml" not in archive.namelist():
        return set()
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    strikes = (font.find("{*}strike") for font in styles.iterfind("{*}fonts/{*}font"))
    fonts = {str(at) for at, strike in enumerate(strikes) if strike is not None and strike.get("val", "1") in _TRUE}
    return {str(at) for at, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")) if style.get("fontId") in fonts}


def _part_of(archive: zipfile.ZipFile, sheet: str) -> str:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
    parts = {
        each.attrib["name"]: targets[link]
        for each in book.iterfind("{*}sheets/{*}sheet")
        for key, link in each.items()
        if key.endswith("}id")
    }
    return str(PurePosixPath("/xl", parts[sheet])).lstrip("/")
