"""A made-up child's traits, drawn from `assumptions.yaml`."""

from dataclasses import dataclass
from functools import cache
from math import copysign, exp, log, sqrt
from pathlib import Path
from random import Random

from scbu.records import Child, Record, Vote
from scbu.util.files import read_yaml

_ByLabel = tuple[float, float]
_PAPERS_GROUPS = (24, 71)


class _Measure(Record):
    means: _ByLabel
    t: float

    def draw(self, group: int, chance: Random) -> float:
        """Draw a value from a gamma distribution, which keeps the mean's sign."""
        mean = self.means[group]
        sd = abs(self.means[0] - self.means[1]) / (self.t * sqrt(sum(1 / size for size in _PAPERS_GROUPS)))
        return copysign(chance.gammavariate((mean / sd) ** 2, sd**2 / abs(mean)), mean)


class Assumptions(Record):
    """The content of `assumptions.yaml`, which explains each."""

    measures: dict[str, _Measure]
    acts: dict[str, _ByLabel]
    spread: float
    partial: _ByLabel
    boys: _ByLabel
    ages_months: tuple[int, int]
    trial_hidden: float
    trial_not_run: float
    stops_early: float
    no_valence: float
    no_age: float


@cache
def assumptions() -> Assumptions:
    """Return the assumptions from which children are drawn."""
    return read_yaml(Path(__file__).with_name("assumptions.yaml"), Assumptions)


@dataclass(frozen=True)
class Traits:
    """One made-up `child`, with their own mean `measures` and chances of `acts` and of a `partial` response."""

    child: Child
    measures: dict[str, float]
    acts: dict[str, float]
    """The chance of each domain's social act."""
    partial: float


def draw_traits(label: Vote, chance: Random) -> Traits:
    """Draw with `chance` a child who has that `label`."""
    assumed, group, ease = assumptions(), int(label == "ASD"), chance.gauss(0, assumptions().spread)
    return Traits(
        child=Child(
            age_months=None if chance.random() < assumed.no_age else chance.randint(*assumed.ages_months),
            sex="male" if chance.random() < assumed.boys[group] else "female",
        ),
        measures={name: measure.draw(group, chance) for name, measure in assumed.measures.items()},
        acts={domain: 1 / (1 + exp(log(1 / usual[group] - 1) - ease)) for domain, usual in assumed.acts.items()},
        partial=assumed.partial[group],
    )
