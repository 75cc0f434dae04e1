"""What a clause of English says that the child did, or did not do."""

import re
from typing import NamedTuple

from scbu.agents.evidence.facts import Test, did_in
from scbu.agents.evidence.references import MARK
from scbu.records import ADULTS, Protocol
from scbu.records.event import MUTUAL_GAZE

_DREW = r"\b(?:drew|elicited|evoked|produced|gave|gives|showed|shows?|offered|used) an? (?:\w+ ){0,2}"
# The first pattern that matches a clause gives its deed. Each has the words that say it outright, and those that say
# it only beside a negation or a count: "pointed", but "no pointing".
_WORDS = [
    ("unobserved", rf"(?:could ?n[o']t|cannot) be (?:seen|observed|judged|scored)|out of (?:view|sight)|unobserved"
     rf"|(?<=^{MARK.pattern}) (?:was|were) not observed", ""),
    ("none", r"\bno (?:\w+ )?(?:response|reaction)|ignored|unanswered|unresponsive|non-?respon", ""),
    ("missed", r"\bmissed|\bfailed(?! to)|\bwas a miss\b", r"\bmiss(?:es)?\b|failures?|lapses?"),
    ("absorbed", r"\b(?:kept|stayed|remained|continued|went on)\b.{0,25}\b(?:on|with|in|at) (?:the|his|her) toy\b", ""),
    ("partial", r"\bpartial(?:ly)?\b", ""),
    ("full", r"\bfull (?:\w+ )?respon|\bfully\b|\bpassed(?! without)|(?:at|on|to) the first call|\bfirst call\b", ""),
    ("chase", r"(?:followed|went after|ran after|chased) (?:\w+ )?(?:parent|mother|father)",
     r"(?:follow|go after|chase) (?:\w+ )?(?:parent|mother|father)"),
    ("follow", r"followed\b.{0,25}\b(?:point|gaze)", r"follow(?:ing)?\b.{0,25}\b(?:point|gaze)|point.following"),
    ("share", r"\bshared\b(?! (?:enjoy|affect|attention|interest))|initiated", r"\bshar(?:e|ing)\b|\binitiat"),
    ("gaze", r"made eye contact|(?:looked|checked|glanced) back", r"eye contact|(?:look|check)(?:ing)? back"),
    ("point", rf"\bpointed|{_DREW}point\b", r"\bpoint(?:s|ing)?\b(?! (?:trial|hand|task|to (?:a|an|autism|asd)\b))"),
    ("smile", rf"\bsmiled|{_DREW}smile\b", r"\bsmil(?:es?|ing)\b(?! (?:trial|press|task|paradigm))"),
    ("cry", r"\bcried|into tears", r"\bcry(?:ing)?\b"),
    ("speak", r"\bspoke\b|vocali[sz]ed|said (?:a|some) words?", r"\bspeak\b|vocali[sz]"),
    ("look", r"\b(?:turned|looked|oriented|gazed|glanced|watched|stared|noticed|located)\b|\bfound(?= the)",
     r"\b(?:turn|look|orient|notice)\b"),
    ("responded", r"\b(?:responded|reacted|answered)\b", r"\b(?:respond|react|answer|responses?|reactions?)\b"),
]  # fmt: skip
_ADULT = r"(?:doctor|parent|adult|examiner|clinician|mother|father)"
_NEGATION = re.compile(
    r"(?:\b(?:not|cannot|never|no|none|neither|nor|absence of|lack of|short of|instead of|fail\w* to|unable to)|n't)\b"
)
_NEGATION_AFTER = re.compile(
    r"\b(?:absent|lacking|never|not (?:seen|observed|shown|present))\b|(?:^|\b(?:at|in)) none|\bneither"
)
_DIRECTED = re.compile(r"social|recipro|direct|back|\b(?:at|to) |return")


class Deed(NamedTuple):
    """A deed, and whether it is denied."""

    did: str
    readings: list[Test]
    denied: bool
    outright: bool
    """The clause asserts it as it stands. Otherwise it only names it, as in "smiling is important"."""


def deed_in(clause: str, protocol: Protocol) -> Deed | None:
    """The clause's first deed that is not an adult's."""
    known = {did for did, _, _ in _WORDS}
    own = [(code, rf"\b{re.escape(past)}\b", "") for code, past in protocol.behaviors.items() if code not in known]
    for only_outright in (True, False):
        for did, outright, named in (*own, *_WORDS):
            words = outright if only_outright else named
            if not words or not (match := re.search(words, clause)):
                continue
            before, after = clause[: match.start()], clause[match.end() :]
            adults = re.search(rf"\b{_ADULT}s?(?:'s (?:\w+ )?| )$", before) and not re.match("drew|eli|evok", match[0])
            if adults and did not in ("none", "full", "partial"):
                continue
            denials = len(_NEGATION.findall(before)) + bool(_NEGATION_AFTER.search(after))
            if denials > 1 and "neither" not in before:
                return None
            return Deed(did, _readings(did, clause, after, protocol), bool(denials), only_outright)
    return None


def _readings(did: str, clause: str, after: str, protocol: Protocol) -> list[Test]:
    if did in ("follow", "share"):
        return did_in("full")
    if did == "missed" or (did == "none" and "first" in clause):
        return [*did_in("missed"), *did_in("none")]
    if did == "absorbed":
        return [*did_in("missed"), *did_in("look", ["toy"])]
    if did == "smile" and re.search(rf"\b(?:at|to|toward) \w+ {_ADULT}\b(?!')", after):
        (_, smiled), (_, aimed), (_, looked) = did_in("smile"), did_in("smile", ADULTS), did_in("look", ADULTS)
        return [*did_in("full"), lambda trial: aimed(trial) or (smiled(trial) and looked(trial))]
    if did == "gaze":
        looks = did_in("look", ADULTS)
        return [*looks, lambda trial: any(test(trial) for test in (*looks, *did_in(MUTUAL_GAZE)))]
    if did == "smile" and _DIRECTED.search(clause.replace("at all", "")):
        return [*did_in("full"), *did_in("smile")]
    if did == "none" and "ignored" in clause:  # A look at the picture may still ignore the adult who named it.
        return [*did_in("none"), *(did_in("missed") if re.search(_ADULT, after) else [])]
    if did == "look":
        words = set(re.findall(r"\b\w{3,}\b(?!')", after)) - {"the"}
        targets = [code for code, name in protocol.targets.items() if words & set(re.findall(r"\w+", name))]
        return did_in(did, [*targets, *(ADULTS if words & {"adult", "adults", "anyone", "anybody"} else ())])
    return did_in(did)
