"""A made-up child's valence and arousal, as a behaviour log."""

from random import Random

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scbu.evals.simulation.children import Traits, assumptions
from scbu.evals.simulation.events import CUE
from scbu.paradigms.dynamics import THRESHOLD
from scbu.records import Event
from scbu.records.cohort import SIMULATED
from scbu.records.log import RATE, Log

_LEAST_STEP, _FAINT_STEPS = THRESHOLD + 0.01, (0.08, THRESHOLD - 0.01)
_FAINT = 0.5
"""The chance that a trial without a change of expression has one too faint for the usual threshold."""


def draw_log(traits: Traits, events: list[Event], chance: Random) -> Log:
    """Draw with `chance` the valence and arousal of a child with `traits`, over the trials in `events`.

    A trial holds at most one change. Their sizes vary, so that the threshold decides how many are found.
    """
    measures, trials = traits.measures, [event for event in events if event.behavior == "trial"]
    hidden = {event.start for event in events if event.behavior == "hidden"}
    seen = [] if chance.random() < assumptions().no_valence else [t for t in trials if t.start not in hidden]
    changing = chance.sample(seen, min(round(measures["dynamic_frequency"]), len(seen)))
    parts = []
    for trial in trials:
        times = np.arange(trial.start, trial.end, 1 / RATE)
        valence = arousal = np.full(len(times), np.nan)
        if trial in seen:
            onset = trial.start + CUE + measures["dynamic_latency"] * chance.uniform(0.7, 1.3)
            if trial in changing:
                extreme = measures["valence_min" if changing.index(trial) % 2 else "valence_max"]
                peak = np.copysign(max(abs(extreme), _LEAST_STEP), extreme)
                valence = _change(times, onset, chance.uniform(_LEAST_STEP, abs(peak)), peak)
            else:
                step = chance.uniform(*_FAINT_STEPS)
                if chance.random() >= _FAINT:
                    step = 0.0
                valence = _change(times, onset, step, chance.choice([-step, step]))
            wave = np.sin((times - trial.start) / 2)
            arousal = wave * np.where(wave > 0, measures["arousal_max"], -measures["arousal_min"])
        parts.append(pl.DataFrame({"time": times, "valence": valence.round(3), "arousal": arousal.round(3)}))
    return Log.of(pl.concat(parts).with_columns(role=pl.lit("child")), [SIMULATED])


def _change(times: NDArray[np.float64], onset: float, step: float, peak: float) -> NDArray[np.float64]:
    """Return the valence through one change: a quick step, a slow rise to the peak, and a slow return."""
    at = np.floor(onset * RATE) / RATE
    return np.interp(times, [at - 1 / RATE, at, at + 1, at + 2, at + 5], [0, np.copysign(step, peak), peak, peak, 0])
