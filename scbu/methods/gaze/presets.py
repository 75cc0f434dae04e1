"""The LSTM's settings."""

from pathlib import Path

from scbu.errors import InputError
from scbu.files import checked, read_yaml
from scbu.records.gaze import LstmSweep
from scbu.records.training import Schedule

PRESETS = {
    # The paper gives the ranges of window and shift, the optimiser and the batch. The rest is ours.
    "paper": LstmSweep(
        windows=[50, 100, 200, 500],
        shifts=[10, 50, 100],
        hidden=64,
        schedule=Schedule(epochs=10, batch=5, learning_rate=0.001, patience=3),
    ),
    "small": LstmSweep(
        windows=[50, 100, 200],
        shifts=[25, 100],
        hidden=32,
        schedule=Schedule(epochs=8, batch=64, learning_rate=0.01, patience=3),
    ),
}


def sweep_named(name: str | Path, windows: str | None, shifts: str | None) -> LstmSweep:
    """A preset or a file of the same keys, with other windows or shifts if they are given, as in `50,100`."""
    if not (preset := PRESETS.get(str(name).lower())) and not Path(name).suffix:
        raise InputError(f"--lstm: '{name}' is not {' or '.join(PRESETS)}, or a YAML file")
    sweep = preset or read_yaml(Path(name), LstmSweep)
    lists = {key: given.replace(",", " ").split() for key, given in (("windows", windows), ("shifts", shifts)) if given}
    return checked(sweep.model_dump() | lists, LstmSweep, "options")
