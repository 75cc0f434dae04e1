"""The eye-contact model's page of results, with its plots."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple

import numpy as np
import torch
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_curve
from torch import Tensor, nn

from scbu.methods.eye_contact.cross_validation import FoldResult, load_fold
from scbu.methods.eye_contact.episodes import ScoredRecording
from scbu.methods.eye_contact.network import Stream, TwoStreams
from scbu.methods.eye_contact.results import F1, STREAM_SETS, ClipResults, Row, mean_of
from scbu.methods.training.metrics import DASHES, Floats, plot_learning, plot_roc
from scbu.perception.plugin import Image
from scbu.perception.video import fusion
from scbu.records.eye_contact import STREAMS, EpisodeRule
from scbu.report.pages import FAINT, Page
from scbu.util import intervals

SYNTHETIC = "Synthetic: every figure is from rendered scenes. They show that the method runs, not clinical accuracy."
RECORDED = "Research use. These figures hold for this cohort, room and coding, and are not clinically validated."
_WORDS = {"f1": "F1", "auc": "AUC", "sd": "SD", "icc": "ICC", "rgb": "RGB"}


def headline(results: Row) -> str:
    """Return the main figures of the `results` in words."""
    fused, rival = results["clips"][-1]["f1"], results["against_best_view"][-1]
    verdict = "beats" if rival["difference"].low > 0 else "is not shown to beat"
    synthetic = "Synthetic scenes. " if results["synthetic"] else ""
    shuffled = "Control with shuffled labels. " if results["shuffled"] else ""
    return (
        f"{synthetic}{shuffled}"
        f"On held-out children, F1 for eye contact is {fused} with all views, which {verdict} {rival['against']}, at "
        f"{rival['its_f1']}, by a paired test over the folds. With children resampled, its lead over the view chosen "
        f"on validation is {results['pooled']['difference']['f1']}. "
        f"Always answering eye contact would score {results['pooled']['f1_if_always_contact']:.3f}. "
        f"In whole recordings, F1 for episodes is {results['episodes'][0]['f1']}."
    )


def fill_page(page: Page, results: Row, clips: ClipResults, fold_results: Sequence[FoldResult], frames: bool) -> None:
    """Add the `results` to the `page`, with plots of the `clips` and `fold_results`.

    Video frames are shown only with `frames`.
    """
    page.text(headline(results))
    page.table(_shown([results["data"]]))
    _clips(page, results, clips)
    _recordings(page, results, fold_results)
    if results["coders"]:
        page.heading("Agreement between coders")
        page.text("Cohen's kappa over each session's frames. A session in which neither coded any contact has none.")
        page.table(_shown(results["coders"]))

    page.heading("Grad-CAM")
    exported = fold_results[results["exported_fold"] - 1]
    words = (
        "Evidence for eye contact in two held-out clips, by stream and layer, with each view's score. Each map "
        "has its own scale. It shows what the score goes with, and not that the model measures gaze."
    )
    if not frames:
        words += " The frames are left out; --show-frames adds them."
    with page.figure(words, 10, 4 if frames else 3) as f:
        plot_grad_cam(f, load_fold(exported.file)[0], exported, frames)

    page.heading("Training")
    page.text(
        "The parts are training, validation and test. "
        f"model.onnx is fold {results['exported_fold']}'s model, which had the best F1 on validation."
    )
    page.table(_shown(results["folds"]))
    with page.figure("A line per fold, with a dot at the epoch that was kept.", 9, 4.2) as figure:
        plot_training(figure, fold_results)

    page.heading("Paired tests")
    page.text(
        "Two-sided t-tests of F1 over the five folds, not corrected for their number. Folds share training children, "
        "so p runs small. Cohen's d is of folds, and is no clinical effect size."
    )
    page.table(_shown(results["tests"]))


def _clips(page: Page, results: Row, clips: ClipResults) -> None:
    page.heading("Clips")
    page.text(
        "Means over five folds of children, with 95% intervals. Precision, recall and F1 are for eye contact unless "
        "they say other. A single view's figures are the mean over the views, each on the clips that it recorded."
    )
    for kind in ("eye contact", "other"):
        own = [key for key in results["clips"][0] if key.startswith("other") == (kind == "other")]
        page.table(_shown({key: row[key] for key in ("views", "streams", *own)} for row in results["clips"]))
    page.heading("Fusion against the best single view")
    page.table(_shown(results["against_best_view"]))
    with page.figure("Left: a dot per fold. Right: the mean over every way to lose views.") as figure:
        plot_views(figure, clips, results["episodes"])
    page.text("All held-out clips together, with intervals that resample children. Kappa is against the coding.")
    columns = {key: figures for key, figures in results["pooled"].items() if isinstance(figures, dict)}
    rows = ({"figure": name, **{key: own[name] for key, own in columns.items()}} for name in columns["all_views"])
    page.table(_shown({**row, "figure": _WORDS.get(row["figure"], row["figure"])} for row in rows))
    with page.figure("All held-out clips.") as figure:
        plot_curves(figure, clips)


def _recordings(page: Page, results: Row, fold_results: Sequence[FoldResult]) -> None:
    page.heading("Episodes in whole recordings")
    page.text(
        "The model is not told where clips begin. An episode is found if it and a coded one share over half of the "
        "time that either lasts. Smoothing and thresholds were chosen on each fold's validation children."
    )
    page.table(_shown(results["episodes"]))
    coder = results["against_coder"]
    page.text("Moment by moment against the coding, with all views. Onsets are in seconds, and ICCs are over sessions.")
    page.table(_shown([{key: coder["steps"][key] for key in ("kappa", "f1", "sensitivity", "specificity")}]))
    page.table(_shown([{key: value for key, value in coder.items() if key not in ("steps", "sessions")}]))
    firsts = [(*next(iter(fold_result.scans.items())), fold_result.card.finding) for fold_result in fold_results]
    with page.figure("The first held-out recording of each fold.", 9, 5.5) as figure:
        plot_timelines(figure, firsts)
    with page.figure("Eye contact in each held-out recording.", 8, 3) as figure:
        plot_totals(figure, coder["sessions"])


def _shown(rows: Iterable[Row]) -> list[Row]:
    return [{_heading(key): value for key, value in row.items()} for row in rows]


def _heading(key: str) -> str:
    words = " ".join(_WORDS.get(word, word) for word in key.split("_"))
    return words if len(words) == 1 else words[0].upper() + words[1:]


def plot_views(figure: Figure, clips: ClipResults, episodes: Sequence[Row]) -> None:
    """Draw on `figure` each view's F1 beside their fusion's, and what `clips` and `episodes` lose with each view."""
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


def plot_curves(figure: Figure, clips: ClipResults) -> None:
    """Draw on `figure` the ROC and precision curves of the `clips`, since an ROC flatters a model of something rare."""
    roc, precision = figure.subplots(1, 2)
    fused = {f"All views, {name}": fusion.fuse(clips.scores[:, own]) for name, own in STREAM_SETS.items()}
    named = {**fused, "Best view on validation": clips.best_view}
    seen = {name: (clips.labels[np.isfinite(scores)], scores[np.isfinite(scores)]) for name, scores in named.items()}
    plot_roc(roc, seen)
    for pair, dashes in zip(seen.values(), DASHES, strict=True):
        precision.plot(*precision_recall_curve(*pair)[1::-1], dashes)
    precision.set(xlabel="Recall", ylabel="Precision", ylim=roc.get_ylim(), aspect=1)


def plot_training(figure: Figure, fold_results: Sequence[FoldResult]) -> None:
    """Draw on `figure` the loss and validation AUC of each of the `fold_results`."""
    for name, (loss, auc) in zip(STREAMS, figure.subplots(len(STREAMS), 2), strict=True):
        plot_learning(loss, auc, (fold_result.card.histories[name] for fold_result in fold_results), name)


def plot_timelines(figure: Figure, scans: Sequence[tuple[int, ScoredRecording, EpisodeRule]]) -> None:
    """Draw on `figure` the fused score through each of the `scans`, over the coded and the found episodes."""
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


def plot_totals(figure: Figure, sessions: Sequence[Row]) -> None:
    """Draw on `figure` the found against the coded eye contact, with a point for each of the `sessions`."""
    measures: dict[str, Callable[[list[intervals.Span]], float]] = {"Episodes": len, "Seconds": intervals.length}
    for axes, (name, measure) in zip(figure.subplots(1, 2), measures.items(), strict=True):
        axes.scatter(*([measure(row[side]) for row in sessions] for side in ("coded", "found")), alpha=0.5)
        axes.axline((0, 0), slope=1, color=FAINT, linewidth=0.8)
        axes.set(xlabel=f"{name}, coded", ylabel=f"{name}, found")


def plot_grad_cam(figure: Figure, model: TwoStreams, fold_result: FoldResult, frames: bool) -> None:
    """Draw on `figure` the `model`'s Grad-CAM for the middle of a `fold_result`'s first test clip of each kind.

    The pictures are shown only with `frames`, and so is the first layer's map, which is itself a likeness.
    """
    layers = [("rgb", "last"), ("flow", "last")]
    if frames:
        layers.insert(0, ("rgb", "first"))
    for part, contact in zip(figure.subfigures(1, 2, squeeze=False)[0], (True, False), strict=True):
        number, clip = next((n, clip) for n, clip in enumerate(fold_result.clips) if clip.contact == contact)
        part.suptitle("Eye contact" if contact else "Other")
        grid = part.subplots(len(layers), len(clip.views), squeeze=False, subplot_kw={"xticks": [], "yticks": []})
        for column, (view, (frame_cache, own)) in zip(grid.T, clip.views.items(), strict=True):
            middle = int(own[len(own) // 2])
            column[0].set_title(f"view {view + 1}: {fold_result.scores[view, :, number].mean():.2f}", fontsize=8)
            for axes, (name, layer) in zip(column, layers, strict=True):
                stream = model.streams[name]
                heat = heat_map(stream, stream.ends[layer], frame_cache.snippet(name, middle))
                if frames:
                    axes.imshow(frame_cache.snippet("rgb", middle).transpose(1, 2, 0), extent=(0, 1, 0, 1))
                shade = {"cmap": "inferno", "vmin": 0, "vmax": 1, "interpolation": "bilinear"}
                axes.imshow(heat, extent=(0, 1, 0, 1), alpha=0.55 if frames else 1, **shade)
        for axes, (name, layer) in zip(grid[:, 0], layers, strict=True):
            axes.set_ylabel(f"{name}, {layer}")


def heat_map(stream: Stream, layer: nn.Module, snippet: Image) -> Floats:
    """Return the Grad-CAM of a `stream`'s `layer` for a `snippet`, from 0 to 1, or all 0.

    That is the layer's activations, each weighed by the logit's mean gradient on it.
    """
    seen: list[Tensor] = []

    def keep(_: nn.Module, inputs: object, output: Tensor) -> Tensor:
        # The fixed layers record no gradients, so the graph starts here.
        seen.append(output.detach().requires_grad_())
        return seen[0].clone()

    with layer.register_forward_hook(keep):
        logit = stream.cpu().eval()(torch.from_numpy(snippet)[None])
    (gradient,) = torch.autograd.grad(logit.sum(), seen)
    heat = (gradient.mean((2, 3), keepdim=True) * seen[0].detach()).sum(1)[0].relu()
    return (heat / heat.max().clamp(min=1e-12)).double().numpy()
