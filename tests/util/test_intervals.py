from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from scbu.util import intervals

span = st.tuples(st.integers(0, 40), st.integers(0, 40)).map(lambda pair: tuple(sorted(pair)))


def cells(spans):
    return {cell for start, end in spans for cell in range(start, end)}


@given(st.lists(span))
def test_merging_keeps_the_time_covered_and_leaves_nothing_touching(spans):
    merged = intervals.merge(spans)
    assert cells(merged) == cells(spans)
    assert all(earlier[1] < later[0] for earlier, later in pairwise(merged))


@given(st.lists(span), span)
def test_covered_parts_and_gaps_divide_a_window(spans, window):
    assert cells(intervals.within(spans, window)) == cells(spans) & cells([window])
    assert cells(intervals.gaps(spans, window)) == cells([window]) - cells(spans)


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 8), st.booleans()), max_size=12))
def test_lanes_keep_like_spans_apart_and_are_as_few_as_can_be(given):
    marked = [(start, start + length, kind) for start, length, kind in given]
    placed = list(zip(marked, intervals.lanes(marked), strict=True))
    for (start, _, kind), lane in placed:
        beside = [other for (a, b, k), other in placed if k == kind and a <= start < b]
        assert beside.count(lane) == 1 and lane < len(beside)
