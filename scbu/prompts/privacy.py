"""Takes identifying details out of free text."""

import re
import unicodedata
from functools import lru_cache
from typing import TypeVar

from scbu.errors import InputError
from scbu.records import Protocol, Record

_Record = TypeVar("_Record", bound=Record)

_ACCENT = "[\u0300-\u036f]"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])\.?"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?(?!\d)"
_YEAR = r"(?:[,/. -]{0,2}\d{2,4})"
_DATE = re.compile(
    r"(?<!\d)(?:\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2}/\d{1,4}|(?:\d{4}年)?\d{1,2}月(?:\d{1,2}日)?)"
    rf"|(?<!\d){_DAY}[/. -]?(?:of )?{_MONTH}{_YEAR}?|\b{_MONTH}[/ -]?{_DAY}{_YEAR}?"
    rf"|\b(?:{_MONTH},? ?)?(?:19|20)\d\d(?:\d{{4}})?\b",
    re.IGNORECASE,
)
_FILE = re.compile(r"(?<!\S)\S+\.(?:[a-z][a-z0-9]{1,3}|[A-Z][A-Z0-9]{1,3}|3gp|parquet)\b")


def without_name(text: str, name: str) -> str:
    """The text with each part of the name replaced, in any letter case and with or without its accents."""
    if not (pattern := _name_pattern(name)):
        return text
    return unicodedata.normalize("NFC", pattern.sub("[child]", unicodedata.normalize("NFD", text)))


@lru_cache(maxsize=1)
def _name_pattern(name: str) -> re.Pattern[str] | None:
    letters = re.sub(_ACCENT, "", unicodedata.normalize("NFKD", name))
    parts = [part for part in re.findall(r"\w+", letters) if len(part) > 1 or not part.isascii()]
    if not parts:
        return None
    parts += ["".join(parts), "".join(reversed(parts))]
    spellings = "|".join("".join(f"{c}{_ACCENT}*" for c in part) for part in sorted(parts, key=len, reverse=True))
    # Scripts written without spaces have no word edges, so only Latin letters count as one.
    return re.compile(rf"(?<![a-z])(?<![a-z]{_ACCENT})(?:{spellings})s?(?![a-z]|{_ACCENT})", re.IGNORECASE)


def without_dates_or_files(text: str) -> str:
    """The text with dates and file names replaced."""
    return _DATE.sub("[date]", _FILE.sub("[file]", text))


def anonymous(protocol: Protocol, name: str) -> Protocol:
    """A user's protocol, whose sentences go to models, without the child's name, dates or file names."""

    def clean(text: str) -> str:
        return without_dates_or_files(without_name(text, name))

    def cleaned(record: _Record, *keys: str, **parts: object) -> _Record:
        return record.model_copy(update={key: clean(getattr(record, key)) for key in keys} | parts)

    codes = " ".join([*protocol.instructions, *(paradigm.domain for paradigm in protocol.paradigms.values())])
    if without_name(codes, name) != codes:
        raise InputError("an instruction's code or a domain holds the child's name, and these go to the models")
    return cleaned(
        protocol,
        "name",
        "setting",
        behaviors={code: clean(verb) for code, verb in protocol.behaviors.items()},
        targets={code: clean(words) for code, words in protocol.targets.items()},
        instructions={label: cleaned(instruction, "says") for label, instruction in protocol.instructions.items()},
        paradigms={
            label: cleaned(paradigm, "name", "act", responses=[cleaned(rule, "says") for rule in paradigm.responses])
            for label, paradigm in protocol.paradigms.items()
        },
    )
