"""Times as people write them."""

import re
import unicodedata
from collections.abc import Sequence
from statistics import median

from scbu.records.event import Event, kind_of

_CLOCK = re.compile(r"(?:(?:(\d{1,2}):)?(\d{1,4}):)?(\d+(?:[.,]\d*)?(?:e[+-]?\d{1,2})?|[.,]\d+) ?(?:s|sec)?")
_WITH_MILLISECONDS = re.compile(r"(\d\d:\d\d:\d\d):(\d{3})")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[.,\s']\d{3})+(?:[.,]\d+)?")
_IMPLAUSIBLE_MEDIAN = 300
"""Little that a toddler does lasts five minutes."""
_BRIEFEST_TRIAL, _LONGEST_USUAL_TRIAL = 1, 120
"""The paper's trials last 7 to 49 s. As frames even the shortest is over 160, and as minutes the longest is under 1."""
_FRAMES = (
    "the times are whole numbers and the trials last minutes, so they look like frames. Head the columns "
    "'start (frames)' and 'end (frames)' and give --fps, or '(s)' if they are seconds"
)
WHOLE_MINUTES = "the times are whole minutes, as when a spreadsheet takes mm:ss for hours and minutes. Write seconds"


def parse_time(text: str) -> float:
    """Read `text` such as `62.5`, `62,5`, `1:02.5`, `0:01:02.5` or `00:01:02:500` as seconds.

    Times are kept to the millisecond, as ELAN and BORIS keep them, so that every format gives the same trials.
    """
    number = text.replace(",", ".")
    if number.replace(".", "", 1).isdecimal():
        return round(float(number), 3)
    if not text:
        raise ValueError("a time is missing")
    if datavyu := _WITH_MILLISECONDS.fullmatch(text):
        text = f"{datavyu[1]}.{datavyu[2]}"
    if not (match := _CLOCK.fullmatch(unicodedata.normalize("NFKC", text).strip().lower())):
        raise ValueError(f"'{text[:40]}' is not a time; write seconds, mm:ss.mmm or hh:mm:ss")
    hours, minutes, seconds = match.groups("0")
    rest = float(seconds.replace(",", "."))
    if (match[2] and rest >= 60) or (match[1] and int(minutes) >= 60):
        raise ValueError(f"'{text[:40]}' is not a time: minutes and seconds stop at 59")
    return round(int(hours) * 3600 + int(minutes) * 60 + rest, 3)


def is_time(text: str) -> bool:
    """Return whether `text` is written as a time."""
    return bool(_CLOCK.fullmatch(text) or _WITH_MILLISECONDS.fullmatch(text) or _GROUPED.fullmatch(text))


def parse_milliseconds(text: str, decimal_point: bool = False) -> float:
    """Return the seconds in `text`, which is a number of milliseconds or a clock time.

    With `decimal_point`, a point is known not to be a thousands separator.
    """
    if _GROUPED.fullmatch(text) and not (decimal_point and text.replace(".", "", 1).isdecimal()):
        raise ValueError(f"'{text[:40]}' may have a thousands separator; write whole milliseconds with digits alone")
    return parse_time(text) if ":" in text else round(parse_time(text) / 1000, 3)


def wrong_unit(events: Sequence[Event]) -> str | None:
    """Return why the times of `events`, which were read as seconds, are probably not."""
    trials = [event for event in events if event.behavior.lower() == "trial"]
    usual_trial = median(trial.end - trial.start for trial in trials) if trials else None
    # A clip may hold one brief trial, and trials that are single moments have a message of their own.
    is_a_visit = len(trials) > 2 and bool(usual_trial)
    if usual_trial is not None and usual_trial < _BRIEFEST_TRIAL and (is_a_visit or trials[-1].end < 1):
        return (
            f"the trials last about {usual_trial:.2g} s, so the times look like minutes, or a spreadsheet's fractions "
            "of a day. Write seconds, or head the columns 'start (min)' and 'end (min)'"
        )
    if any(event.start % 1 or event.end % 1 for event in events):
        return None
    spans = [event.span for event in events if kind_of(event.behavior.lower()) not in ("unseen", "coverage")]
    lengths = sorted(end - start for start, end in spans if end > start)
    if not lengths:
        return None
    usual = lengths[len(lengths) // 2]
    whole_minutes = len(spans) > 2 and all(start % 60 == end % 60 == 0 for start, end in spans)
    if usual < _IMPLAUSIBLE_MEDIAN and not (whole_minutes and lengths[0] < lengths[-1]):
        return _FRAMES if usual_trial and usual_trial > _LONGEST_USUAL_TRIAL else None
    if whole_minutes and not all(end % 100 == 0 for _, end in spans):
        return f"{WHOLE_MINUTES}, or head the column 'start (s)' if they are right"
    return (
        "the times look like milliseconds, or frames. Head the columns 'start (ms)' and 'end (ms)', or '(frames)' "
        "with --fps, or '(s)' if they are seconds"
    )
