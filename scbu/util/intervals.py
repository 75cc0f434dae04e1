"""Arithmetic on spans of time."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from heapq import heappop, heappush

Span = tuple[float, float]
_ROUNDING = 1e-9
"""Times that differ by less than this differ only by floating-point error."""


def merge(spans: Iterable[Span], bridge: float = 0.0) -> list[Span]:
    """Sort `spans`, and join those that overlap or lie at most `bridge` apart."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1] + bridge + _ROUNDING:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def length(spans: Iterable[Span]) -> float:
    """Return the total seconds in `spans`, which must not overlap."""
    return sum(end - start for start, end in spans)


def within(spans: Iterable[Span], window: Span) -> list[Span]:
    """Return the parts of `window` that `spans` cover."""
    clipped = ((max(start, window[0]), min(end, window[1])) for start, end in spans)
    return merge(span for span in clipped if span[0] < span[1])


def gaps(spans: Iterable[Span], window: Span) -> list[Span]:
    """Return the parts of `window` that `spans` leave uncovered."""
    edges = [window[0], *(edge for span in within(spans, window) for edge in span), window[1]]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]


def shared(first: Sequence[Span], second: Sequence[Span]) -> list[Span]:
    """Return the spans of time that lie in both `first` and `second`."""
    whole = (0.0, max((end for _, end in first), default=0.0))
    return gaps([*gaps(first, whole), *gaps(second, whole)], whole)


def touches(span: Span, others: Iterable[Span]) -> bool:
    """Return whether any of `span` lies in one of `others`, each of which holds its start and not its end."""
    return any(span[0] < end and (start < span[1] or start == span[0]) for start, end in others)


def lanes(spans: Sequence[tuple[float, float, Hashable]]) -> list[int]:
    """Return, for each start, end and kind in `spans`, the lowest lane in which it overlaps no other of its kind."""
    busy: defaultdict[Hashable, list[tuple[float, int]]] = defaultdict(list)
    free: defaultdict[Hashable, list[int]] = defaultdict(list)
    chosen = [0] * len(spans)
    for index in sorted(range(len(spans)), key=lambda index: spans[index][:2]):
        start, end, kind = spans[index]
        while busy[kind] and busy[kind][0][0] <= start:
            heappush(free[kind], heappop(busy[kind])[1])
        chosen[index] = heappop(free[kind]) if free[kind] else len(busy[kind])
        heappush(busy[kind], (end, chosen[index]))
    return chosen
