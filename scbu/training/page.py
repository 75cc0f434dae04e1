"""A method's results: one page with its plots, and the same figures as JSON."""

import base64
import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
from matplotlib.colors import TABLEAU_COLORS
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from pydantic_core import to_json
from sklearn.metrics import roc_curve

from scbu import templating
from scbu.errors import InputError
from scbu.files import check_output, write_private

_STYLE: Any = {"text.parse_math": False, "font.size": 9, "axes.spines.top": False, "axes.spines.right": False}
_MARK = b'<meta name="generator" content="SCBU">'


class Page:
    """Add to it in reading order. All text is escaped."""

    def __init__(self, folder: Path, title: str, notice: str) -> None:
        """Refuses a folder that cannot be written, so make the page before any slow work."""
        self.folder, self._title, self._notice = folder, title, notice
        self._parts: list[tuple[str, Any]] = []
        check_output([index := folder / "index.html"], [])
        if index.exists() and _MARK not in index.read_bytes():
            raise InputError(f"{index}: another page is there, and it would be replaced; write somewhere else")

    def heading(self, words: str) -> None:
        """Start a section."""
        self._parts.append(("heading", words))

    def text(self, words: str) -> None:
        """A paragraph."""
        self._parts.append(("text", words))

    def table(self, rows: Sequence[Mapping[str, object]]) -> None:
        """Each row maps headings to cells. Floats get three decimals."""
        cells = [{key: f"{v:.3f}" if isinstance(v, float) else str(v) for key, v in row.items()} for row in rows]
        self._parts += [("table", cells)] if cells else []

    @contextmanager
    def figure(self, words: str, width: float = 9, height: float = 3.4) -> Iterator[Figure]:
        """A figure to draw on, in inches. The words are its caption."""
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")
            yield (figure := Figure((width, height), layout="constrained"))
            figure.savefig(picture := io.BytesIO(), format="png", dpi=130)
        self._parts.append(("figure", (words, round(width * 100), base64.b64encode(picture.getvalue()).decode())))

    def roc(self, words: str, curves: Mapping[str, tuple[ArrayLike, ArrayLike]]) -> None:
        """ROC curves, each from its labels and scores."""
        with self.figure(words, 6.5, 4) as figure:
            axes = figure.subplots()
            axes.set_prop_cycle(color=list(TABLEAU_COLORS)[:8], linestyle=["-", "--", "-.", ":"] * 2)
            for name, (labels, scores) in curves.items():
                axes.plot(*roc_curve(labels, scores)[:2], label=name)
            axes.plot([0, 1], [0, 1], color="#b9c0ca", linewidth=0.8, linestyle="-")
            axes.set(xlabel="1 - specificity", ylabel="Sensitivity", aspect=1)
            figure.legend(loc="outside right center", frameon=False)

    def write(self, results: object) -> Path:
        """Write `index.html`, and the results as `results.json`. Returns the page's path."""
        loader = jinja2.FileSystemLoader([Path(__file__).parent / "templates", *templating.SHIPPED])
        template = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True).get_template("page.html.j2")
        write_private(self.folder / "results.json", to_json(results, indent=2, inf_nan_mode="null") + b"\n")
        page = template.render(title=self._title, notice=self._notice, parts=self._parts)
        write_private(self.folder / "index.html", page)
        return self.folder / "index.html"
