"""What the doctor reports."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    """One thing that was checked. Only what is `broken` stops work that this installation is meant to do."""

    name: str
    status: Literal["ok", "absent", "warning", "broken"]
    detail: str
    fix: str = ""
