"""The subgroups that each visit belongs to: by sex, by age, and by the cohort's own columns."""

from collections import defaultdict
from collections.abc import Sequence

from scbu.evals.scripts import USUAL, Scripts
from scbu.records import Child, Script
from scbu.records.cohort import CohortRow
from scbu.records.event import folded

MOST_LEVELS = 12
UNKNOWN = "not given"
_OLDER = 24
Subgroups = dict[tuple[str, str], list[int]]
"""For each column and level, the positions of its visits."""


def about(entry: CohortRow, script: Script) -> Child:
    """Return the child with age and sex as the cohort's `entry` gives them, or else as `script` does."""
    return script.child.model_copy(update=entry.about.model_dump(exclude_none=True))


def _place(subgroup: tuple[str, list[int]]) -> tuple[bool, bool, str]:
    return subgroup[0] == UNKNOWN, not subgroup[0].startswith("under"), subgroup[0]


def subgroups_of(entries: Sequence[CohortRow], scripts: Scripts) -> tuple[Subgroups, list[str]]:
    """Return the subgroups of `entries`, whose `scripts` fill gaps, and the columns with too many values to be any."""
    columns: defaultdict[str, defaultdict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    spellings: dict[tuple[str, str], str] = {}
    for at, entry in enumerate(entries):
        child = about(entry, scripts[entry.row][USUAL].script)
        months = child.age_months
        age = None if months is None else f"under {_OLDER} months" if months < _OLDER else f"{_OLDER} months and over"
        for by, level in {**entry.groups, "sex": child.sex, "age": age}.items():
            level = level or UNKNOWN
            columns[by][spellings.setdefault((by, folded(level)), level)].append(at)
    too_fine = [by for by, levels in columns.items() if len(levels) > MOST_LEVELS]
    kept = [
        by for by in dict.fromkeys(["sex", "age", *columns]) if by not in too_fine and set(columns[by]) != {UNKNOWN}
    ]
    return {(by, level): members for by in kept for level, members in sorted(columns[by].items(), key=_place)}, too_fine
