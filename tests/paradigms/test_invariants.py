"""What holds for every visit. `pytest --full` tries 10,000."""

from collections import Counter
from random import Random

import pytest

from tests.support import generated

pytestmark = pytest.mark.slow


def judged(script):
    return {trial.start: trial.act for trial in script.trials if trial.act is not None}


def test_less_information_only_moves_a_result_to_inconclusive_and_rewriting_rows_changes_nothing(full):
    moves = Counter()
    for seed in range(10_000 if full else 150):
        chance = Random(seed)
        visit = generated.visit(chance)
        if chance.random() < 0.3:
            visit = generated.hide_time(visit, chance)
        script = visit.script()
        results = generated.results(script)

        rewritten = generated.rewrite_rows(visit, chance).script()
        assert (judged(rewritten), generated.results(rewritten)) == (judged(script), results), seed

        for loss in generated.LOSSES:
            less = loss(visit, chance).script()
            assert judged(less).items() <= judged(script).items(), (seed, loss.__name__)
            for before, after in zip(results, generated.results(less), strict=True):
                assert after in (before, "inconclusive"), (seed, loss.__name__)
                moves[before, after] += 1
    # A rule that never decides would pass too.
    assert min(moves[result, after] for result in ("ASD", "TD") for after in (result, "inconclusive")) > 50
