"""Agreement between two raters."""

from collections import Counter
from collections.abc import Hashable, Sequence
from statistics import fmean, stdev, variance

_Z_95 = 1.96
"""Standard deviations either side of the mean that hold 95% of a normal distribution."""


def kappa(pairs: Sequence[tuple[Hashable, Hashable]]) -> float | None:
    """Return Cohen's kappa of two raters' `pairs` of labels, or None where chance alone would agree fully."""
    first, second = Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
    whole, chance = len(pairs) ** 2, sum(first[label] * second[label] for label in first)
    observed = len(pairs) * sum(a == b for a, b in pairs)
    return None if chance == whole else (observed - chance) / (whole - chance)


def icc(pairs: Sequence[tuple[float, float]]) -> float | None:
    """Return ICC(2,1) of two raters' `pairs` of values, from the mean squares of a two-way table."""
    if len(pairs) < 2:
        return None
    differences = [b - a for a, b in pairs]
    rows, error = variance([a + b for a, b in pairs]) / 2, variance(differences) / 2
    columns = len(pairs) * fmean(differences) ** 2 / 2
    total = rows + error + 2 * (columns - error) / len(pairs)
    return (rows - error) / total if total > 1e-12 else None


def limits(differences: Sequence[float]) -> tuple[float, float] | None:
    """Return the range that holds 95% of `differences`, if they are normally distributed."""
    if len(differences) < 2:
        return None
    mean, spread = fmean(differences), _Z_95 * stdev(differences)
    return round(mean - spread, 3), round(mean + spread, 3)
