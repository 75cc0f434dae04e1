"""The page of results."""

from collections.abc import Iterable, Sequence

from scbu.methods.eye_contact import plots
from scbu.methods.eye_contact.clip_results import ClipResults, Row
from scbu.methods.eye_contact.validating import Outcome, load_fold
from scbu.report.pages import Page

SYNTHETIC = "Synthetic: every figure is from rendered scenes. They show that the method runs, not clinical accuracy."
RECORDED = "Research use. These figures hold for this cohort, room and coding, and are not clinically validated."
_WORDS = {"f1": "F1", "auc": "AUC", "sd": "SD", "icc": "ICC", "rgb": "RGB"}


def headline(results: Row) -> str:
    """The main figures, in words."""
    fused, rival = results["clips"][-1]["f1"], results["against_best_view"][-1]
    verdict = "beats" if rival["difference"].low > 0 else "is not shown to beat"
    return (
        f"{'Synthetic scenes. ' * results['synthetic']}{'Control with shuffled labels. ' * results['shuffled']}"
        f"On held-out children, F1 for eye contact is {fused} with all views, which {verdict} {rival['against']}, at "
        f"{rival['its_f1']}, by a paired test over the folds. With children resampled, its lead over the view chosen "
        f"on validation is {results['pooled']['difference']['f1']}. "
        f"Always answering eye contact would score {results['pooled']['f1_if_always_contact']:.3f}. "
        f"In whole recordings, F1 for episodes is {results['episodes'][0]['f1']}."
    )


def present(page: Page, results: Row, clips: ClipResults, outcomes: Sequence[Outcome], frames: bool) -> None:
    """Add everything."""
    page.text(headline(results))
    page.table(_shown([results["data"]]))
    _clips(page, results, clips)
    _recordings(page, results, outcomes)
    if results["coders"]:
        page.heading("Agreement between coders")
        page.text("Cohen's kappa over each session's frames. A session in which neither coded any contact has none.")
        page.table(_shown(results["coders"]))

    page.heading("Grad-CAM")
    exported = outcomes[results["exported_fold"] - 1]
    words = (
        "Evidence for eye contact in two held-out clips, by stream and layer, with each view's score. Each map "
        "has its own scale. It shows what the score goes with, and not that the model measures gaze."
    )
    with page.figure(words + " The frames are left out; --show-frames adds them." * (not frames), 10, 3 + frames) as f:
        plots.attention(f, load_fold(exported.file)[0], exported, frames)

    page.heading("Training")
    page.text(
        "The parts are training, validation and test. "
        f"model.onnx is fold {results['exported_fold']}'s model, which had the best F1 on validation."
    )
    page.table(_shown(results["folds"]))
    with page.figure("A line per fold, with a dot at the epoch that was kept.", 9, 4.2) as figure:
        plots.learning(figure, outcomes)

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
        plots.views(figure, clips, results["episodes"])
    page.text("All held-out clips together, with intervals that resample children. Kappa is against the coding.")
    columns = {key: figures for key, figures in results["pooled"].items() if isinstance(figures, dict)}
    rows = ({"figure": name, **{key: own[name] for key, own in columns.items()}} for name in columns["all_views"])
    page.table(_shown({**row, "figure": _WORDS.get(row["figure"], row["figure"])} for row in rows))
    with page.figure("All held-out clips.") as figure:
        plots.curves(figure, clips)


def _recordings(page: Page, results: Row, outcomes: Sequence[Outcome]) -> None:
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
    firsts = [(*next(iter(outcome.scans.items())), outcome.card.finding) for outcome in outcomes]
    with page.figure("The first held-out recording of each fold.", 9, 5.5) as figure:
        plots.timelines(figure, firsts)
    with page.figure("Eye contact in each held-out recording.", 8, 3) as figure:
        plots.totals(figure, coder["sessions"])


def _shown(rows: Iterable[Row]) -> list[Row]:
    return [{_heading(key): value for key, value in row.items()} for row in rows]


def _heading(key: str) -> str:
    words = " ".join(_WORDS.get(word, word) for word in key.split("_"))
    return words if len(words) == 1 else words[0].upper() + words[1:]
