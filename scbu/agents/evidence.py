"""Checks a model's reasons against the trials: counts, trial numbers, and "strong in" or "weak in" a domain."""

import re

from scbu.records import DomainCount, Script

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_CLAUSE_END = re.compile(r"[,;]|\b(?:and|but|while|whereas)\b")
_COUNT = re.compile(r"(?<![\d.:/])(\d{1,3}) ?(?:of|out of|/) ?(?:the )?(\d{1,3})(?![\d/]|[.:]\d)")
_TRIAL = re.compile(r"\btrials? #?(\d{1,4})\b(?! ?(?:of|out of|/|s\b|[.:]\d))")
_RATING = re.compile(
    r"(?<!not )\b(strong|weak) in (\w+(?:(?:,? and also in|,? and|,) (?!strong|weak)\w+(?=[,.;]| and\b| but\b|$))*)"
)
_MISSES = re.compile(r"\b(miss|fail|ignor|lack|absent|no\b|not\b|without)|n't")
_VERBS = {"look": r"\b(look|turn|orient|eye contact|gaze)", "smile": r"\bsmiled?s?\b", "point": r"\bpoint(ed|s)\b"}


def check_reasons(reasons: str, script: Script) -> tuple[str, list[str]]:
    """The reasons less the sentences that the trials contradict, and those sentences."""
    sentences = _SENTENCE_END.split(reasons)
    wrong = [sentence for sentence in sentences if _is_contradicted(sentence.lower(), script)]
    return (" ".join(sentence for sentence in sentences if sentence not in wrong) if wrong else reasons), wrong


def _is_contradicted(sentence: str, script: Script) -> bool:
    if any(not 1 <= int(number) <= len(script.trials) for number in _TRIAL.findall(sentence)):
        return True
    for strength, listed in _RATING.findall(sentence):
        words = re.findall(r"\w+", listed)
        for count in script.counted:
            # Rating what was not observed is contradicted either way.
            if count.domain in words and (not count.judged or count.usual != (strength == "strong")):
                return True
    # The script's own words for an act mean that act, and nothing looser.
    for count in script.counts:
        sentence = sentence.replace(count.act.lower(), f"<{count.domain}>")
    return any(_misquotes(clause, script) for clause in _CLAUSE_END.split(sentence))


def _misquotes(clause: str, script: Script) -> bool:
    true: set[tuple[int, int]] = set()
    for count, paradigm in zip(script.counts, script.protocol.paradigms.values(), strict=True):
        if re.search(
            paradigm.mentions.pattern if paradigm.mentions else re.escape(count.domain), clause, re.IGNORECASE
        ):
            true |= _readings(clause, count, script)
    return bool(true) and any((int(part), int(whole)) not in true for part, whole in _COUNT.findall(clause))


def _readings(clause: str, count: DomainCount, script: Script) -> set[tuple[int, int]]:
    """The counts that a clause about a domain could truthfully give, going by its wording."""
    trials = [trial for trial in script.trials if trial.number in count.trials]
    parts = {count.shown}
    if re.search(r"\b(respon|partial|answer)", clause):
        parts |= {count.responded, count.responded - count.shown, sum(bool(trial.responses) for trial in trials)}
    for behavior, verb in _VERBS.items():
        if re.search(verb, clause):
            parts.add(sum(any(response.behavior == behavior for response in trial.responses) for trial in trials))
    readings = {(part, whole) for part in parts for whole in (count.judged, len(trials))}
    if _MISSES.search(clause):
        readings |= {(whole - part, whole) for part, whole in readings} | {(len(trials) - count.judged, len(trials))}
    return readings
