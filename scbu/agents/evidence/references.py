"""Which trials a sentence speaks of: by number, instruction, time, stimulus or domain."""

import re
from collections import Counter
from functools import cached_property, lru_cache
from typing import NamedTuple

from scbu.records import ADULTS, Script, Trial

_CARDINALS = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen"
    "|eighteen|nineteen|twenty"
)
_PLAIN = {word: str(at) for at, word in enumerate(_CARDINALS.split("|"))} | {"once": "1 times", "twice": "2 times"}
_NUMBER_WORD = re.compile(rf"\b({'|'.join(_PLAIN)})\b(?! (?:the|an?|he|she|it|his|her|again|more)\b)(?!-second)")
# From the ninth: "the second trial" is mostly the second of some kind.
_ORDINALS = (
    "ninth|tenth|eleventh|twelfth|thirteenth|fourteenth|fifteenth|sixteenth|seventeenth|eighteenth|nineteenth|twentieth"
)
_ORDINAL = re.compile(rf"\b({_ORDINALS}) trials?\b")
_JOIN = r"(?: ?(?:, and|, or|,|and|or|&|-|to|through) ?(?:in )?)"
_NUMBER = r"#?\d{1,4}\b(?![.:]\d| ?(?:/|%|(?:of|out of|s|secs?|seconds?|times|prompts?|calls?|months?|trials?)\b))"
_RANGE = re.compile(r"-|\b(?:to|through)\b")
_TIME = re.compile(r"\b(\d{1,3}):(\d\d(?:\.\d+)?)")
_NOT_GIVEN = re.compile(
    r"(?:not|never|n't) (?:been )?(?:run|given|administered|included|performed|done|carried)|omit|skip"
)
_FRONTED = re.compile(
    r"^(?:out )?of (?:the |his |her )?(\d{1,4} [^,;]{1,50}), "
    r"([a-z ]{0,40}?)\b(\d{1,4}|none)\b(?![.:]\d| (?:of|times|s)\b)"
)
MARK = re.compile("[\ue000-\uefff]")
"""Each reference is replaced by one private-use character, so that the commas in it split no clause."""


class Reference(NamedTuple):
    """Trials that a sentence names together."""

    trials: list[Trial]
    each: bool
    """They are listed one by one, so what is said holds of each. Of a range, it may hold of only some."""


