"""An evaluation's plots, as SVG."""

import io
import warnings
from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle
from math import ceil
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from scbu.evals.grid import in_words
from scbu.evals.output.tables import TITLES
from scbu.records.evaluation import Difference, Evaluation, Score

_STYLE: Any = {
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "scbu",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e3e7ec",
}
_BLUE, _GREY, _RUST = "#1d4f91", "#6b7482", "#9a3412"
_ALONG = {"shots": "Labelled examples", "threshold": "Emotion threshold"}
_LONGEST_NAME = 70


def figures_of(found: Evaluation) -> dict[str, tuple[str, bytes]]:
    """By file name: a description, and the picture."""
    # The page's own fonts draw the text, so letters that matplotlib's lack are no fault.
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        drawn = {}
        if found.differences:
            drawn["differences"] = "Each child's value, and the group's mean", _groups(found.differences)
        for factor, words in _ALONG.items():
            if len({row.settings[factor] for row in found.configurations} - {None}) > 1:
                drawn[factor] = f"{words}: results, with 95% intervals", _curves(found, factor)
        drawn["results"] = "Each row's results, with 95% intervals", _dots([*found.configurations, *found.baselines])
        return {name: (words, _svg(figure, words, found.simulated)) for name, (words, figure) in drawn.items()}


def _dots(rows: Sequence[Score]) -> Figure:
    figure = Figure((11, 1.1 + 0.24 * len(rows)), layout="constrained")
    for column, (axes, (key, title)) in enumerate(zip(figure.subplots(1, 4), TITLES.items(), strict=True)):
        colours = [_BLUE if row.settings else _GREY for row in rows]
        values, lows, highs = _series(rows, key)
        axes.hlines(range(len(rows)), lows, highs, colours)
        axes.scatter(values, range(len(rows)), 18, colours, clip_on=False)
        axes.set(title=f"{title} (%)", xlim=(0, 100), ylim=(len(rows) - 0.5, -0.5), xticks=[0, 50, 100], yticks=[])
        axes.grid(axis="x")
        if column == 0:
            axes.set_yticks(range(len(rows)), [_short(row.name) for row in rows])
    return figure


def _curves(found: Evaluation, factor: str) -> Figure:
    lines = defaultdict(list)
    for row in (row for row in found.configurations if row.settings[factor] is not None):
        before, _, after = row.name.rpartition(f", {in_words(factor, row.settings[factor])}")
        lines[before + after].append(row)
    figure = Figure((11, 3.4 + 0.2 * ceil((len(lines) + 4) / 3)), layout="constrained")
    for axes, (key, title) in zip(figure.subplots(1, 4, sharey=True), TITLES.items(), strict=True):
        for name, rows in lines.items():
            rows.sort(key=lambda row: float(row.settings[factor] or 0))
            along, (values, lows, highs) = [row.settings[factor] for row in rows], _series(rows, key)
            (line,) = axes.plot(along, values, "o-", markersize=4, label=_short(name))
            axes.fill_between(along, lows, highs, color=line.get_color(), alpha=0.1, linewidth=0)
        for row, dashes in zip(found.baselines, cycle([":", "--", "-.", "-"]), strict=False):
            axes.axhline(_series([row], key)[0][0], color=_GREY, linestyle=dashes, linewidth=0.9, label=row.name)
        axes.set(title=f"{title} (%)", xlabel=_ALONG[factor], ylim=(-3, 103))
    figure.legend(
        axes.lines, [line.get_label() for line in axes.lines], loc="outside lower center", ncols=3, frameon=False
    )
    return figure


def _groups(differences: Sequence[Difference]) -> Figure:
    height = ceil(len(differences) / 5)
    figure, jitter = Figure((11, 0.4 + 2 * height), layout="constrained"), np.random.default_rng(0)
    for place, each in enumerate(differences, 1):
        axes = figure.add_subplot(height, 5, place)
        for at, (group, colour) in enumerate(((each.td, _BLUE), (each.asd, _RUST))):
            axes.scatter(at + jitter.uniform(-0.2, 0.2, group.n), group.values, 8, colour, alpha=0.5, linewidths=0)
            axes.hlines([] if group.mean is None else [group.mean], at - 0.35, at + 0.35, "black")
        axes.set(title=_short(each.measure), xlim=(-0.6, 1.6), xticks=[0, 1], xticklabels=["TD", "ASD"])
    return figure


def _series(rows: Sequence[Score], key: str) -> Any:
    """Values, and their intervals' two ends, in per cent."""
    return 100 * np.array([(getattr(row, key), *row.intervals.get(key, (None, None))) for row in rows], float).T


def _short(name: str) -> str:
    printable = "".join(letter for letter in name if letter.isprintable())
    return printable if len(printable) <= _LONGEST_NAME else f"{printable[:30]}...{printable[-37:]}"


def _svg(figure: Figure, words: str, simulated: bool) -> bytes:
    figure.suptitle(f"SIMULATED children, not clinical accuracy. {words}" if simulated else words)
    figure.savefig(picture := io.BytesIO(), format="svg", metadata={"Date": None})
    return picture.getvalue()
