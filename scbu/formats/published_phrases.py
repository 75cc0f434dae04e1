"""What the sentences of a published script mean.

A sentence about the child is read only if all its words are known, so that "refuses to look at the
doctor" is reported and never taken for a look.
"""

import difflib
import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal

SHOWN_THINGS = ("picture", "flower", "tree", "balloon", "sofa", "clock", "bird", "car", "cow")

_WORDS = frozenset(
    """
    a according after again alone and animation anxiety around at attention attracted back balloon behind bent
    bird birdsong but by call called calls car chase chases child clock conduct conducts contact continue
    continued continues correct cow daily did direction displayed displays do doctor door down during ears
    eg entertain excellent exit eye finding findings flapping flower from game gesture gets greets hand has
    have he head hello her hi him his in indicating initiating is it its joint keep keeps kid leave leaves
    leaving left lives location look looked looking looks lower lowers made make makes mom moves moving name
    not of on out outside paradigm parent parents passional past path phase picture play played playing plays
    point pointed points position praises predefined preparatory process raises realizes remains response
    riding right room roughly sa say saying says seat seated seating seek seeks separation share she side
    smile smiled smiles social sofa sound staring stereo table that the their then there they this tickle
    time to touches toward towards toy toys tree turn turned turns up walks wall warm way went what whatever
    while wiggling will wings with without yellow you are children
    """.split()  # noqa: SIM905
)
# These say how something was done. Another adverb may say that it was not: "supposedly", "wrongly".
_MANNERS = frozenset(
    """
    accurately actively agilely alertly briefly directly eagerly enthusiastically finally gently happily immediately
    normally persistently precisely proactively promptly quickly repeatedly simultaneously slowly suddenly warmly
    """.split()  # noqa: SIM905
)
_NOT_THE_CHILDS_ACT = re.compile(
    r"\b(will|called to|paradigm"
    r"|(doctor|parents?|mom) (is |then )?(look|smil|point|say|turn|chas|seek|ma[dk]e|play|keep))"
)
_CAPTION = re.compile(r"(based on|from) the child.{0,80}(eye contact|emotion)", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?:(?<=[.!?])|(?<=[.!?][\"\u201d]))\s*(?=[A-Z])")
_QUOTE = re.compile(r"[\"\u201c\u201d][^\"\u201c\u201d]{0,200}[\"\u201c\u201d]")
_SHORTEST_CORRECTED, _LONGEST_CORRECTED = 4, 20
"""Letters. One slip makes another word of a shorter one, and no known word is near a longer one."""
_ALIKE = 0.82
"""How alike a word must be to a known one, from 0 to 1, to be taken for a slip."""
_LONGEST_SENTENCE = 1000
"""Characters. A longer sentence is none of the authors', and is left unread."""


@dataclass(frozen=True)
class Act:
    """An event without its times."""

    actor: str
    behavior: str
    target: str = ""
    detail: str = ""
    afterwards: bool = False
    """It follows the rest of its entry."""


@dataclass(frozen=True)
class Meaning:
    """What one sentence says."""

    kind: Literal["setting", "window", "cue", "child", "caption", "unread"]
    text: str
    acts: tuple[Act, ...] = ()
    actor: str = ""
    instruction: str = ""
    stimulus: str = ""
    absorbed: bool = False
    """The script's way of saying that there was no response."""


# Pattern, instruction, who prompts, stimulus. The first match wins.
_CUES = (
    (r"outside the door|mom is leaving", "P16", "parent", ""),
    (r"^the parent (gets up|.*leaves the room)", "P15", "parent", ""),
    (r"look at .*flower", "P7", "", "flower"),
    (r"look at .*tree", "P8", "", "tree"),
    (r"look at .*balloon", "P9", "", "balloon"),
    (r"look at .*sofa", "P10", "", "sofa"),
    (r"points? to .*clock", "P11", "", "clock"),
    (r"displays .*bird", "P12", "room", "bird"),
    (r"displays .*car\b", "P13", "room", "car"),
    (r"cow .*displayed|displays .*cow", "P14", "room", "cow"),
    (r"^the parent call\w* .*name", "P1", "parent", ""),
    (r"^the doctor call\w* .*name", "P2", "doctor", ""),
    (r"^the doctor greets", "P3", "doctor", ""),
    (r"^the doctor praises", "P4", "doctor", ""),
    (r"tickle", "P5", "doctor", ""),
    (r"parents? entertain", "P6", "parent", ""),
)
# Sentences that only enlarge on the one before.
_ELABORATION = re.compile(r"^during the process the parent|^(the doctor|she|he) .*touches the child$")

_ADULT = r"(?P<target>doctor|parent)"
_THING = rf"(?P<target>{'|'.join(SHOWN_THINGS)})"
_LOOKS = r"look\w*( up| back)?"
_DENIAL = re.compile(r"but did not look at the \w+|without smile|(while )?not finding the correct direction")
# Pattern, behaviour, target if the pattern names none, detail. The first match per behaviour and target wins.
_CHILD_ACTS = (
    (r"play\w* with (the|his|her) toy", "look", "toy", ""),
    (rf"{_LOOKS} at the doctor hand", "look", "hand", ""),
    (rf"(eye contact with|{_LOOKS} at|turn\w* (towards?|to the direction of)) the {_ADULT}(?! hand)", "look", "", ""),
    (r"keeps? (looking|staring) at the (picture|animation)", "look", "picture", "sustained"),
    (rf"seeks? the {_THING}", "look", "", "rough"),
    (rf"{_LOOKS} (at|in|to) the ((direction|position) of the )?{_THING}", "look", "", ""),
    (rf"roughly point\w* (out|to|at) the (location of the )?{_THING}", "point", "", "rough"),
    (rf"point\w* (out|to|at) the (location of the )?{_THING}", "point", "", ""),
    (rf"the {_ADULT} and smile", "smile", "", ""),
    (rf"smile\w? at the {_ADULT}", "smile", "", ""),
    (r"(?<!doctor and )(?<!parent and )\bsmile(?!\w? at)", "smile", "", ""),
    (r"say\w* hello", "speak", "", ""),
    (r"chases? ", "chase", "parent", ""),
)
# Words for an act. Each must fall within a match above, unless it only leads into or repeats one.
_ACT_WORD = re.compile(
    r"\b(look(?!\w* up and)(?<!and look)|look(?=\w* (at|in|to|back|for)\b)|point|smil|chas|seek|say|contact|staring)"
)


def interpret(text: str) -> list[Meaning]:
    """Return the meaning of each sentence in one entry's `text`."""
    if _CAPTION.match(text):
        return [Meaning("caption", text, (Act("child", "emotion"),))]
    sentences = _SENTENCE_END.split(_QUOTE.sub(lambda quote: quote[0].lower(), text))
    if _tidy(text[:40]).startswith("preparatory"):
        # The set-up is boilerplate, but a line without a timestamp may have run into it.
        stray = [sentence for sentence in sentences[1:] if re.match(r"the child\b", _tidy(sentence))]
        return [Meaning("setting", text), *(Meaning("unread", sentence) for sentence in stray)]
    return [meaning for sentence in sentences for meaning in _interpret_sentence(sentence)]


def _shortened(word: str) -> set[str]:
    return {word[:at] + word[at + 1 :] for at in range(len(word) + 1)}


@cache
def _words_by_shortening() -> dict[str, set[str]]:
    index: dict[str, set[str]] = {}
    for word in _WORDS | _MANNERS:
        for short in _shortened(word):
            index.setdefault(short, set()).add(word)
    return index


@lru_cache(maxsize=4096)
def _correct(word: str) -> str:
    """Return the known word that is one slip away. Two would make "correct" of "incorrect"."""
    if word in _WORDS or not _SHORTEST_CORRECTED <= len(word) <= _LONGEST_CORRECTED:
        return word
    near = {known for short in _shortened(word) for known in _words_by_shortening().get(short, ())}
    return next(iter(difflib.get_close_matches(word, near, n=1, cutoff=_ALIKE)), word)


def _tidy(sentence: str) -> str:
    """Return lower-case words, with typos corrected and without possessives or the authors' usual adverbs."""
    words = re.findall(r"[^\W_]+", re.sub(r"['\u2019]s\b|\u015b", "", sentence.lower()))
    return " ".join(word for word in map(_correct, words) if word not in _MANNERS)


def _interpret_sentence(sentence: str) -> list[Meaning]:
    unread = [Meaning("unread", sentence)]
    words = _tidy(sentence) if len(sentence) < _LONGEST_SENTENCE else "?"
    if not words or _ELABORATION.search(words):
        return []
    known = set(words.split()) <= _WORDS
    plain = _DENIAL.sub("", words)
    if re.search(r"\b(not|without|no|never)\b", plain):
        return unread
    if re.match(r"(then )?the (child|kid)\b", words):
        stated = known and "?" not in sentence and not _NOT_THE_CHILDS_ACT.search(words)
        return _child_meanings(sentence, plain) if stated else unread
    meaning = _room_meaning(sentence, words)
    return [meaning, *([] if known else unread)] if meaning else unread


def _child_meanings(sentence: str, words: str) -> list[Meaning]:
    """Return what was understood, and the sentence again as unread if that is not all of it."""
    afterwards = words.startswith("then")
    acts: dict[tuple[str, str], Act] = {}
    read: set[int] = set()
    for pattern, behavior, target, detail in _CHILD_ACTS:
        for match in re.finditer(pattern, words):
            aim = match.groupdict().get("target") or target
            acts.setdefault((behavior, aim), Act("child", behavior, aim, detail, afterwards))
            read.update(range(*match.span()))
    whole = bool(acts) and all(word.start() in read for word in _ACT_WORD.finditer(words))
    absorbed = whole and list(acts) == [("look", "toy")] and not afterwards and "again" not in words
    understood = Meaning("child", sentence, tuple(acts.values()), absorbed=absorbed)
    return [understood] if whole else [understood, Meaning("unread", sentence)]


def _room_meaning(sentence: str, words: str) -> Meaning | None:
    speaker = "parent" if words.startswith("the parent") else "doctor"
    if re.search(r"conducts? the .*paradigm", words):
        return Meaning("window", sentence, actor=speaker)
    if "have left the room" in words:
        return Meaning(
            "child",
            sentence,
            tuple(Act(who, "leave") for who in ("parent", "doctor", "child") if who in words),
        )
    for pattern, instruction, actor, stimulus in _CUES:
        if re.search(pattern, words):
            leaving = (Act("parent", "leave"),) if instruction == "P15" else ()
            acts = (Act(actor or speaker, "prompt"), *leaving)
            return Meaning("cue", sentence, acts, instruction=instruction, stimulus=stimulus)
    return None
