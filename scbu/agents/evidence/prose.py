"""Checks what each clause of a sentence says that the child did, where, and how often."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scbu.agents.evidence.deeds import Deed, deed_in
from scbu.agents.evidence.facts import Finding, did_in, shown_in
from scbu.agents.evidence.references import MARK, Sentence
from scbu.records import ADULTS, Claim, Script, Trial
from scbu.records.opinion import OUTCOMES

_CONTRAST = re.compile(r";|\b(?:but|while|whereas|although|though|yet|however|unlike|in contrast|compared|despite)\b")
_CLAUSE = re.compile(
    r",|: | - |\b(?:and|because|since|which|so|then|rather than|instead of|without"
    r"|(?<!ed )as|before|after(?! [a-z]+ parent))\b"
)
_NOT_ASSERTED = re.compile(
    r"\b(?:would|may|might|should|if|whether|had (?:s?he|the child)|colleague|children|toddlers|unless|except|apart"
    r"|other than|to score|to judge|count(?:s|ed)? as)\b"
)
_SHARE = re.compile(
    r"(?<![\d.:/])(\d{1,4}) ?(?:(?:\w+ out |out )?of|/) ?(?:(?:the|his|her|all) )?(?:\w+'s )?(\d{1,4})(?![\d/]|[.:]\d)"
)
_TIMES = re.compile(
    r"(?<![\d.:/])(\d{1,4}) (?:times|(?:[a-z-]+ ){0,2}?(?:trials?|occasions?|responses?)\b"
    r"|of (?:his|her|the) (?:[a-z]+ )?[a-z]+s\b|of the(?:m|se)\b)"
)
_WHOLE_VISIT = re.compile(
    r"\b(?:visit|record|session|assessment|overall|in total|any trial|any time|of (?:his|her) trials)\b"
)
_BOUND = re.compile(
    r"\b(?:at least|at most|more than|fewer than|less than|about|around|up to\b|over \d|under \d|first \d|last \d)"
)
_ALL_OF = re.compile(r"(?:(?<!at )|(?<=ed at ))\ball (?:of )?(?:the )?(\d{1,4})\b")
_ELSEWHERE = re.compile(r"\b(?:else\w*|other\w*|rest|remaining|later|earlier|unlike|compared|contrast|again)\b")
_ALL = re.compile(r"(?<!at )\b(?:all|both|every|each)\b")
_NONE = re.compile(r"\b(?:never|no|none|neither|any|either|at all|absent|absence)\b")
_NARROWED = re.compile(
    r"\b(?:first|second|third|last|final|when|during|left|right|again|until|unless|other|others|(?!fully)\w+ly|within"
    r"|in time|only|always|enough|much|most|some|sometimes|often|spontaneous|consistent|sustained|unprompted"
    r"|with \w+ (?:doctor|parent))\b|'s\b"
    r"|^(?:had|was|were)\b"  # Its subject stands before a comma.
)
_THROUGHOUT = re.compile(r" (?:during|in|across|throughout) the (?:whole |entire )?(?:visit|session|assessment)\b")
_PLAIN_WORDS = 9
"""A longer clause may narrow its trials in words that are not understood."""
_LATENCY = re.compile(
    r"(?:latency (?:[a-z]+ |\S ){0,9}?|took (?:him |her )?|ed (?:[a-z]+ ){0,3}after )(\d+(?:\.\d+)?) ?s"
)
_DURATION = re.compile(r"\bfor (?:only |just )?(\d+(?:\.\d+)?) ?(?:s|seconds?)\b")
_PROMPTS = re.compile(r"(?:needed|took|required|after|call(?:ed)?|named|prompted) (\d+) (?:calls|prompts|times)")
_LOOSE = re.compile(r"\b(?:under|over|within|mean|average|total|roughly|nearly|almost|approximately|combined)\b")
_LATER_CALL = re.compile(r"\b(?:after|at|on) (?:a|the) (second|third|fourth) (?:call|prompt)\b")


class _Scope(NamedTuple):
    """The trials that a clause may be about."""

    trials: list[Trial]
    each: bool = False
    named: bool = False
    """By their numbers, so that no further word of the clause can narrow them."""


def check_sentence(sentence: Sentence, claim: Claim, script: Script) -> Iterator[Finding]:
    """A finding for each clause that can be checked. The claim's fields say what its words may be about."""
    cited = [trial for trial in script.trials if trial.number in claim.trials]
    given = [_Scope(cited)] if cited else []
    for part in _CONTRAST.split(sentence.text):
        if _NOT_ASSERTED.search(part):
            continue
        # "Without sharing" is "and not sharing".
        clauses = _CLAUSE.split(re.sub(r"\bwithout (?=[a-z]+ing\b)", ", not ", part))
        deeds = [deed_in(clause.strip(), script.protocol) for clause in clauses]
        alone = sum(map(bool, deeds)) == 1
        for clause, deed in zip(map(str.strip, clauses), deeds, strict=True):
            scopes = [scope for scope in _scopes(sentence, clause, part) if not _other_adult(clause, scope, script)]
            if deed and not scopes and not given:
                scopes = _widest(sentence, deed, part if alone else clause, script)
            if not sentence.references(clause):
                scopes += given
            if deed and deed.outright and not deed.denied:
                clause = _as_share(clause, scopes)
            clause = re.sub(r"(?<=\bin only )(\d+)\W*$", r"\1 trials", clause)
            count = _SHARE.search(clause) or _TIMES.search(clause)
            if _BOUND.search(clause) or (count and cited and int(count[1]) == claim.times):
                continue  # A count that the fields state too is checked there, where its meaning is plain.
            if count and (deed or _SHARE.search(clause)):
                yield from _check_counts(sentence, clause, deed, [*scopes, *given], script)
            elif deed and (deed.outright or deed.denied):
                yield from _judged([(scope, _holds(deed, clause, scope)) for scope in scopes])
        if len(cited) <= 1 and (trials := _timed(sentence, part, cited, script)):
            yield from _check_timing(part, trials)


