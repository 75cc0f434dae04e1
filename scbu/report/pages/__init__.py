"""A study's folder: one page of text, tables and plots, and the same figures as JSON."""

import base64
import io
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import jinja2
from pydantic_core import to_json

from scbu.records.cohort import FORMAT
from scbu.util import templating
from scbu.util.atomic import drafted_together, write_private
from scbu.util.errors import InputError
from scbu.util.files import check_output

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PAGE, RESULTS = "index.html", "results.json"
FAINT = "#b9c0ca"
_STYLE: Any = {
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "scbu",
    "font.size": 9,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e3e7ec",
}


class Link(NamedTuple):
    """A link to a file in the page's folder."""

    words: str
    file: str


def shown(cell: object) -> str:
    """Format a table's `cell` for people to read."""
    if cell is None or (isinstance(cell, float) and isnan(cell)):
        return "\u2013"
    if isinstance(cell, float):
        return f"{cell:.4g}"
    if type(cell) is int:  # Not a bool.
        return f"{cell:,}"
    return " ".join(format(cell).split())


def check_folder(folder: Path, kind: str, files: Iterable[str] = (), inputs: Iterable[Path | None] = ()) -> None:
    """Refuse, before any slow work, a folder that cannot be written or that holds another kind of results.

    Args:
        folder: Where the page will be written.
        kind: The command that writes it.
        files: The names of the other files that will be written there.
        inputs: The files that must not be replaced.
    """
    check_output([folder / name for name in (PAGE, RESULTS, *files)], inputs)
    ours = (folder / PAGE).is_file() and f'content="SCBU {kind},'.encode() in (folder / PAGE).read_bytes()
    for file in (folder / PAGE, folder / RESULTS):
        if file.exists() and not ours:
            raise InputError(f"{file}: not from an earlier `scbu {kind}`, and it would be replaced; write elsewhere")


@dataclass
class Page:
    """A page of results, to which parts are added in reading order. All text is escaped."""

    kind: str
    """The command that writes it."""
    title: str
    notice: str
    mark: str = ""
    """A warning such as SIMULATED. Each heading and plot repeats it, since those get copied out."""
    files: dict[str, str | bytes] = field(default_factory=dict)
    """The files to write beside the page, by name."""
    _parts: list[tuple[str, Any]] = field(default_factory=list)

    def heading(self, words: str) -> None:
        """Start a section with the heading `words`."""
        self._parts.append(("heading", words))

    def text(self, *words: str | Link) -> None:
        """Add a paragraph made of `words`, which are texts and links."""
        self._parts.append(("text", words))

    def table(self, rows: Iterable[Mapping[str, object]], folded_under: str = "") -> None:
        """Add a table whose `rows` map headings to cells. With `folded_under`, it opens on a click on that text."""
        if listed := list(rows):
            self._parts.append(("table", (listed, folded_under)))

    @contextmanager
    def figure(self, words: str, width: float = 9, height: float = 3.4, file: str = "") -> Iterator["Figure"]:
        """Yield a figure to draw on, and then add it to the page.

        Args:
            words: Its caption or, if it is saved as a file too, its title.
            width: Its width in inches.
            height: Its height in inches.
            file: A name under which to save it beside the page.
        """
        import matplotlib
        from matplotlib.figure import Figure

        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            # The browser's fonts draw the text, so letters that matplotlib's lack are no fault.
            warnings.filterwarnings("ignore", "Glyph")
            figure = Figure((width, height), layout="constrained")
            yield figure
            title = []
            if self.mark:
                title.append(f"{self.mark}, not clinical accuracy.")
            if file:
                title.append(words)
            if title:
                figure.suptitle(" ".join(title))
            metadata = {"Date": None, "Creator": self._generator}
            picture = io.BytesIO()
            figure.savefig(picture, format="svg", dpi=130, metadata=metadata)
        if file:
            self.files[file] = picture.getvalue()
        self._parts.append(("figure", (words, not file, width, base64.b64encode(picture.getvalue()).decode())))

    def write(self, folder: Path, results: object, is_outdated: Callable[[str], object] = lambda _: False) -> Path:
        """Write the page, its files and `results` as JSON into `folder`, and return the page's path.

        `is_outdated` picks, by name, an earlier run's files that no new one replaces. They are removed.
        """
        loader = jinja2.FileSystemLoader([Path(__file__).parent, *templating.SHIPPED])
        environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
        environment.filters["shown"] = shown
        template = environment.get_template("page.html.j2")
        page = template.render(page=self, parts=self._parts, generator=self._generator)
        figures = to_json(results, indent=2, inf_nan_mode="null") + b"\n"
        files: dict[str, str | bytes] = {**self.files, PAGE: page, RESULTS: figures}
        with drafted_together(folder, RESULTS, is_outdated) as temporary:
            for name, content in files.items():
                write_private(temporary / name, content)
        return folder / PAGE

    @property
    def _generator(self) -> str:
        return f"SCBU {self.kind}, format {FORMAT}"
