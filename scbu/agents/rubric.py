"""The rubric: transparent rules over the trials. The rules themselves are in `rubric.yaml`."""

from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import Field

from scbu.files import read_yaml
from scbu.records import DomainCount, Record, RubricReading, Script, Sign, Vote
from scbu.records.trial import UNPLACED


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

    def hold(self, signs: list[Sign]) -> bool:
        shown, absent, unclear = (
            {sign.domain for sign in signs if sign.status == status} for status in ("shown", "absent", "unclear")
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
    """Each sign's status, and the first rule that they meet."""
    signs = [_sign(count, script) for count in script.counted]
    if all(sign.status == "not observed" for sign in signs):
        return RubricReading(result="inconclusive", leaning=None, reason="No trial could be judged.", signs=signs)
    rule = next(rule for rule in _rubric().rules if rule.when.hold(signs))
    return RubricReading(result=rule.result, leaning=rule.leaning, reason=rule.reason, signs=signs)


def hangs_on_unplaced_codes(script: Script) -> bool:
    """Whether the trials with unknown codes could change the reading.

    They are not missing at random. If the unknown code is a lab's word for pointing, only the misses remain;
    if it is on a tier that spans the visit, only the successes do.
    """
    unsure = {trial.number for trial in script.trials if trial.doubt == UNPLACED}
    if not unsure:
        return False
    results = {read_by_rubric(script).result}
    for at_best in (False, True):
        trials = [
            trial.model_copy(update={"act": at_best}) if trial.number in unsure else trial for trial in script.trials
        ]
        counts = []
        for count in script.counts:
            more = len(unsure.intersection(count.trials))
            counts.append(
                count.model_copy(update={"judged": count.judged + more, "shown": count.shown + more * at_best})
            )
        results.add(read_by_rubric(script.model_copy(update={"trials": trials, "counts": counts})).result)
    return len(results) > 1


def _sign(count: DomainCount, script: Script) -> Sign:
    rubric = _rubric()
    rule = rubric.signs.get(count.domain, rubric.other_signs)
    if not count.judged:
        return Sign(
            domain=count.domain,
            status="not observed",
            finding=f"{count.name} was not observed.",
            trials=[],
            reason=rule.reason,
        )
    judged = [trial for trial in script.trials if trial.number in count.trials and trial.act is not None]
    came_close = rule.near_miss is not None and rule.near_miss.share * count.judged <= sum(
        trial.prompts_needed is not None
        and trial.prompts_needed <= (rule.near_miss.within_prompts or trial.prompts_needed)
        for trial in judged
    )
    never = count.shown == 0 and count.judged >= rubric.absent_needs_trials and not came_close
    numbers = f"trial{'s' * (len(judged) > 1)} " + ", ".join(str(trial.number) for trial in judged)
    partly = f", and responded in part in {count.responded}" if came_close and not count.shown else ""
    return Sign(
        domain=count.domain,
        status="shown" if count.usual else "absent" if never else "unclear",
        finding=f"The child {count.act} in {count.shown} of {count.judged}{partly} ({numbers}).",
        trials=[trial.number for trial in judged],
        reason=rule.reason,
    )
