"""Generic captions of a visit: from a table of any video model's, or from a small model on this machine."""

from collections.abc import Sequence
from pathlib import Path

from scbu.formats.cells import from_cell
from scbu.formats.codings import Layout, one_coding
from scbu.formats.source import Source, unpack
from scbu.formats.table import Table, find_header
from scbu.pipeline.auto_coding import AutoCoder
from scbu.records.visit import CAPTIONER
from scbu.util.errors import InputError
from scbu.util.intervals import Span

_HEADINGS = (("start",), ("end",), ("caption", "text", "description"))
_MOST_CHARACTERS = 100_000


def captions_of(table: Path | None, machine: AutoCoder, trials: Sequence[Span]) -> list[tuple[Span, str]]:
    """Return the captions in `table` or, without one, caption the `trials` in the first video of `machine`'s visit."""
    if table:
        return _read(table, machine.loaded.visit.observation)
    if not machine.loaded.visit.videos:
        raise InputError(
            f"{machine.loaded.path}: has no video to caption; name a table in the cohort's 'captions' column"
        )
    return [(span, words) for span in trials if (words := _caption(machine, span))]


def _read(file: Path, observation: str | None) -> list[tuple[Span, str]]:
    source = Source(next(iter(unpack(file).values())), str(file), observation)
    header = find_header(source, *_HEADINGS)
    if not header:
        raise InputError(f"{file}: captions are a table with the columns start, end and caption")
    if len(source.text) > _MOST_CHARACTERS:
        raise InputError(f"{file}: more than the limit of {_MOST_CHARACTERS:,} characters of captions")
    table = Table(source, header)
    columns = [header.find(*names) for names in _HEADINGS]
    begins, ends = map(table.clock, columns[:2])
    # A caption has no actor, and is no code.
    layout = Layout(times=columns[:2], codes=[None], others=columns[2:])
    with table.reading():
        cells = one_coding(table, layout, essential=4)
        rows = [((begins(start), ends(end)), from_cell(words)) for start, end, _, words in cells if words]
    if not rows:
        raise InputError(f"{file}: holds no caption")
    return sorted(rows)


def _caption(machine: AutoCoder, span: Span) -> str:
    cameras = machine.cameras  # First, since it says so if the video extra is missing.
    from scbu.perception.captions import caption_scene

    return caption_scene(machine.loaded.visit.captions or CAPTIONER, cameras, span)
