"""The ways in which one name is spelt: in other scripts, and in the cases of languages that inflect names."""

import re
from functools import lru_cache
from itertools import islice, product

from anyascii import anyascii

HAN = "\u3005\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
KANA = "\u3041-\u3096\u30a1-\u30fa\u30fc\uff66-\uff9f"
HANGUL = "\uac00-\ud7a3"

# Readings that names have, and that a table of each character's usual reading lacks.
_READINGS = {
    "曾": "zeng", "单": "shan", "單": "shan", "解": "xie", "仇": "qiu", "区": "ou", "查": "zha", "沈": "shen",
    "乐": "yue", "樂": "yue", "茜": "xi", "长": "chang", "이": "lee yi rhee", "박": "park", "최": "choi",
    "임": "lim", "오": "oh", "아": "ah", "신": "shin", "시": "shi", "희": "hee", "윤": "yoon",
}  # fmt: skip
_PASSPORT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_KOREAN = (("^g", "k"), ("^b", "p"), ("^d", "t"), ("^j", "ch"), ("g$(?<!ng)", "k"), ("eo", "u"), ("eo", "ou"),
           ("^u", "woo"), ("(?<![eo])u", "oo"), ("i$", "ee"))  # fmt: skip
# Each system of transliteration, and each language, spells these sounds in its own way.
_SOUNDS = (
    ("x", "ks"), ("sch|sz", "sh"), ("tsh|tch|cz", "ch"), ("kh", "h"), ("ph", "f"), ("th", "t"), ("c(?!h)|q", "k"),
    ("w", "v"), ("[jy]", "i"), ("ou", "u"), ("^ie", "e"), (r"(.)\1+", r"\1"), ("(?<=[^aeiou])er$", "r"),
)  # fmt: skip
_ENDINGS = {
    "Slavic": "a e i o u ia ie iu ii oi ei om em iem oiu eiu ou im ego emu ovi evi ovie ov ova ovo ovu ove ovim ovei "
    "ovoi ev eva evu eve evim in ina ino inu ini inim inoi",
    "German and Nordic": "s es ns ens",
    "Greek and Baltic": "os is as us ui ai ei on es",
    "Finnish and Estonian": "n en an in lla lle lta ssa sta na ksi ta han hin kin ga",
    "Turkish": "nin nun un ya ye yi yu da de te dan den tan ten la le yla yle",
    "Hungarian": "nak nek val vel t et ot at hoz hez nal nel tol rol",
}
# How a stem's end changes before an ending, as Marek's does in Marka.
_CHANGES = (
    ("[eo](?=[klrn]$)", ""), ("r$", "rz"), ("t$", "k"), ("st$", "sk"), ("d$", "dz"), ("g$", "dz"), ("g$", "z"),
    ("k$", "ts"), ("ch$", "sh"), ("t$", "d"), ("p$", "v"), ("nt$", "n"), ("nen$", "se"), ("nen$", "s"),
    ("s$", "kse"),
)  # fmt: skip


@lru_cache(maxsize=4096)
def latin(word: str) -> str:
    """Return `word` in plain lower-case Latin letters and digits."""
    return re.sub("[^a-z0-9]", "", anyascii(word).lower())


def romanisations(word: str) -> set[str]:
    """Return the usual ways to write `word` in Latin letters."""
    if re.fullmatch(f"[{HAN}{HANGUL}]+", word):
        return {"".join(syllables) for syllables in islice(product(*map(_readings, word)), 2000)}
    if re.fullmatch(f"[{KANA}]+", word):
        spelt = re.sub("(sh|ch|j)iy", r"\1", latin(word))
        return {spelt, re.sub("ou|oo", "o", spelt), re.sub("iy(?=[auo])", "y", re.sub("ou|oo", "o", spelt))}
    ukrainian = word.lower().replace("г", "h")  # noqa: RUF001
    return {latin(word), latin(word.lower().translate(_PASSPORT)), latin(ukrainian)}


def _readings(character: str) -> list[str]:
    usual = latin(character)
    found = [usual, *_READINGS.get(character, "").split()]
    if re.match(f"[{HANGUL}]", character):
        for revised, customary in _KOREAN:
            found += [re.sub(revised, customary, usual), re.sub(revised, customary, found[-1])]
    return list(dict.fromkeys(found))


@lru_cache(maxsize=4096)
def sound(spelling: str) -> str:
    """Return what a Latin `spelling` has in common with its variants, as Yuliya has with Julia."""
    for letters, plain in _SOUNDS:
        spelling = re.sub(letters, plain, spelling)
    return spelling


def consonants(spelling: str) -> str:
    """Return the letters of a Latin `spelling` that Arabic and Hebrew would write in any case."""
    return re.sub("[aeiou]|h$", "", sound(spelling))


@lru_cache(maxsize=32)
def inflections(spelling: str) -> set[str]:
    """Return the `sound` of each form that a name with this Latin `spelling` may take in a sentence."""
    stems = {spelling, re.sub("(?:[aeiou]s|[iy]?[aeiouy]|j)$", "", spelling), re.sub("[aeiouy]$", "", spelling)}
    stems = {re.sub("(?<=[^aeiou])r$", "er", stem) for stem in stems} | stems
    stems |= {re.sub(end, changed, stem) for stem in stems for end, changed in _CHANGES}
    # Finnish keeps the last vowel when the consonant changes, and adds one to a name that has none.
    vowel = spelling[-1] if spelling[-1] in "aeiouy" else "i"
    stems |= {stem + vowel for stem in stems if stem[-1:] not in "aeiouy"}
    endings = " ".join(_ENDINGS.values()).split()
    forms = {sound(stem + ending) for stem in stems if len(stem) > 1 for ending in endings}
    forms.add(sound(re.sub("v$", "ff", spelling)))
    return {form for form in forms if len(form) > 2}
