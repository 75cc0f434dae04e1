"""Times as people write them."""

import re

_CLOCK = re.compile(r"(?:(?:(\d{1,2}):)?(\d{1,4}):)?(\d+(?:[.,]\d*)?(?:e[+-]?\d{1,2})?|[.,]\d+) ?(?:s|sec)?")


def parse_time(text: str) -> float:
    """Seconds from `62.5`, `62,5`, `1:02.5` or `0:01:02.5`."""
    if not (match := _CLOCK.fullmatch(text.strip().lower())):
        raise ValueError(f"'{text[:40]}' is not a time; write seconds, mm:ss.mmm or hh:mm:ss")
    hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in match.groups())
    if (match[2] and seconds >= 60) or (match[1] and minutes >= 60):
        raise ValueError(f"'{text[:40]}' is not a time: minutes and seconds stop at 59")
    return round(hours * 3600 + minutes * 60 + seconds, 6)
