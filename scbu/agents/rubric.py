"""The rubric: transparent rules over the trials. The rules themselves are in `rubric.yaml`."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import Field

from scbu.records import DomainCount, Record, RubricReading, Script, Sign, Trial, Vote
from scbu.util.files import read_yaml

_Status = Literal["shown", "unclear", "absent", "not observed"]


class _NearMiss(Record):
    """Partial responses that keep a sign from being read as absent."""

    share: float
    within_prompts: int | None = None


class _SignRule(Record):
    reason: str
    near_miss: _NearMiss | None = None


class _Conditions(Record):
    min_absent: int = 0
    max_absent: int | None = None
    min_shown: int = 0
    min_not_shown: int = 0
    max_not_shown: int | None = None
    absent_any_of: set[str] = Field(default_factory=set)
    shown_any_of: set[str] = Field(default_factory=set)
    more_absent_than_shown: bool = False

    def hold(self, statuses: Mapping[str, _Status]) -> bool:
        shown, absent, unclear = (
            {domain for domain in statuses if statuses[domain] == status} for status in ("shown", "absent", "unclear")
        )
        not_shown = len(absent) + len(unclear)
        return (
            len(absent) >= self.min_absent
            and len(shown) >= self.min_shown
            and not_shown >= self.min_not_shown
            and (self.max_absent is None or len(absent) <= self.max_absent)
            and (self.max_not_shown is None or not_shown <= self.max_not_shown)
            and (not self.absent_any_of or bool(absent & self.absent_any_of))
            and (not self.shown_any_of or bool(shown & self.shown_any_of))
            and (not self.more_absent_than_shown or len(absent) > len(shown))
        )


class _Rule(Record):
    result: Literal["ASD", "TD", "inconclusive"]
    leaning: Vote
    when: _Conditions
    reason: str


class _Rubric(Record):
    absent_needs_trials: int
    signs: dict[str, _SignRule]
    other_signs: _SignRule
    rules: list[_Rule]


RULES = Path(__file__).with_suffix(".yaml")


@cache
def _rubric() -> _Rubric:
    return read_yaml(RULES, _Rubric)


def read_by_rubric(script: Script) -> RubricReading:
    """Return the rubric's reading of `script`, which is definite only if it holds whatever its unknown trials showed.

    More acts never read worse, so it is enough to try the two extremes: the act in every trial that could not be
    judged or was not given, and no response in any. This is the one place where unknown trials meet the result.
    """
    domains = [_Domain(count, script) for count in script.counted]
    best = _first_rule({domain.name: domain.at_best for domain in domains})
    worst = _first_rule({domain.name: domain.at_worst for domain in domains})
    leaning: Vote | None = best.leaning
    if not script.can_be_judged:
        leaning, reason = None, "No trial could be judged."
    elif best.result == worst.result:
        reason = worst.reason
    else:
        reason = f"At best the trials that are not known make the reading {best.result}, and at worst {worst.result}."
    if leaning and best.leaning != worst.leaning:
        leaning = _first_rule({domain.name: domain.as_judged for domain in domains}).leaning
    return RubricReading(
        result=best.result if best.result == worst.result else "inconclusive",
        leaning=leaning,
        reason=reason,
        signs=[domain.sign() for domain in domains],
        at_best=best.result,
        at_worst=worst.result,
        settled=(best.result, best.leaning) == (worst.result, worst.leaning),
    )


def _first_rule(statuses: Mapping[str, _Status]) -> _Rule:
    return next(rule for rule in _rubric().rules if rule.when.hold(statuses))


class _Domain:
    """One domain's status: as judged, and at the two extremes of its unknown trials."""

    def __init__(self, count: DomainCount, script: Script) -> None:
        self.name, self._count = count.domain, count
        self._rule = _rubric().signs.get(count.domain, _rubric().other_signs)
        numbers = set(count.trials)
        self._judged = [trial for trial in script.trials if trial.number in numbers and trial.act is not None]
        self._near_misses = sum(self._is_near_miss(trial, script) for trial in self._judged)
        self.as_judged = self._status(count.shown, count.judged)
        self.at_best = self._status(count.shown + count.unknown, count.judged + count.unknown)
        self.at_worst = self._status(count.shown, count.judged + count.unknown)

    def sign(self) -> Sign:
        count, numbers = self._count, [trial.number for trial in self._judged]
        if not count.judged:
            finding = f"{count.name} was not observed."
            return Sign(domain=self.name, status="not observed", finding=finding, trials=[], reason=self._rule.reason)
        listed = f"{'trial' if count.judged == 1 else 'trials'} {', '.join(map(str, numbers))}"
        unknown = f"; {count.unknown} more not observed" if count.unknown else ""
        came_close = self._came_close(count.judged) and not count.shown
        partly = f", and responded in part in {count.responded}" if came_close else ""
        return Sign(
            domain=self.name,
            status=self.at_best if self.at_best == self.at_worst else "unclear",
            finding=f"The child {count.act} in {count.shown} of {count.judged}{partly} ({listed}{unknown}).",
            trials=numbers,
            reason=self._rule.reason,
        )

    def _status(self, shown: int, trials: int) -> _Status:
        if not trials:
            return "not observed"
        if 2 * shown >= trials:
            return "shown"
        never = shown == 0 and trials >= _rubric().absent_needs_trials and not self._came_close(trials)
        return "absent" if never else "unclear"

    def _came_close(self, trials: int) -> bool:
        return self._rule.near_miss is not None and self._near_misses >= self._rule.near_miss.share * trials

    def _is_near_miss(self, trial: Trial, script: Script) -> bool:
        """Return whether the trial has a timely response with one of the act's own behaviours.

        Only those count: speech need not be coded, so its absence would be no evidence.
        """
        if self._rule.near_miss is None:
            return False
        needed = script.protocol.paradigms[trial.paradigm].needed
        calls = sorted({event.start for event in trial.other_events if event.behavior == "prompt"})
        allowed = self._rule.near_miss.within_prompts or len(calls)
        too_late = calls[allowed] if allowed < len(calls) else trial.end
        return any(response.behavior in needed and response.start < too_late for response in trial.responses)
