"""The result in words, for the terminal and the top of the page."""

from collections.abc import Iterator

from scbu.methods.gaze.records import GazeResult, GroupTest


def render_gaze(result: GazeResult) -> str:
    """The findings, the predictors' AUCs and the notes."""
    lines = [result.notice, "", *findings(result)]
    if prediction := result.prediction:
        lines += ["", f"AUC on {prediction.children} held-out children ({prediction.protocol}), with 95% intervals:"]
        lines += [f"  {each.name:<14} {each.figures['auc']}" for each in prediction.predictors]
        lines.append(prediction.verdict)
    return "\n".join([*lines, *[""] * bool(result.notes), *(f"Note: {note}" for note in result.notes)])


def findings(result: GazeResult) -> Iterator[str]:
    """Who was compared, and what differs."""
    groups = (f"{g.children} {g.label} children ({g.seconds / 60:.1f} min of usable gaze)" for g in result.groups)
    regroupings = "every regrouping" if result.exact else f"{result.options.permutations:,} permutations"
    yield f"{' and '.join(groups)}, compared by {regroupings} of the children."
    for name, tests in (("Areas", result.areas), ("Transitions", result.transitions)):
        differing = [_spelled(test) for test in sorted(tests, key=lambda test: test.p) if test.significant]
        found = f"{len(differing)} of {len(tests)} differ after Bonferroni's correction"
        yield f"{name}: {found if tests else 'too few to test'}{': ' * bool(differing)}{'; '.join(differing)}."


def _spelled(test: GroupTest) -> str:
    return f"{test.name} (ASD {test.asd:.1%}, TD {test.td:.1%}, adjusted p = {test.p_adjusted:.2g})"
