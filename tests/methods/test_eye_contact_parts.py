"""The parts of the eye-contact method that need no training."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from scbu.methods.eye_contact import cohort
from scbu.methods.eye_contact.cohort import Truth, read_sessions
from scbu.methods.eye_contact.dataset import augment
from scbu.methods.eye_contact.experiment import read_recipe
from scbu.methods.eye_contact.frame_cache import FrameCache
from scbu.methods.eye_contact.network import ResNetBackbone, Stream
from scbu.methods.eye_contact.report import heat_map
from scbu.methods.eye_contact.results import classify, over_folds, paired
from scbu.methods.eye_contact.simulation import write_video
from scbu.methods.training import loop
from scbu.perception.video import fusion, snippets
from scbu.perception.video.media import describe
from scbu.records import Video
from scbu.records.eye_contact import EpisodeRule, Sampling
from scbu.util import intervals
from scbu.util.errors import InputError
from tests.conftest import run, write_visit
from tests.support.eye_contact import SPANS, seconds_in

pytestmark = pytest.mark.models

SAMPLING = Sampling(rate=10, size=80, flows=2)


def sliding(file, seed=0, blank=()):
    """Three seconds of a pattern that moves right by 4 of its 160 pixels in each frame."""
    pattern = np.random.default_rng(seed).integers(0, 255, (20, 20, 3), np.uint8).repeat(8, 0).repeat(8, 1)
    write_video(Path(file), (np.roll(pattern, 4 * n, 1) * np.uint8(n not in blank) for n in range(30)))
    return Path(file)


def test_flow_has_the_true_speed_and_a_visit_gets_the_snippets_that_training_got():
    cache = FrameCache(describe(Video(path=(video := sliding("a.mp4", blank=range(10, 15))), offset=2)), SAMPLING)
    assert cache.frames.tolist() == [*range(20, 30), *range(35, 50)]
    across, down = np.median(cache.snippet("flow", 25)[2:], (1, 2)) - snippets.STILL
    assert (across, down) == pytest.approx((128 * 4 / 160 / 0.08, 0), abs=2)
    for wanted, numbers in (
        (range(-4, 19, 2), [0, 2, 4, 6, 8, 16, 18]),
        (range(15, 17), [15, 16]),
        (range(28, 40), [28, 29]),
    ):
        streamed = dict(snippets.snippets(video, SAMPLING, wanted))
        assert list(streamed) == numbers
        for number, snippet in streamed.items():
            assert np.array_equal(snippet, np.vstack([cache.snippet(name, number + 20) for name in ("rgb", "flow")]))


@pytest.mark.parametrize("crop", ["multi_scale", "random_resized"])
def test_a_mirrored_clip_moves_the_other_way(crop):
    clip = torch.full((64, 2, 4, 16, 16), 148.0)
    clip[:, :, 1] = torch.arange(16) * 10
    with loop.seeded(0):
        changed = augment(clip, crop, is_flow=True)
    rise = changed[:, 0, 1, 0, -1] - changed[:, 0, 1, 0, 0]
    assert 16 < (rise < 0).sum() < 48 and len(rise.abs().round().unique()) >= 4
    assert torch.allclose(changed[:, 1, 2, 8, 8], 128 + 20 * rise.sign())
    assert torch.allclose(changed[:, :, 3], clip[:, :, 3]) and torch.equal(changed[:, 0], changed[:, 1])


def test_fusion_uses_the_views_that_there_are_and_finds_nothing_in_what_none_saw():
    logits = np.full((2, 2, 20), -3.0)
    logits[:, :, 4:16], logits[1, :, 8:], logits[0, :, 12:14] = 1, np.nan, np.nan
    assert fusion.views_seeing(logits).tolist() == [2] * 8 + [1] * 4 + [0] * 2 + [1] * 6
    assert fusion.episodes(logits, EpisodeRule(window=1, thresholds=[0.7, 0.7]), 0.5) == [(1.75, 5.75), (6.75, 7.75)]
    assert fusion.episodes(logits, EpisodeRule(window=1, thresholds=[0.8, 0.7]), 0.5) == [(1.75, 3.75)]
    assert fusion.episodes(logits, EpisodeRule(window=3, thresholds=[0.7, 0.7]), 0.5) == [(2.25, 5.75), (6.75, 7.25)]


@given(SPANS, SPANS, st.sampled_from([None, 1.5]))
def test_clips_tile_the_coded_time(contacts, more, longest):
    truth = Truth(intervals.merge(contacts), intervals.merge([*contacts, *more]))
    cut = sorted(cohort.spans_of(truth, longest))
    assert intervals.merge(span for span, _ in cut) == truth.coded
    assert sum(end - start for (start, end), _ in cut) == pytest.approx(len(seconds_in(*truth.coded)))
    assert [span for span, contact in cut if contact] == truth.contacts
    assert all(end - start <= (longest or 99) + 1e-9 for (start, end), contact in cut if not contact)


@given(st.integers(0, 9), st.booleans())
def test_each_child_is_tested_once_and_is_never_in_two_parts(seed, grouped):
    sessions = [SimpleNamespace(child=n % 20, label="AB"[n % 20 < 5] * grouped) for n in range(26)]
    folds = cohort.make_folds(
        sessions, [cohort.Clip(n, contact, {}) for n in range(26) for contact in (True, False)], seed
    )
    assert sorted(n for fold in folds for n in fold.test) == list(range(26))
    for fold in folds:
        assert sum(len({n % 20 for n in part}) for part in fold) == 20 and sum(map(len, fold)) == 26
        assert not grouped or all({sessions[n].label for n in part} == {"A", "B"} for part in fold)


def test_the_paired_test_is_scipys():
    first, second = [0.9, 0.8, 0.85, 0.95, 0.7], [0.7, 0.75, 0.6, 0.8, 0.72]
    found, expected = paired([*first, np.nan], [*second, 0.5]), stats.ttest_rel(first, second)
    assert (found.t, found.p, found.d) == pytest.approx((*expected, expected.statistic / 5**0.5))
    assert (found.difference.low, found.difference.high) == pytest.approx(expected.confidence_interval())
    assert np.isnan(paired(first, first).p)
    assert str(over_folds([0.5, np.nan])) == "0.500 (no interval)"
    figures = classify([1, 1, 1, 0, 0, 1], np.array([0.9, 0.1, 0.2, 0.3, 0.4, np.nan]))
    assert figures == pytest.approx([3 / 5, 1, 1 / 3, 1 / 2, 1 / 2, 1, 2 / 3])


def test_the_backbone_is_the_pretrained_one_and_grad_cam_finds_the_evidence():
    recipe = read_recipe("small")
    backbone = ResNetBackbone(recipe.backbone)
    stream = Stream(recipe.rgb.model_copy(update={"added": 0}), 3, backbone.architecture, backbone.weights).train()
    assert not stream.fixed.training
    assert torch.equal(
        stream.ends["first"].convolution.weight, backbone.weights["embedder.embedder.convolution.weight"]
    )
    plain = np.full((3, 96, 96), 120, np.uint8)
    marked = plain.copy()
    marked[:, 16:32, 64:80] = np.random.default_rng(0).integers(0, 255, (3, 16, 16))
    features = stream.fixed(torch.from_numpy(np.stack([marked, plain]))).mean((2, 3))
    stream.learned[-1].weight.data = features[:1] - features[1:]
    heat = heat_map(stream, stream.ends["last"], marked)
    row, column = np.unravel_index(heat.argmax(), heat.shape)
    assert 1 <= row <= 4 and 7 <= column <= 10 and heat[7:, :5].max() < 0.5


def session(rows, name="a", video=None):
    visit = write_visit(rows, f"videos: [{video or 'v.mp4'}]", name)
    sliding(visit / "v.mp4", ord(name))
    return name


def read(*rows, header="path"):
    Path("cohort.csv").write_text("\n".join([header, *rows]))
    return read_sessions(Path("cohort.csv"), SAMPLING, "doctor")


def test_only_the_coded_time_and_the_named_adult_are_learned_from():
    rows = [
        "0.5,2.5,doctor,trial,P3",
        "1,1.5,child,hidden,",
        "0,2,child,mutual_gaze,doctor",
        "2,3,child,mutual_gaze,parent",
    ]
    assert read(session(rows))[0].truth == Truth([(0.5, 1), (1.5, 2)], [(0.5, 1), (1.5, 2.5)])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,2,child,EC,", "has no 'mutual_gaze'.*EC"),
        ("1,2,child,mutual_gaze,", "needs the actor 'child', the target"),
        ("10,20,child,mutual_gaze,doctor", "after the videos' end"),
    ],
)
def test_a_coding_that_would_mislabel_clips_is_refused(row, message):
    with pytest.raises(InputError, match=message):
        read(session([row]))


def test_what_would_leak_between_folds_is_refused():
    rows = ["1,2,child,mutual_gaze,doctor"]
    names = session(rows), session(rows, "b", "../a/v.mp4")
    with pytest.raises(InputError, match="also another child's"):
        read(*names)
    assert read("a")[0].label == ""
    assert [each.child for each in read("a,K1,ASD", "b,k1,ASD", header="path,child,label")] == ["k1", "k1"]


def test_every_visit_that_cannot_be_read_is_named():
    with pytest.raises(InputError, match=r"2 of the cohort's 3 rows.*Row 2: .*gone.*Row 4: .*lost"):
        read("gone", session(["1,2,child,mutual_gaze,doctor"]), "lost")


def test_too_few_children_with_eye_contact_are_counted():
    sessions = [SimpleNamespace(child=n, label="TD") for n in range(8)]
    with pytest.raises(InputError, match=r"5 children with eye contact.*there are 3 and 5"):
        cohort.make_folds(sessions, [cohort.Clip(n, n < 3, {}) for n in range(8)], 0)


def test_the_command_needs_one_source():
    done = run("train", "eye-contact", "--out", "out")
    assert done.returncode == 2 and "--synthetic" in done.stderr