class Sentence:
    """A sentence in lower case, with numbers as digits and a mark for each reference to trials."""

    def __init__(self, text: str, script: Script) -> None:
        self._script = script
        self._references: list[Reference] = []
        self.unknown: list[int | str] = []
        """Numbers and instructions that it names and the visit lacks."""
        text = (
            re.sub("[\u2010-\u2015]", "-", MARK.sub("", " ".join(text.split()))).replace("\u2019", "'").replace("*", "")
        )
        self._excused = bool(_NOT_GIVEN.search(text.lower()))
        text = self._mark_instructions(text).lower().replace("at once", "promptly")
        # The script's own words for an act mean that act, and nothing looser.
        for count in script.counts:
            text = text.replace(count.act.lower(), f"fully {count.domain}")
        text = _ORDINAL.sub(lambda match: f"trial {_ORDINALS.split('|').index(match[1]) + 9}", text)
        text = _NUMBER_WORD.sub(lambda match: _PLAIN[match[1]], re.sub(r"\bnot one\b", "none", text))
        # "Of the 4 pictures, he looked at 3" is "he looked at 3 of 4 pictures".
        text = _FRONTED.sub(lambda match: f"{match[2]}{match[3].replace('none', '0')} of {match[1]}", text)
        text = re.sub(r"\bwithout (?:any |a )?(?=response|reaction)", "with no ", text)
        text = _TIME.sub(self._by_time, text)
        self.text = re.sub(rf"\btrials? \(?{_NUMBER}(?:{_JOIN}(?:trial )?{_NUMBER})*", self._by_number, text)

    def references(self, words: str) -> list[Reference]:
        """Those in a part of the text."""
        return [self._references[ord(mark) - 0xE000] for mark in MARK.findall(words)]

    def by_stimulus(self, words: str) -> list[Trial]:
        """The trials whose picture, toy or game is named."""
        protocol = self._script.protocol
        steps = tuple(
            (code, step.says, None if step.target in (*ADULTS, "door") else protocol.targets[step.target])
            for code, step in protocol.instructions.items()
        )
        named = {code for code, cue in _cues(steps) if cue.search(words)}
        return [trial for trial in self._script.trials if trial.instruction in named]

    def by_domain(self, words: str) -> list[list[Trial]]:
        """The trials of each domain that is named."""
        script = self._script
        return [
            [trial for trial in script.trials if trial.paradigm == code]
            for code, paradigm in script.protocol.paradigms.items()
            if re.search(rf"\b{re.escape(paradigm.domain)}\b", words)
            or (paradigm.mentions and re.search(paradigm.mentions.pattern, words, re.IGNORECASE))
            or any(re.search(rf"\b{thing}(?:s\b| trials)", words) for thing in self._things[code])
        ]

    @cached_property
    def _things(self) -> dict[str, set[str]]:
        """The last word of all a paradigm's instructions, by which "the pictures" are one paradigm's trials."""
        protocol = self._script.protocol
        last: dict[str, set[str]] = {code: set() for code in protocol.paradigms}
        for step in protocol.instructions.values():
            last[step.paradigm].update(re.findall(r"\w+$", step.says.lower()))
        return {code: words if len(words) == 1 else set() for code, words in last.items()}

    def _mark(self, trials: list[Trial], each: bool) -> str:
        self._references.append(Reference(trials, each))
        return chr(0xE000 + len(self._references) - 1)

    def _by_number(self, match: re.Match[str]) -> str:
        parts = re.split(r"(\d+)", match[0])
        ends, trials = [int(number) for number in parts[1::2]], self._script.trials
        self.unknown += [number for number in ends if not 1 <= number <= len(trials)]
        spans = [(ends[at - 1] if at and _RANGE.search(parts[2 * at]) else end, end) for at, end in enumerate(ends)]
        named = [trial for trial in trials if any(first <= trial.number <= last for first, last in spans)]
        return self._mark(named, not _RANGE.search(match[0]))

    def _by_time(self, match: re.Match[str]) -> str:
        time = int(match[1]) * 60 + float(match[2])
        trials = [trial for trial in self._script.trials if trial.start - 0.1 <= time < trial.end]
        return self._mark(trials, True) if trials else "then"

    def _mark_instructions(self, text: str) -> str:
        """Codes are matched in capitals only, since NAME and LEFT are words too."""
        script = self._script
        order = list(script.protocol.instructions)
        series = {re.escape(match[1]) + r"\d{1,3}" for code in order if (match := re.fullmatch(r"(\D+)\d+", code))}
        codes = [*sorted(series), *(re.escape(code) for code in order if not code.isdigit())]
        one = rf"\b(?:{'|'.join(codes) or '(?!)'})\b"

        def marked(match: re.Match[str]) -> str:
            named, given = re.findall(one, match[0]), {trial.instruction for trial in script.trials}
            ranged = len(named) == 2 and bool(_RANGE.search(match[0])) and set(named) <= set(order)
            if ranged:
                named = order[order.index(named[0]) : order.index(named[1]) + 1]
            elif not self._excused:
                self.unknown += [code for code in named if code not in given]
            trials = [trial for trial in script.trials if trial.instruction in named]
            # An instruction that was given twice does not say which trial is meant.
            return self._mark(trials, len(trials) == len(named) and not _RANGE.search(match[0]))

        return re.sub(rf"{one}(?:{_JOIN}{one})*", marked, text)


@lru_cache(maxsize=8)
def _cues(steps: tuple[tuple[str, str, str | None], ...]) -> list[tuple[str, re.Pattern[str]]]:
    """What names each instruction: its thing or, if it has none, a word that no other uses, or who does what."""
    stems = {code: set(re.findall(r"\b([a-z]{5})[a-z]+", says.lower())) for code, says, _ in steps}
    uses = Counter(stem for own in stems.values() for stem in own)
    deeds = {code: found.groups() for code, says, _ in steps if (found := re.match(r"(\w+) (\w{3,})s\b", says.lower()))}
    alike = Counter(deeds.values())
    by_deed = [
        (code, re.compile(rf"\b{who}(?:'s)? {verb}"))
        for code, (who, verb) in deeds.items()
        if who in ADULTS and alike[who, verb] == 1
    ]
    return by_deed + [
        (code, re.compile(rf"\b{cue}"))
        for code, _, thing in steps
        for cue in (
            [stem for stem in stems[code] if uses[stem] == 1]
            if thing is None
            else [re.escape(thing.lower().removeprefix("the ")) + r"\b"]
        )
    ]
