"""Finds dates in free text, in figures and in many languages' words. Ages, counts and measurements are left."""

import re
import unicodedata
from functools import cache
from pathlib import Path

_DATE = "[date]"
_UNIT = (
    r"(?:%|(?:of|out|times?|trials?|items?|words?|signs?|calls?|attempts?|occasions?|prompts?|points?|steps?|"
    r"years?|yrs?|months?|mos?|weeks?|wks?|days?|hours?|h|minutes?|mins?|seconds?|secs?|s|ms|"
    r"g|grams?|kg|ml|mg|cm|hz|db|г|гр)\b|[克g])"  # noqa: RUF001
)
_NO_UNIT = rf"(?![ -]?{_UNIT})"
_START, _END = r"(?<!\d)(?<!\d[.:])", r"(?!\d)"
_D, _M, _YYYY = r"(?:3[01]|[12]\d|0?[1-9])", r"(?:1[0-2]|0?[1-9])", r"(?:19|20)\d\d"
_DD, _MM, _Y = r"(?:3[01]|[12]\d|0[1-9])", r"(?:1[0-2]|0[1-9])", rf"(?:{_YYYY}|\d\d)"
_DASH = "\u2010-\u2015-"
_ROMAN = r"(?:I{1,3}|IV|VI{0,3}|IX|XI{0,2})"
_COUNT = "[\\d\u3007\u25cb零一二三四五六七八九十廿]"
_CUE = (
    r"(?:\b(?:d\.?o\.?b|born|birth\w*|dated?|seen on|geb\w*|n[ée]e?|nacid[oa]|nacimiento|nat[oa]|nasc\w+|ur|urodz\w+|"
    r"род\w*|д\.?р|synt\w*|doğum\w*)\b|出生|生日|生年月日|생년월일|생일)"  # noqa: RUF001
)
_ORDINAL = (
    r"(?:(?:twenty|thirty)[ -])?(?:first|second|third|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|twentie|"
    r"thirtie|(?:thir|four|fif|six|seven|eigh|nine)teen)th)"
)
_ENGLISH = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may(?! (?:be|have|not|also)\b)|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)


def without_dates(text: str) -> str:
    """Return `text` with each date replaced by a placeholder."""
    text = re.sub(r"[^\D0-9]", lambda digit: str(unicodedata.digit(digit[0])), unicodedata.normalize("NFC", text))
    if not re.search(rf"{_COUNT}|{_ORDINAL}", text, re.IGNORECASE):
        return text
    for pattern in (*_in_words(text), *_in_figures()):
        text = re.sub(pattern, _DATE, text, flags=re.IGNORECASE)
    # After a word such as "born", any run of figures that is not a measurement is a date.
    figures = rf"{_D}(?:[ ./{_DASH}]+\d{{1,4}}){{1,2}}(?![.,]?\d){_NO_UNIT}"
    return re.sub(rf"({_CUE}\W{{0,3}}(?:(?:on|am|le|el|il|em) )?){figures}", rf"\1{_DATE}", text, flags=re.IGNORECASE)


def _in_figures() -> list[str]:
    def ordered(gap: str, day: str = _D, month: str = _M, year: str = _Y) -> str:
        return f"(?:{year}{gap}{month}{gap}{day}|{day}{gap}{month}{gap}{year}|{month}{gap}{day}{gap}{year})"

    gaps = [r"\. ?", " ?[/\uff0f] ?", f" ?[{_DASH}] ?", "_", r"\\", "[\uff0e·]"]
    return [
        rf"(?:(?:令和|平成) ?)?(?:{_COUNT}{{1,4}} ?[年년] ?)?"
        rf"(?<!{_COUNT})(?:{_M}|十[一二]?|[一二三四五六七八九]) ?[月월]"
        rf"(?![龄齢齡大])(?: ?{_COUNT}{{1,3}} ?[日号號일])?",
        rf"(?:ngày )?{_D} tháng {_M}(?:,? (?:năm )?{_Y})?{_END}",
        *(rf"{_START}{ordered(gap)}{_END}{_NO_UNIT}" for gap in gaps),
        # Three plain numbers may be scores, unless one has a leading zero or is a year.
        rf"{_START}(?=(?:\d+ +){{0,2}}(?:0\d|{_YYYY})){ordered(' +')}{_END}",
        rf"{_START}{ordered(f'[ ,./{_DASH}]{{1,2}}', year=_YYYY)}{_END}{_NO_UNIT}",
        rf"{_START}{ordered('', _DD, _MM)}{_END}",
        rf"{_START}{_D}[ ./-]{{1,2}}(?-i:{_ROMAN})[ ./-]{{1,2}}{_Y}{_END}",
        rf"{_START}(?:{_M}[/.-]{_YYYY}|{_YYYY}[/.-]{_MM}){_END}{_NO_UNIT}",
        rf"{_START}{_D}\.{_M}\.(?= (?-i:[a-z])){_NO_UNIT}",
        # A bare 3/4 is a count or a score, unless it has a leading zero or follows a word of time.
        rf"(?:(?<=\bon )|(?<=\bsince )|(?<=\buntil )|{_START}(?=(?:\d+/)?0\d))\d\d?/\d\d?{_END}{_NO_UNIT}",
        rf"(?<![^\W_])(?<!\d\.){_YYYY}(?![a-z\d]){_NO_UNIT}",
        rf"{_START}{_YYYY}(?=[年년])",
    ]


def _in_words(text: str) -> list[str]:
    """Return patterns for the months that `text` names. One for every language's would be slow to compile."""
    plain = _without_accents(text)
    full, short = ([name for name in names if any(each in plain for each in _spellings(name))] for names in _months())

    def any_of(names: list[str]) -> str:
        spellings = {re.escape(each) for name in names for each in _spellings(name) if each != "may"}
        return "|".join([_ENGLISH, *sorted(spellings, key=len, reverse=True)])

    month, any_month = (rf"(?<![^\W\d_])ב?(?:{any_of(names)})(?![^\W\d_])" for names in (full, full + short))
    day = rf"(?:{_START}{_D}(?:st|nd|rd|th|er|[º°]|-?го|-?е)?{_END}|\b{_ORDINAL}\b)"  # noqa: RUF001
    near = rf"[ ./_{_DASH}]{{0,3}}(?:(?:of|de|del|the) |d['\u2019])?"
    gap = f",?{near}"
    year = rf"['\u2019]?(?:{_YYYY}|25\d\d|\d\d){_END}{_NO_UNIT}"
    return [
        rf"{_START}{_YYYY}(?: m| ж)?{gap}{any_month}{gap}{day}",
        # Other languages' abbreviations, such as "out" and "set", are words too, so they need both day and year.
        rf"{day}{gap}{any_month}[ ,./_{_DASH}]{{0,3}}(?:del? )?{year}",
        rf"{day}{near}{month}(?:{gap}{year})?",
        rf"{month}{gap}{_YYYY}{_END}",
        rf"{month}{near}{day}{_NO_UNIT}(?:{gap}{year})?",
    ]


@cache
def _months() -> list[list[str]]:
    lines = Path(__file__).with_name("months.txt").read_text(encoding="utf-8").splitlines()
    names = "\n".join(line for line in lines if not line.startswith("#"))
    return [part.split() for part in names.split("\n\n")]


@cache
def _spellings(month: str) -> set[str]:
    return {month, _without_accents(month), month.replace("ä", "ae")}


def _without_accents(text: str) -> str:
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text.lower())))