def _timed(sentence: Sentence, part: str, cited: list[Trial], script: Script) -> list[Trial]:
    """The trials of which a figure may be one's."""
    if named := sentence.references(sentence.text):
        return named[0].trials if len(named) == len(named[0].trials) == 1 else []
    if cited or (stimuli := sentence.by_stimulus(part)):
        return cited or stimuli
    trials = [trial for domain in sentence.by_domain(part) for trial in domain]
    adults = [adult for adult in ADULTS if adult in part]
    return [trial for trial in trials if [script.protocol.instructions[trial.instruction].target] == adults] or trials


def _widest(sentence: Sentence, deed: Deed, words: str, script: Script) -> list[_Scope]:
    """What a deed with no trials of its own is about. Without a domain, an earlier sentence may have said."""
    if domains := sentence.by_domain(words):
        return [_Scope(trials) for trials in domains]
    others = [trial for reference in sentence.references(sentence.text) for trial in reference.trials]
    if deed.denied and len(one := others or sentence.by_stimulus(sentence.text)) == 1:
        return [] if _ELSEWHERE.search(sentence.text) else [_Scope(one)]
    return [_Scope(script.trials)] if _WHOLE_VISIT.search(words) and deed.denied else []


def _as_share(clause: str, scopes: list[_Scope]) -> str:
    """Rewrites "all 4" as "4 of 4", if there are that many trials."""
    sizes = {str(size) for s in scopes for size in (len(s.trials), sum(t.act is not None for t in s.trials))}
    return _ALL_OF.sub(lambda found: f"{found[1]} of {found[1]}" if found[1] in sizes else found[0], clause)


def _scopes(sentence: Sentence, clause: str, part: str) -> list[_Scope]:
    """The clause's own trials, or else the nearest that the sentence gives."""

    def named(words: str) -> list[_Scope]:
        return [_Scope(reference.trials, reference.each, True) for reference in sentence.references(words)]

    def stimuli(words: str) -> list[_Scope]:
        trials = sentence.by_stimulus(words)
        return [_Scope(trials, len(trials) == 1, len(trials) == 1)] if trials else []

    domains = [_Scope(trials) for trials in sentence.by_domain(clause)]
    if own := named(clause) or stimuli(clause):
        return own
    if near := named(part) or stimuli(part):
        # A list at a sentence's end may be shared out among its clauses.
        return [scope._replace(each=len(scope.trials) == 1, named=len(scope.trials) == 1) for scope in near]
    far = [scope._replace(each=False, named=False) for scope in named(sentence.text) or stimuli(sentence.text)]
    return [*far, *domains] if domains else []


def _other_adult(clause: str, scope: _Scope, script: Script) -> bool:
    """In "he ignored the doctor's call, and turned to his parent", the turn is another trial's."""
    leaders = {script.protocol.instructions[trial.instruction].target for trial in scope.trials}
    named = {adult for adult in ADULTS if adult in clause}
    return bool(named) and leaders <= {*ADULTS} - named and not MARK.search(clause)


