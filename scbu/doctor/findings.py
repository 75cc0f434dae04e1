"""The findings of `scbu doctor`, and how they are printed."""

import json
from typing import Literal, NamedTuple


class Finding(NamedTuple):
    """One thing that was checked. Only what is `broken` stops work that this installation is meant to do."""

    name: str
    status: Literal["ok", "absent", "warning", "broken"]
    detail: str
    fix: str = ""


def is_sound(findings: list[Finding]) -> bool:
    """Return whether none of the `findings` is broken."""
    return all(each.status != "broken" for each in findings)


def as_json(findings: list[Finding]) -> str:
    """Return the `findings` as JSON, for a script or a bug report."""
    return json.dumps({"format": 1, "ok": is_sound(findings), "findings": [f._asdict() for f in findings]}, indent=2)


def as_text(findings: list[Finding]) -> str:
    """Return a line for each of the `findings`, with any fix below it.

    Lines are not wrapped, so that commands can be copied.
    """
    width = max(len(each.name) for each in findings)
    lines = []
    for each in findings:
        lines.append(f"{each.status:<8} {each.name:<{width}}  {each.detail}")
        lines += [f"{'':<{width + 9}}  {line}" for line in each.fix.splitlines()]
    broken = [each.name for each in findings if each.status == "broken"]
    return "\n".join([*lines, "", f"Broken: {', '.join(broken)}." if broken else "Nothing is broken."])
