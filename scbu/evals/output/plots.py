"""An evaluation's plots."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle
from math import ceil
from typing import Any

import numpy as np

from scbu.evals.grid import in_words
from scbu.evals.output.tables import TITLES
from scbu.evals.records.evaluation import Difference, Evaluation, Score
from scbu.report.pages import Page

_BLUE, _GREY, _RUST = "#1d4f91", "#6b7482", "#9a3412"
_ALONG = {"shots": "Labelled examples", "threshold": "Emotion threshold"}
_LONGEST_NAME = 70


def draw(page: Page, found: Evaluation, table: str) -> None:
    """Add to `page` the plots of `found` that go with the table named `table`."""
    if table == "differences":
        _groups(page, found.differences)
    elif table == "results":
        for factor in _ALONG:
            if len({row.settings[factor] for row in found.configurations} - {None}) > 1:
                _curves(page, found, factor)
        _dots(page, [*found.configurations, *found.baselines])


def _dots(page: Page, rows: Sequence[Score]) -> None:
    words, colours = "Each row's results, with 95% intervals", [_BLUE if row.settings else _GREY for row in rows]
    with page.figure(words, 11, 1.1 + 0.24 * len(rows), "figures/results.svg") as figure:
        for axes, (key, title) in zip(figure.subplots(1, 4), TITLES.items(), strict=True):
            values, lows, highs = _series(rows, key)
            axes.hlines(range(len(rows)), lows, highs, colours)
            axes.scatter(values, range(len(rows)), 18, colours, clip_on=False)
            axes.set(title=f"{title} (%)", xlim=(0, 100), ylim=(len(rows) - 0.5, -0.5), xticks=[0, 50, 100], yticks=[])
            axes.grid(axis="x")
        figure.axes[0].set_yticks(range(len(rows)), [_short(row.name) for row in rows])


def _curves(page: Page, found: Evaluation, factor: str) -> None:
    lines = defaultdict(list)
    for row in (row for row in found.configurations if row.settings[factor] is not None):
        before, _, after = row.name.rpartition(f", {in_words(factor, row.settings[factor])}")
        lines[before + after].append(row)
    words, height = f"{_ALONG[factor]}: results, with 95% intervals", 3.4 + 0.2 * ceil((len(lines) + 4) / 3)
    with page.figure(words, 11, height, f"figures/{factor}.svg") as figure:
        for axes, (key, title) in zip(figure.subplots(1, 4, sharey=True), TITLES.items(), strict=True):
            for name, rows in lines.items():
                rows.sort(key=lambda row: float(row.settings[factor] or 0))
                along, (values, lows, highs) = [row.settings[factor] for row in rows], _series(rows, key)
                (line,) = axes.plot(along, values, "o-", markersize=4, label=_short(name))
                axes.fill_between(along, lows, highs, color=line.get_color(), alpha=0.1, linewidth=0)
            for row, dashes in zip(found.baselines, cycle([":", "--", "-.", "-"]), strict=False):
                axes.axhline(_series([row], key)[0][0], color=_GREY, linestyle=dashes, linewidth=0.9, label=row.name)
            axes.set(title=f"{title} (%)", xlabel=_ALONG[factor], ylim=(-3, 103))
        figure.legend(axes.lines, [line.get_label() for line in axes.lines], loc="outside lower center", ncols=3)


def _groups(page: Page, differences: Sequence[Difference]) -> None:
    words, height = "Each child's value, and the group's mean", ceil(len(differences) / 5)
    jitter = np.random.default_rng(0)
    with page.figure(words, 11, 0.4 + 2 * height, "figures/differences.svg") as figure:
        for place, each in enumerate(differences, 1):
            axes = figure.add_subplot(height, 5, place)
            for at, (group, colour) in enumerate(((each.td, _BLUE), (each.asd, _RUST))):
                axes.scatter(at + jitter.uniform(-0.2, 0.2, group.n), group.values, 8, colour, alpha=0.5, linewidths=0)
                axes.hlines([] if group.mean is None else [group.mean], at - 0.35, at + 0.35, "black")
            axes.set(title=_short(each.measure), xlim=(-0.6, 1.6), xticks=[0, 1], xticklabels=["TD", "ASD"])


def _series(rows: Sequence[Score], key: str) -> Any:
    """Return one figure of each row, and its interval's two ends, in per cent."""
    return 100 * np.array([(getattr(row, key), *row.intervals.get(key, (None, None))) for row in rows], float).T


def _short(name: str) -> str:
    printable = "".join(letter for letter in name if letter.isprintable())
    return printable if len(printable) <= _LONGEST_NAME else f"{printable[:30]}...{printable[-37:]}"
