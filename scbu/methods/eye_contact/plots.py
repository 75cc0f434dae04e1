"""The figures on the page of results."""

from collections.abc import Callable, Sequence
from dataclasses import astuple

import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_curve

from scbu.methods.eye_contact.clip_results import STREAM_SETS, ClipResults, Row
from scbu.methods.eye_contact.episodes import Scan
from scbu.methods.eye_contact.gradcam import heat_map
from scbu.methods.eye_contact.network import TwoStreams
from scbu.methods.eye_contact.statistics import F1, mean_of
from scbu.methods.eye_contact.validating import Outcome
from scbu.methods.training import plots
from scbu.perception import fusion
from scbu.records.eye_contact import STREAMS, Finding
from scbu.report.pages import FAINT
from scbu.util import intervals


def views(figure: Figure, clips: ClipResults, episodes: Sequence[Row]) -> None:
    """Each view beside their fusion, and what is lost with each view that is missing."""
    left, right = figure.subplots(1, 2, sharey=True)
    folds = np.vstack([clips.single_views(), clips.per_fold(clips.any_of(clips.views))[:, F1]])
    names = [*(f"view {view + 1}" for view in range(clips.views)), "fused"]
    left.bar(names, mean_of(folds.T), color=[FAINT] * clips.views + ["C0"])
    left.plot(names, folds, ".", color="black")
    left.set(ylabel="F1 for eye contact", ylim=(0, 1.03))
    curves = {"clips": clips.by_view_count(), "episodes": {row["views"]: row["f1"] for row in episodes}}
    for (name, curve), style in zip(curves.items(), ("o-", "s--"), strict=True):
        value, low, high = np.transpose(list(map(astuple, curve.values())))
        right.plot(list(curve), value, style, label=name)
        right.fill_between(list(curve), low, high, alpha=0.15)
    right.set(xlabel="Views that are left", xticks=range(1, clips.views + 1))
    right.legend(loc="lower right")


def curves(figure: Figure, clips: ClipResults) -> None:
    """Precision beside the ROC, since an ROC flatters a model of something rare."""
    roc, precision = figure.subplots(1, 2)
    fused = {f"All views, {name}": fusion.fuse(clips.scores[:, own]) for name, own in STREAM_SETS.items()}
    named = {**fused, "Best view on validation": clips.best_view}
    seen = {name: (clips.labels[np.isfinite(scores)], scores[np.isfinite(scores)]) for name, scores in named.items()}
    plots.roc(roc, seen)
    for pair, dashes in zip(seen.values(), plots.DASHES, strict=True):
        precision.plot(*precision_recall_curve(*pair)[1::-1], dashes)
    precision.set(xlabel="Recall", ylabel="Precision", ylim=roc.get_ylim(), aspect=1)


def learning(figure: Figure, outcomes: Sequence[Outcome]) -> None:
    """A line per fold."""
    for name, (loss, auc) in zip(STREAMS, figure.subplots(len(STREAMS), 2), strict=True):
        plots.learning(loss, auc, (outcome.card.histories[name] for outcome in outcomes), name)


def timelines(figure: Figure, scans: Sequence[tuple[int, Scan, Finding]]) -> None:
    """The fused score through some recordings, over the coded and the found episodes."""
    for axes, (number, scan, finding) in zip(figure.subplots(len(scans), squeeze=False)[:, 0], scans, strict=True):
        score = fusion.fuse(fusion.consensus(scan.logits, finding.window))
        times = np.arange(len(score)) * scan.step
        axes.plot(times, score, color="black", linewidth=1, label="score")
        axes.plot(times, score - fusion.margins(scan.logits, finding), ":", color="grey", label="threshold")
        for row, (name, spans) in enumerate({"coded": scan.truth.contacts, "found": scan.found(finding)}.items()):
            bars = [(start, end - start) for start, end in spans]
            axes.broken_barh(bars, (-0.2 - 0.2 * row, 0.15), color=f"C{row}", label=name)
        axes.set(ylabel=f"Session {number + 1}", ylim=(-0.45, 1), yticks=[0, 1])
    axes.set(xlabel="Seconds")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center")


def totals(figure: Figure, sessions: Sequence[Row]) -> None:
    """A point per session."""
    measures: dict[str, Callable[[list[intervals.Span]], float]] = {"Episodes": len, "Seconds": intervals.length}
    for axes, (name, measure) in zip(figure.subplots(1, 2), measures.items(), strict=True):
        axes.scatter(*([measure(row[side]) for row in sessions] for side in ("coded", "found")), alpha=0.5)
        axes.axline((0, 0), slope=1, color=FAINT, linewidth=0.8)
        axes.set(xlabel=f"{name}, coded", ylabel=f"{name}, found")


def attention(figure: Figure, model: TwoStreams, outcome: Outcome, frames: bool) -> None:
    """Grad-CAM on the middle of the first test clip of each kind. A first layer's map is itself a likeness."""
    layers = [("rgb", "first")] * frames + [("rgb", "last"), ("flow", "last")]
    for part, contact in zip(figure.subfigures(1, 2, squeeze=False)[0], (True, False), strict=True):
        number, clip = next((n, clip) for n, clip in enumerate(outcome.clips) if clip.contact == contact)
        part.suptitle("Eye contact" if contact else "Other")
        grid = part.subplots(len(layers), len(clip.views), squeeze=False, subplot_kw={"xticks": [], "yticks": []})
        for column, (view, (film, own)) in zip(grid.T, clip.views.items(), strict=True):
            middle = int(own[len(own) // 2])
            column[0].set_title(f"view {view + 1}: {outcome.scores[view, :, number].mean():.2f}", fontsize=8)
            for axes, (name, layer) in zip(column, layers, strict=True):
                heat = heat_map(stream := model.streams[name], stream.ends[layer], film.snippet(name, middle))
                if frames:
                    axes.imshow(film.snippet("rgb", middle).transpose(1, 2, 0), extent=(0, 1, 0, 1))
                shade = {"cmap": "inferno", "vmin": 0, "vmax": 1, "interpolation": "bilinear"}
                axes.imshow(heat, extent=(0, 1, 0, 1), alpha=0.55 if frames else 1, **shade)
        for axes, (name, layer) in zip(grid[:, 0], layers, strict=True):
            axes.set_ylabel(f"{name}, {layer}")