def _holds(deed: Deed, clause: str, scope: _Scope) -> bool:
    """Whether the deed holds of a scope, in any reading."""
    trials = scope.trials
    seen = trials if deed.did == "unobserved" else [trial for trial in trials if trial.act is not None]
    plain = _THROUGHOUT.sub("", clause)
    narrowed = not scope.named and (bool(_NARROWED.search(plain)) or len(plain.split()) > _PLAIN_WORDS)
    if not deed.denied:
        everywhere = scope.each or (_ALL.search(clause) and not narrowed)
        among = trials if scope.each else seen or trials
        return any((all if everywhere else any)(map(reading, among)) for reading in deed.readings)
    if deed.did in ("none", "missed", "unobserved") or re.search(
        r"\b(?:(?!fully)\w+ly|until|within|always|in time|only|at first)\b", clause
    ):
        return True
    if len(seen) < (len(trials) if scope.each else 1):
        return False  # What was not seen is no miss.
    nowhere = scope.each or (_NONE.search(clause) and not narrowed)
    return any(not (any if nowhere else all)(map(reading, seen)) for reading in deed.readings)


def _check_counts(
    sentence: Sentence, clause: str, deed: Deed | None, scopes: list[_Scope], script: Script
) -> Iterator[Finding]:
    domains = sentence.by_domain(clause)
    # Trials listed beside a count may be those that it counts, or those that it is out of.
    paradigms = {trial.paradigm for scope in scopes for trial in scope.trials}
    groups = [*(scope.trials for scope in scopes), *domains, [t for t in script.trials if t.paradigm in paradigms]]
    groups = [group for group in groups if group]
    readings = [*did_in("full"), *(deed.readings if deed else [])]
    if deed and (deed.did in ("none", "missed", "partial", "unobserved") or (groups and deed.did == "full")):
        readings = deed.readings
    true: set[tuple[int, int]] = set()
    counted = [script.trials[number - 1] for count in script.counted for number in count.trials]
    for group in [*groups, script.trials, counted]:
        for trials in (group, [trial for trial in group if trial.act is not None]):
            counts = {sum(map(reading, trials)) for reading in readings}
            if deed and deed.denied:
                counts |= {len(trials) - count for count in counts}
            true |= {(count, len(trials)) for count in counts}
    claimed = [(int(part), int(whole)) for part, whole in _SHARE.findall(clause)]
    bare = len(re.findall(r"[a-z]+", _SHARE.sub("", clause))) <= 3 or re.search(r"\b(?:present|shown|seen)\b", clause)
    if claimed and ((deed and (deed.outright or deed.denied)) or (domains and bare)):
        # Without trials or a domain, it may be a count of some group that the words alone pick out.
        if groups or all(any(whole == size for _, size in true) for _, whole in claimed):
            yield _finding(all(share in true for share in claimed), groups[0] if groups else script.trials)
    elif deed and deed.outright and not deed.denied and (times := _TIMES.search(clause)):
        groups += [script.trials] if _WHOLE_VISIT.search(clause) else []
        if not groups and deed.did in OUTCOMES and not _NARROWED.search(clause.replace("only", "")):
            # An earlier sentence may have named a domain.
            domains = [[script.trials[number - 1] for number in count.trials] for count in script.counts]
            groups, readings = [script.trials, counted, *domains], deed.readings
        if groups and not re.search(r"\b(?:call|prompt|ask|half|part\b|consecutive|in a row|the \d+ trials)", clause):
            counts = {sum(map(reading, group)) for group in groups for reading in readings}
            yield _finding(int(times[1]) in counts, groups[0])


def _check_timing(clause: str, trials: list[Trial]) -> Iterator[Finding]:
    """Figures may be rounded to the second."""
    clause = _LATER_CALL.sub(lambda call: f"after {('second', 'third', 'fourth').index(call[1]) + 2} calls", clause)
    spans = [(trial.cue, r.start, r.end) for trial in trials for r in trial.responses]
    spans += [(trial.cue, *event.span) for trial in trials for event in trial.other_events]
    since_later_prompts = [
        trial.responses[0].start - event.start
        for trial in trials
        for event in trial.other_events
        if trial.responses and event.behavior == "prompt"
    ]
    measured: dict[re.Pattern[str], Sequence[float]] = {
        _LATENCY: [start - cue for cue, start, _ in spans] + since_later_prompts,
        _DURATION: [end - start for _, start, end in spans] + [trial.end - trial.start for trial in trials],
        _PROMPTS: [number for trial in trials for number in (trial.prompts_given, trial.prompts_needed) if number],
    }
    for pattern, figures in measured.items():
        if (match := pattern.search(clause)) and not _LOOSE.search(clause) and not _BOUND.search(clause):
            slack = 0.11 if "." in match[1] else 0.99
            true = any(abs(float(match[1]) - figure) <= slack for figure in figures)
            yield Finding(true, [trial.number for trial in trials], "The script gives another figure.")


def _judged(readings: list[tuple[_Scope, bool]]) -> Iterator[Finding]:
    if possible := [(scope, true) for scope, true in readings if scope.trials]:
        scope, true = max(possible, key=lambda reading: reading[1])
        yield _finding(true, scope.trials)


def _finding(true: bool, trials: Sequence[Trial]) -> Finding:
    return Finding(true, [trial.number for trial in trials], shown_in(trials))
