"""What differs between two assessments of one visit."""

from collections.abc import Iterator

from scbu.records import Assessment, Trial, clock
from scbu.report.wording import HEADLINES, VOTES, outcome


def changes_between(before: Assessment, after: Assessment) -> list[str]:
    """Return a sentence for the result, and for each trial, count and vote that differs from `before` to `after`."""
    old, new = HEADLINES[before.result], HEADLINES[after.result]
    lines = ["The result is the same." if old == new else f"The result was “{old}”, and is now “{new}”."]
    lines += _trials(before.trials, after.trials)
    counts = {count.domain: f"{count.shown} of {count.judged}" for count in before.counts}
    for count in after.counts:
        was = counts.get(count.domain, "not counted")
        now = f"{count.shown} of {count.judged}"
        if was != now:
            lines.append(f"{count.name}: was {was}, now {now}.")
    votes = {opinion.member: opinion.vote for opinions in before.rounds for opinion in opinions}
    for opinion in after.rounds[-1] if after.rounds else ():
        vote = votes.get(opinion.member, opinion.vote)
        if not opinion.by_rubric and vote != opinion.vote:
            lines.append(f"{opinion.member} {VOTES[vote]} before, and this time {VOTES[opinion.vote]}.")
    return lines


def _trials(before: list[Trial], after: list[Trial]) -> Iterator[str]:
    """Yield a sentence for each changed trial.

    They are paired by instruction and time, since adding one renumbers the rest.
    """
    unpaired = list(before)
    for trial in after:
        alike = (
            t for t in unpaired if t.instruction == trial.instruction and t.start < trial.end and trial.start < t.end
        )
        earlier = next(alike, None)
        if earlier is None:
            yield f"Trial {trial.number} is new: {_state(trial)}."
            continue
        unpaired.remove(earlier)
        if _state(earlier) != _state(trial):
            yield f"Trial {trial.number}: was {_state(earlier)}, now {_state(trial)}."
    yield from (f"The trial at {clock(trial.start)} is gone." for trial in unpaired)


def _state(trial: Trial) -> str:
    return outcome(trial).lower() + (" (not counted)" if trial.level and trial.doubt else "")
