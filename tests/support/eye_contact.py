"""Visits with two people in their log, and the eye contact that is found in them."""

from hypothesis import strategies as st

import scbu
from scbu.formats import log_parquet
from tests.conftest import write_visit

TRIAL = ["10,30,doctor,trial,P3", "12,13,doctor,prompt,"]


def visit_of(log, rows=TRIAL, yaml=""):
    visit = write_visit(rows, f"log: log.parquet\n{yaml}")
    (visit / "log.parquet").write_bytes(log_parquet.write(log))
    return visit


def contacts(visit):
    return [(e.start, e.end, e.target) for e in scbu.read_events(visit).events if e.behavior == "mutual_gaze"]


SPANS = st.lists(st.tuples(st.integers(0, 40), st.integers(1, 8)).map(lambda pair: (pair[0], sum(pair))), max_size=8)


def seconds_in(*spans):
    return {second for start, end in spans for second in range(int(start), int(end))}
