"""Checks a model's reasons against the trials: counts, trial numbers, and "strong in" or "weak in" a domain."""

import re

from scbu.records import DomainCount, Script

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_CLAUSE_END = re.compile(r"[,;]|\b(?:and|but|while|whereas)\b")
_COUNT = re.compile(r"(?<![\d.:/])(\d{1,3}) ?(?:of|out of|/) ?(?:the )?(\d{1,3})(?![\d/]|[.:]\d)")
_TRIAL = re.compile(r"\btrials? #?(\d{1,4})\b(?! ?(?:of|out of|/|s\b|[.:]\d))", re.IGNORECASE)
_RATING = re.compile(
    r"(?<!not )\b(strong|weak) in (\w+(?:(?:,? and also in|,? and|,) (?!strong|weak)\w+(?=[,.;]| and\b| but\b|$))*)",
    re.IGNORECASE,
)


def check_reasons(reasons: str, script: Script) -> tuple[str, list[str]]:
    """The reasons less the sentences that the trials contradict, and those sentences."""
    sentences = _SENTENCE_END.split(reasons)
    wrong = [sentence for sentence in sentences if _is_contradicted(sentence, script)]
    return (" ".join(sentence for sentence in sentences if sentence not in wrong) if wrong else reasons), wrong


def _is_contradicted(sentence: str, script: Script) -> bool:
    if any(not 1 <= int(number) <= len(script.trials) for number in _TRIAL.findall(sentence)):
        return True
    for strength, listed in _RATING.findall(sentence):
        words = set(re.findall(r"\w+", listed.lower()))
        for count in script.counted:
            # Rating what was not observed is contradicted either way.
            if count.domain in words and (not count.judged or count.usual != (strength.lower() == "strong")):
                return True
    for clause in _CLAUSE_END.split(sentence):
        named = [
            count
            for count, paradigm in zip(script.counts, script.protocol.paradigms.values(), strict=True)
            if re.search(paradigm.mentions, clause, re.IGNORECASE)
        ]
        for quoted in _COUNT.finditer(clause):
            before = clause[: quoted.start()].strip().lower()
            bare = [count for count in named if before.rpartition(":")[2].strip() == count.domain]
            true = {(c.shown, c.judged) for c in bare} or {pair for c in named for pair in _readings(c)}
            if true and (int(quoted[1]), int(quoted[2])) not in true:
                return True
    return False


def _readings(count: DomainCount) -> set[tuple[int, int]]:
    """Every count that a looser phrase about the domain could truthfully give: acts, responses or misses."""
    parts = {count.shown, count.responded, count.responded - count.shown}
    return {(n, whole) for whole in (count.judged, len(count.trials)) for part in parts for n in (part, whole - part)}
