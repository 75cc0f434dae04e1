"""Files that other labs' tools wrote."""

import polars as pl
import pympi
import pytest

import scbu
from scbu import formats
from scbu.records import Visit
from scbu.util.errors import InputError


def events(data, name):
    return scbu.read_events(data / "coding" / name).events


@pytest.mark.parametrize(
    ("name", "states", "points", "actor", "first"),
    [
        ("elan/poio_example.eaf", 183 + 132, 0, "K-Spch", (0.28, 1.25)),
        ("elan/childproject_solis.eaf", 292 + 222, 0, "CHI", (2040.011, 2041.402)),
        ("elan/pympi_sample_2.8.eaf.gz", 4788 + 3990, 0, "text", (2, 5)),
        ("boris/test_export_events_tabular.csv", 4, 0, "subject1", (3.3, 7.75)),
        ("boris/test_export_aggregated_events_test_full_1.tsv", 10, 8, "No focal subject", (1.8, 8.125)),
        ("datavyu/dyad1.opf", 100, 0, "childhands", (28.846, 157.944)),
        ("datavyu/childhands__dyad1.csv", 50, 0, "childhands", (28.846, 157.944)),
    ],
)
def test_each_sample_gives_its_facts_and_survives_each_writer(data, name, states, points, actor, first):
    found = events(data, name)
    assert (sum(e.end > e.start for e in found), sum(e.end == e.start for e in found)) == (states, points)
    assert next(event.span for event in found if event.actor == actor) == first
    for exported in ("out.csv", "out.eaf", "out.boris"):
        scbu.export_events(data / "coding" / name, exported)
        assert set(scbu.read_events(exported).events) == set(found)


@pytest.mark.parametrize(("name", "tiers"), [("poio_example.eaf", 11), ("childproject_solis.eaf", 14)])
def test_timed_annotations_are_as_pympi_reads_them(data, name, tiers):
    eaf = pympi.Eaf(data / "coding" / "elan" / name, suppress_version_warning=True)
    theirs = {
        (start / 1000, end / 1000, tier, value.strip() or "(blank)")
        for tier in eaf.tiers
        if tier not in ("W-POS", "W-RGMe", "K-RGMe")  # pympi fails on these: they refer to a dependent tier.
        for start, end, value, *_ in eaf.get_annotation_data_for_tier(tier)
        if None not in (start, end)
    }
    ours = {(*event.span, event.actor, event.behavior) for event in events(data, f"elan/{name}")}
    assert theirs <= ours and len(theirs) > 190
    assert len({tier for _, _, tier, _ in ours}) == tiers


def test_untimed_slots_stay_in_order_inside_their_parent(data):
    file = data / "coding" / "elan" / "pympi_sample_2.8.eaf.gz"
    coding = scbu.read_events(file)
    found = coding.events
    sentences = [event for event in found if event.actor == "text"]
    for tier in ("words-timesub", "words-symsub"):
        words = [event for event in found if event.actor == tier]
        assert {word.behavior for word in words[2::5]} == {"brown"}
        assert [(a.start, b.end) for a, b in zip(words[::5], words[4::5], strict=True)] == [s.span for s in sentences]
    assert f"{1572 + 4 * 399:,}" in coding.notes[0]


def test_datavyus_table_is_its_first_column(data):
    column = [event for event in events(data, "datavyu/dyad1.opf") if event.actor == "childhands"]
    assert events(data, "datavyu/childhands__dyad1.csv") == column


@pytest.mark.parametrize(
    ("name", "rows", "last"),
    [
        ("openface/facsvatar_demo_first180.csv", 180, 7.16),
        ("openface/facsvatar_jt_first180.csv", 180, 7.16),
        ("openface/exploface_video2_first180.csv", 180, 6.016),
        ("pyfeat/001.csv", 40, 1.56),
    ],
)
def test_face_tables_are_logs_whose_angles_follow_the_landmarks(data, name, rows, last):
    file = data / "coding" / name
    log = formats.read(file, Visit(fps=25)).table
    assert (log.height, log["yaw"].null_count(), log["time"].max()) == (rows, 0, pytest.approx(last, abs=1e-3))
    # All four face the camera, one of them from the picture's corner.
    assert abs(log["yaw"].median()) < 6
    raw = pl.read_csv(file, infer_schema=False).rename(str.strip)
    x2, y2, x14, y14, x30, y30 = (
        raw[f"{axis}_{n}"].str.strip_chars().cast(float) for n in (2, 14, 30) for axis in "xy"
    )
    both = log.with_columns(right=(2 * x30 - x2 - x14) / (x14 - x2), up=(y2 + y14 - 2 * y30) / (x14 - x2))
    assert min(both.select(yaw=pl.corr("yaw", "right"), pitch=pl.corr("pitch", "up")).row(0)) > 0.2


def test_a_frame_rate_is_never_guessed(data):
    with pytest.raises(InputError, match=r"001\.csv: has frame numbers and no usable time column.*--fps"):
        events(data, "pyfeat/001.csv")
