"""Arithmetic on spans of time."""

from collections.abc import Iterable

Span = tuple[float, float]


def merge(spans: Iterable[Span], bridge: float = 0.0) -> list[Span]:
    """Sort spans, and join those that overlap or lie at most `bridge` apart."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1] + bridge + 1e-9:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def within(spans: Iterable[Span], window: Span) -> list[Span]:
    """The parts of the window that the spans cover."""
    clipped = ((max(start, window[0]), min(end, window[1])) for start, end in spans)
    return merge(span for span in clipped if span[0] < span[1])


def gaps(spans: Iterable[Span], window: Span) -> list[Span]:
    """The parts of the window that the spans leave uncovered."""
    edges = [window[0], *(edge for span in within(spans, window) for edge in span), window[1]]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]
