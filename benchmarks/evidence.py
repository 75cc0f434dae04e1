"""The check of claims, on planted ones.

planted_claims.jsonl is about the fictional example visits. A model that had not seen the check wrote and labelled it.
"""

import json
from collections import defaultdict
from functools import cache
from pathlib import Path
from statistics import fmean

import scbu
from benchmarks.timing import ROOT, row
from scbu.agents.evidence import check_reading
from scbu.agents.replies import read_reply

_KINDS = {
    "outcome": "a wrong outcome",
    "count": "a wrong count",
    "trial": "a trial that does not exist",
    "unassessed": "repetitive or sensory behaviour, called present or absent",
    "false": "all false claims",
    "true": "true claims",
}


def flagged(with_fields: bool) -> dict[str, float]:
    """The share of each kind that is marked as contradicted, when given in our schema or as bare prose."""
    script = cache(lambda visit: scbu.script(ROOT / "examples" / visit))
    marks = defaultdict(list)
    for line in Path(__file__).with_name("planted_claims.jsonl").read_text().splitlines():
        planted = json.loads(line)
        visit, kind = planted.pop("visit"), planted.pop("kind")
        reply = {"claims": [planted]} if with_fields else {"reasons": planted["text"]}
        _, claims = check_reading(read_reply(json.dumps(reply | {"verdict": "TD"})), script(visit))
        for group in {kind, "true" if kind == "true" else "false"}:
            marks[group].append(any(claim.status == "contradicted" for claim in claims))
    return {kind: fmean(marks[kind]) for kind in _KINDS}


def main() -> None:
    """Print the table."""
    columns = flagged(True), flagged(False)
    row("Marked as contradicted", "In our schema", "As bare prose", header=True)
    for kind, words in _KINDS.items():
        row(words, *(f"{column[kind]:.1%}" for column in columns))
