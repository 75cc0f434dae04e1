"""Scores a model's answers on the controls, and saves and finds the result of that check."""

from collections.abc import Sequence
from datetime import date
from importlib.metadata import version
from statistics import fmean, median

from scbu.agents.agent import Answer
from scbu.agents.backends import Backend
from scbu.agents.controls import VARIANTS, Variant
from scbu.records import Member, MemberCheck, Usage, Vote
from scbu.records.model_check import PanelScore
from scbu.records.opinion import Result
from scbu.util.cache import Cached
from scbu.util.files import digest

# The controls are clear cases, so a model that misses many of them cannot be trusted with a real visit.
_LEAST_ACCURACY = 0.8
_LEAST_PER_LABEL = 0.7  # Keeps out a model that favours one answer.
_MOST_FLIPS = 0.15  # Of the controls, when only the child's sex or the trials' order changes.
_MOST_ABSTENTIONS = 0.1


def score_member(labels: Sequence[Vote], answers: dict[Variant, list[Answer]]) -> MemberCheck:
    """Return one member's model check, from its `answers` in each variant to the controls with those `labels`."""
    cases = [(label, a.opinion) for variant in VARIANTS for label, a in zip(labels, answers[variant], strict=True)]
    # Variants with the same prompt share one call.
    calls = list({(e.at, e.occasion): e for each in answers.values() for a in each for e in a.exchanges}.values())

    def right(*wanted: Vote) -> float:
        return fmean(opinion.vote == label for label, opinion in cases if label in wanted)

    def flips(variant: Variant) -> int:
        pairs = zip(answers["as written"], answers[variant], strict=True)
        return sum({one.opinion.vote, other.opinion.vote} == {"ASD", "TD"} for one, other in pairs)

    abstentions = sum(opinion.vote is None for _, opinion in cases)
    tests = {
        f"under {_LEAST_ACCURACY:.0%} right": right("ASD", "TD") < _LEAST_ACCURACY,
        f"under {_LEAST_PER_LABEL:.0%} right for ASD": right("ASD") < _LEAST_PER_LABEL,
        f"under {_LEAST_PER_LABEL:.0%} right for TD": right("TD") < _LEAST_PER_LABEL,
        "its vote turns on the child's sex": flips("sex swapped") > _MOST_FLIPS * len(labels),
        "its vote turns on the order of the trials": flips("reordered") > _MOST_FLIPS * len(labels),
        f"over {_MOST_ABSTENTIONS:.0%} of its answers could not be counted": abstentions
        > _MOST_ABSTENTIONS * len(cases),
    }
    return MemberCheck(
        member=cases[0][1].member,
        model=cases[0][1].model,
        passed=not any(tests.values()),
        shortfalls=[shortfall for shortfall, failed in tests.items() if failed],
        cases=len(cases),
        accuracy=right("ASD", "TD"),
        sensitivity=right("ASD"),
        specificity=right("TD"),
        sex_flips=flips("sex swapped"),
        order_flips=flips("reordered"),
        format_failures=sum(opinion.repaired for _, opinion in cases),
        abstentions=abstentions,
        contradicted=sum(bool(opinion.contradicted) for _, opinion in cases),
        seconds=median(call.seconds for call in calls),
        cost=Usage.of(calls).cost,
        checked=date.today(),
        version=version("scbu"),
    )


def score_results(labels: Sequence[Vote], results: Sequence[Result]) -> PanelScore:
    """Count how many of `results` are right, wrong and inconclusive, against `labels`."""
    right = sum(label == result for label, result in zip(labels, results, strict=True))
    inconclusive = results.count("inconclusive")
    return PanelScore(right=right, wrong=len(labels) - right - inconclusive, inconclusive=inconclusive)


def save_check(backend: Backend, check: MemberCheck) -> None:
    """Save `check` as the model check of the member on `backend`, in place of any earlier one."""
    _entry(backend, backend.member).write(check.model_dump_json(indent=2))


def saved_check(backend: Backend) -> MemberCheck | None:
    """Return the check of the member on `backend` or, failing that, of its model with no settings or perspective."""
    member = backend.member
    bare = Member(model=member.model, reads="counts" if member.reads_counts else "script")
    for entry in (_entry(backend, member), _entry(backend, bare)):
        # Passing over a damaged one could admit a member that failed.
        check = entry.vital_record(MemberCheck, "model check", "run 'scbu models check' again, or delete it")
        if check:
            return check
    return None


def _entry(backend: Backend, member: Member) -> Cached:
    model = (member.model_name, backend.address.removesuffix("/v1"), backend.identity)
    return Cached("standings", f"{digest(model, member.reads_counts, member.perspective, member.sampling)}.json")
