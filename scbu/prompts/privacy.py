"""Takes identifying details out of free text."""

import re
import unicodedata

_ACCENT = "[\u0300-\u036f]"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?\b"
_DATE = re.compile(
    rf"(?<!\d)\d{{1,4}}[-/.]\d{{1,2}}[-/.]\d{{1,4}}|(?<!\d)\d{{1,2}}/\d{{1,4}}|(?:\d{{4}}年)?\d{{1,2}}月(?:\d{{1,2}}日)?"
    rf"|\b{_DAY}[ -]?(?:of )?{_MONTH}(?:[, -]{{1,2}}\d{{2,4}})?|\b{_MONTH} {_DAY}(?:,? \d{{4}})?"
    rf"|\b(?:{_MONTH},? )?(?:19|20)\d\d(?:\d{{4}})?\b",
    re.IGNORECASE,
)
_SUFFIXES = "mp4|mov|mkv|avi|webm|gif|wav|csv|tsv|txt|ya?ml|xlsx?|docx?|pdf|eaf|parquet|jpe?g|png"
_FILE = re.compile(rf"(?<!\S)\S+\.(?:{_SUFFIXES})\b", re.IGNORECASE)


def without_name(text: str, name: str) -> str:
    """The text with each part of the name replaced, in any letter case and with or without its accents."""
    letters = re.sub(_ACCENT, "", unicodedata.normalize("NFKD", name))
    parts = [part for part in re.findall(r"\w+", letters) if len(part) > 1 or not part.isascii()]
    if not parts:
        return text
    spellings = "|".join("".join(f"{c}{_ACCENT}*" for c in part) for part in sorted(parts, key=len, reverse=True))
    # Scripts written without spaces have no word edges, so only Latin letters count as one.
    pattern = rf"(?<![a-z])(?<![a-z]{_ACCENT})(?:{spellings})s?(?![a-z]|{_ACCENT})"
    return unicodedata.normalize("NFC", re.sub(pattern, "[child]", unicodedata.normalize("NFD", text), flags=re.I))


def without_dates_or_files(text: str) -> str:
    """The text with dates and file names replaced."""
    return _DATE.sub("[date]", _FILE.sub("[file]", text))
