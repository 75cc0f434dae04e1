"""Finds a child's name in free text: whole or in part, inflected, or in another script."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise, permutations
from pathlib import Path

from scbu.prompts.spellings import HAN, HANGUL, KANA, consonants, inflections, latin, romanisations, sound

Span = tuple[int, int]
_EAST_ASIAN = HAN + KANA + HANGUL
# The wide ranges are slow to compile, so that is left until a name is given.
_RUN = f"[{HAN}]+|[\u3041-\u3096]+|[{KANA}]+|[{HANGUL}]+"
_ABJAD = re.compile("[\u0590-\u06ff]")
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u0dff\u0e31-\u0e4e"
_CASED = "A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f\u0300-\u058f\u1e00-\u1fff"
_WORD = f"[{_CASED}]+|(?:[^\\W\\d_{_CASED}{_EAST_ASIAN}]|[{_MARKS}])+"
_APOSTROPHE = "['`\u2018\u2019\u02bb\u02bc]"
_LONGEST = 8
"""The most characters that a name has in Chinese, Japanese or Korean."""
# A name of one character is also part of ordinary words, so what stands around it must show it to be a name.
_ALONE = (
    "(?<=[小阿]){0}|{0}{0}|"
    "(?:(?<![{han}])|(?<=[叫和给跟对让])){0}(?:(?![{han}])|(?=[不会很在的是有没也对和能喜爱从已还都常只君宝]))"
)
_ALONE_IN_KOREAN = "(?<![{hangul}])(?!이){0}(?=(?:이[가는를도의]?|[아야은는을를의가도]|에게|한테)?(?![{hangul}]))"


def without_name(text: str, name: str) -> str:
    """Return `text` with a placeholder for each part of `name`, in any of its forms."""
    if not (text and name):
        return text
    text = unicodedata.normalize("NFC", text)
    kept, end = [], 0
    for start, stop in sorted(_name(name).spans(text), key=lambda span: (span[0], -span[1])):
        if start >= end:
            kept += [text[end:start], "[child]"]
        end = max(end, stop)
    return "".join([*kept, text[end:]])


class _Name:
    """The forms of one name."""

    def __init__(self, name: str) -> None:
        name = unicodedata.normalize("NFKC", name)
        # O'Brien is written both as Brien and as Obrien.
        apart, closed_up = _words(name), _words(re.sub(_APOSTROPHE, "", name))
        words = [*apart, *closed_up]
        runs = [] if name.isascii() else re.findall(_RUN, name)
        self._east_asian = {part for run in runs for part in _parts(run)} | set(map("".join, pairwise(runs)))
        self._caseless = [word for word in words if word.lower() == word.upper()]
        parts = [*words, *self._east_asian]
        self._exact = {spelling for word in words for spelling in romanisations(word)}
        spellings = {spelling for part in parts for spelling in romanisations(part)}
        joined = _run_together([*apart, *runs]) | _run_together([*closed_up, *runs])
        joined |= {latin(run[1:] + run[0]) for run in runs if len(run) > 1}
        self._joined = {spelling for spelling in joined if len(spelling) > 3}
        self._spellings = spellings | self._joined
        self._sounds = set(map(sound, self._spellings))
        self._consonants = {consonants(latin(word)) for word in words}
        self._abjad_consonants = {consonants(latin(word)) for word in words if _ABJAD.match(word)}

    def spans(self, text: str) -> Iterator[Span]:
        """Yield each place in `text` where the name stands. They may overlap."""
        yield from self._in_words(text)
        if text.isascii():
            return
        yield from self._in_east_asian(text)
        for word in self._caseless:  # These scripts join particles to a name, or have no spaces at all.
            yield from (found.span() for found in re.finditer(re.escape(word), text))

    def _in_words(self, text: str) -> Iterator[Span]:
        words = list(re.finditer(_WORD, text))
        for found in words:
            if self._is_name(found[0]):
                yield found.span()
                continue
            # Words are run together in notes and file names, as in MiaB or SOkafor.
            for piece in re.finditer("[A-Z][a-z]{2,}", found[0]):
                if latin(piece[0]) in self._exact:
                    yield found.start() + piece.start(), found.start() + piece.end()
        for size in (2, 3):
            for at in range(len(words) - size + 1):
                start, end = words[at].start(), words[at + size - 1].end()
                if self._is_split_name(text[start:end], size):
                    yield start, end

    def _is_name(self, word: str) -> bool:
        plain = latin(word)
        if plain in self._joined or romanisations(word) & self._exact:
            return True
        if plain in _ordinary_words() and word.isascii():
            return False
        if plain.endswith("s") and plain[:-1] in self._exact:
            return True
        if _ABJAD.match(word):
            # A preposition or "and" is written as the word's first letter.
            skeletons = {consonants(plain), consonants(latin(word[1:]))}
            return any(len(each) > 2 for each in skeletons & self._consonants)
        if word[0].isupper() and len(consonants(plain)) > 2 and consonants(plain) in self._abjad_consonants:
            return True
        # A short word in lower case that only resembles the name is an ordinary word.
        if word[0].islower() and len(plain) < (7 if word.isascii() else 5) and plain not in self._spellings:
            return False
        if word[0].islower() and len(plain) < 4:
            return False
        heard = sound(plain)
        alike = (each for each in self._exact if len(each) > 2 and sound(each)[:2] == heard[:2])
        return heard in self._sounds or any(heard in inflections(each) for each in alike)

    def _is_split_name(self, phrase: str, size: int) -> bool:
        """Return whether `phrase` is a name written a syllable at a time, as in Xiao Ming or Min-jun."""
        syllables = [latin(each) for each in re.split("[ '\u2019-]", phrase)]
        if len(syllables) != size or all(each in self._exact for each in syllables):
            return False
        if all(each in _ordinary_words() or len(each) < 2 for each in syllables) and not phrase.istitle():
            return False
        return "".join(syllables) in self._spellings

    def _in_east_asian(self, text: str) -> Iterator[Span]:
        for part in self._east_asian:
            pattern = re.escape(part)
            if len(part) == 1:
                alone = _ALONE_IN_KOREAN if re.match(f"[{HANGUL}]", part) else _ALONE
                pattern = alone.format(pattern, han=HAN, hangul=HANGUL)
            yield from (found.span() for found in re.finditer(pattern, text))
        for run in re.finditer(_RUN, text):
            for start in range(run.start(), run.end() - 1):
                for end in range(start + 2, min(start + _LONGEST, run.end()) + 1):
                    if any(len(each) > 2 and sound(each) in self._sounds for each in _read(text[start:end])):
                        yield start, end


def _words(name: str) -> list[str]:
    return [word for word in re.findall(_WORD, name) if len(word) > 1]


def _run_together(parts: list[str]) -> set[str]:
    """Return the parts of a name written as one word, in any order, as in WangXiaoming."""
    pieces = [latin(part) for part in parts[:5]]
    return {"".join(order) for size in (2, 3) for order in permutations(pieces, size)}


def _parts(run: str) -> set[str]:
    """Return a name that has no spaces, with the family name and the given name that it may hold."""
    if re.match(f"[{KANA}]", run):
        cuts = range(3, len(run) - 2)
        return {run, *(run[:cut] for cut in cuts), *(run[cut:] for cut in cuts)}
    if len(run) == 1:
        return {run}
    # The family name comes first, and has one character in Chinese and Korean, and up to three in Japanese.
    cuts = range(1, min(len(run), 4)) if len(run) != 4 else range(2, 4)
    if re.match(f"[{HANGUL}]", run):
        cuts = range(1, 2) if len(run) < 4 else range(2, 3)
    return {run, *(run[:cut] for cut in cuts), *(run[cut:] for cut in cuts)}


def _read(characters: str) -> set[str]:
    return romanisations(characters) if len(characters) <= 3 or re.match(f"[{KANA}]", characters) else set()


@lru_cache(maxsize=8)
def _name(name: str) -> _Name:
    return _Name(name)


@cache
def _ordinary_words() -> frozenset[str]:
    lines = Path(__file__).with_name("ordinary_words.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())
