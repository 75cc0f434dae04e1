"""The LSTM, its sweep, and what it is compared with."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from scbu.methods.gaze import compare_gaze, lstm, simulate
from scbu.methods.gaze.analysis import sweep_named
from scbu.methods.gaze.prediction import cut, one_hot
from scbu.methods.gaze.records import GazeCard
from scbu.perception.onnx_model import OnnxModel
from scbu.util.errors import InputError

pytestmark = pytest.mark.models

QUICK = "{rate: 5, windows: 20, shifts: 5, hidden: 8, schedule: {epochs: 5, batch: 64, learning_rate: 0.03}}"


@pytest.fixture(autouse=True)
def cohort(isolated):
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    Path("quick.yaml").write_text(QUICK)
    simulate(Path("cohort.csv"), effect=0.9)
    yield
    torch.set_num_threads(threads)


def train(out=None, **options):
    return compare_gaze("cohort.csv", out, lstm="quick.yaml", permutations=100, **options).prediction


def auc(prediction):
    return next(each for each in prediction.predictors if each.name == "LSTM").figures["auc"]


@given(st.lists(st.integers(0, 15), min_size=1, max_size=40), st.integers(1, 12), st.integers(1, 6))
def test_windows_are_one_hot_slices_and_a_short_recording_is_padded_in_front(areas, window, shift):
    found = one_hot(cut(np.array(areas, np.int8), window, shift))
    wanted = [areas[at : at + window] for at in range(0, len(areas) - window + 1, shift)] or [areas]
    assert found.shape == (len(wanted), window, 16) and found.sum() == np.size(wanted)
    assert found[:, -len(wanted[0]) :].argmax(axis=2).tolist() == wanted


def test_it_learns_and_does_not_learn_shuffled_labels():
    found = train()
    assert auc(found).low > 0.75 and "beats tracking loss, sex" in found.verdict and "not beat area" in found.verdict
    shuffled = [train(shuffle_labels=True, seed=seed) for seed in range(3)]
    assert np.mean([auc(each).value for each in shuffled]) < 0.62
    assert all("not shown to be better than chance" in each.verdict for each in shuffled)


def test_test_children_steer_nothing_and_the_saved_model_repeats_the_scores():
    rows = pl.read_csv("cohort.csv").with_columns(split=pl.when(pl.col("child") >= 22).then(pl.lit("test")))
    rows.write_csv("cohort.csv")
    found = train("out", windows="10,20")
    assert (found.children, len(found.fits), len(found.by_window)) == (8, 2, 2)
    assert [fit.validation_auc for fit in found.fits] == sorted((f.validation_auc for f in found.fits), reverse=True)

    model, card = lstm.load(Path("out/model.safetensors"))
    batch = one_hot(np.random.default_rng(0).integers(0, 17, (3, card.window)))
    exported = OnnxModel(Path("out/model.onnx"), GazeCard)
    assert exported(batch) == pytest.approx(model(torch.from_numpy(batch)).sigmoid().detach().ravel().numpy(), abs=1e-5)
    again = compare_gaze("cohort.csv", "again", model="out/model.onnx", permutations=100)
    assert auc(again.prediction) == auc(found) and "model's training was marked SIMULATED" in again.notice

    swapped = pl.when(split="test").then(pl.col("label").replace({"ASD": "TD", "TD": "ASD"})).otherwise("label")
    rows.with_columns(label=swapped).write_csv("cohort.csv")
    assert (flipped := train(windows="10,20")).fits == found.fits
    assert auc(flipped).value == pytest.approx(1 - auc(found).value) and auc(found).value > 0.8

    assert pl.read_csv("again/gaze-by-child.csv")["score_lstm"].count() == 8

    rows.drop("split").write_csv("cohort.csv")
    with pytest.raises(InputError, match="the model was trained on"):
        compare_gaze("cohort.csv", model="out/model.onnx", permutations=100)


def test_no_fit_sees_its_folds_children_and_none_is_done_twice(monkeypatch):
    fits, scored, fit, score = [], [], lstm.loop.fit, lstm.probabilities

    def scoring(model, card, children, sweep):
        own = {each.digest for child in children for each in child.recordings}
        scored.append((len(own), len(card.seen), own & {*card.seen}))
        return score(model, card, children, sweep)

    monkeypatch.setattr(lstm.loop, "fit", lambda *given, **options: fits.append(1) or fit(*given, **options))
    monkeypatch.setattr(lstm, "probabilities", scoring)
    assert train() == train() and len(fits) == 5 and scored == [(12, 48, set())] * 10


def test_settings_and_cohorts_that_cannot_be_trained_are_refused():
    paper = sweep_named("paper", "100", None)
    assert (paper.windows, paper.shifts[0], paper.schedule.batch, paper.schedule.learning_rate) == ([100], 10, 5, 0.001)
    for name, given_windows, message in (("large", None, "name paper or small"), ("small", "0", "windows")):
        with pytest.raises(InputError, match=message):
            sweep_named(name, given_windows, None)
    simulate(Path("cohort.csv"), children=6)
    with pytest.raises(InputError, match="needs 7 children"):
        train()
