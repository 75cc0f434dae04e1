"""Eye contact from geometry: each of two people's measured gaze points at the other's measured place."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from scbu.paradigms.merge import coded_by_person
from scbu.paradigms.track import SHORTEST, Track, Values, latched
from scbu.records import ADULTS, Coding, Event, Protocol, Video
from scbu.records.event import ALWAYS, MUTUAL_GAZE
from scbu.records.log import RATE, Log
from scbu.util import intervals

BEGINS, LASTS = 10.0, 15.0
"""Degrees by which either gaze may miss the other's head as eye contact begins, and once it has."""
_NEAREST = 0.3
"""Metres. Between people who are nearer, places are too rough to give a direction."""
_LONGEST_STEP = 0.5
"""The most seconds for which one sample may stand."""
_GAZE, _PLACE, _RAYS = ["gaze_x", "gaze_y", "gaze_z"], ["x", "y", "z"], ["ray_yaw", "ray_pitch"]


def find(log: Log, cameras: Mapping[str, Video]) -> dict[str, list[intervals.Span]]:
    """Return when, in a `log` made by `cameras`, the child's eyes met each adult's.

    No head's direction and no usual seat stands in for a measurement.
    """
    rows = log.table.filter(pl.col("role").is_in(["child", *ADULTS]))
    numbers = {name for name, kind in rows.schema.items() if kind.is_numeric()}
    if not {"gaze_pitch", "z"} <= numbers or rows.drop_nulls("gaze_yaw")["role"].n_unique() < 2:
        return {}
    rows = _in_the_room(rows, cameras)
    ticks = rows.filter(role="child").select(pl.col("time").unique().sort())
    if ticks.height < 2:
        return {}
    times, own = ticks["time"].to_numpy(), _gaze(rows, "child", ticks)
    step = min(float(np.median(np.diff(times))), _LONGEST_STEP)
    track, lines = Track(times, times + step, {}), [_line(rows, adult, ticks) for adult in ADULTS]
    childs_misses = np.array([_degrees(own, line) for line in lines])
    # Of two adults in nearly one direction, the look is at whoever is nearer its line.
    looked_at, found = np.nan_to_num(childs_misses, nan=np.inf).argmin(0), {}
    for index, (adult, line) in enumerate(zip(ADULTS, lines, strict=True)):
        miss = np.maximum(childs_misses[index], _degrees(_gaze(rows, adult, ticks), -line))
        miss[(looked_at != index) | (np.linalg.norm(line, axis=1) < _NEAREST)] = np.nan
        found[adult] = track.episodes(latched(miss <= BEGINS, miss <= LASTS))
    return found


def faces_seen(log: Log, cameras: Mapping[str, Video], adult: str) -> list[intervals.Span]:
    """Return when, in a `log` made by `cameras`, some view measured the child's face and some view that `adult`'s."""
    child, other = (Track.of(log, role, cameras) for role in ("child", adult))
    return intervals.shared(*(track.episodes(~np.isnan(track.values["yaw"])) for track in (child, other)))


def as_events(found: Mapping[str, Sequence[intervals.Span]], human: Coding, protocol: Protocol) -> list[Event]:
    """Return the machine's eye contact as events, wherever a person's coding does not say otherwise.

    Args:
        found: When the child's eyes met each adult's.
        human: The person's coding.
        protocol: Names the adults that may be targets.
    """
    events, own = [], [event for event in human.events if event.actor in ("child", "room")]
    not_coded = intervals.gaps(coded_by_person(human, protocol).get("look", []), ALWAYS)
    for adult in (adult for adult in found if adult in protocol.targets):
        hidden = [event.span for event in own if event.behavior == "hidden"]
        spans = intervals.shared(found[adult], intervals.gaps(hidden, ALWAYS))
        looks = [event.span for event in own if (event.behavior, event.target) == ("look", adult)]
        spans = intervals.shared(spans, [*looks, *not_coded])
        lasting = ((round(start, 3), round(end, 3)) for start, end in spans if end - start >= SHORTEST - 1e-6)
        events += [Event(*span, "child", MUTUAL_GAZE, adult) for span in lasting]
    return events


def _in_the_room(rows: pl.DataFrame, cameras: Mapping[str, Video]) -> pl.DataFrame:
    """Return gaze and place along the room's axes: ahead of the child, to their left, and up."""

    def of_camera(key: str) -> pl.Expr:
        values = {view: getattr(camera, key) for view, camera in cameras.items()}
        return pl.col("view").replace_strict(values, default=None, return_dtype=pl.Float64)

    # A face's angles count from its own line to the camera, and a camera's direction is along the child's line.
    rows = rows.with_columns(pl.lit(0.0).alias(name) for name in _RAYS if name not in rows.columns)
    across, up = (pl.col(name).fill_null(0) for name in _RAYS)
    childs = [ray.filter(pl.col("role") == "child").median().over("view").fill_null(0) for ray in (across, up)]
    bearing = (pl.col("gaze_yaw") + of_camera("direction") + childs[0] - across).radians()
    rise = (pl.col("gaze_pitch") + of_camera("elevation") + childs[1] - up).radians()
    x, y, turn = pl.col("x"), pl.col("y"), childs[0].radians()
    return rows.select(
        "view",
        "role",
        "z",
        time=(pl.col("time") * RATE + 0.5).floor() / RATE,
        obliqueness=pl.col("gaze_yaw").abs(),
        gaze_x=bearing.cos() * rise.cos(),
        gaze_y=bearing.sin() * rise.cos(),
        gaze_z=rise.sin(),
        x=x * turn.cos() - y * turn.sin(),
        y=x * turn.sin() + y * turn.cos(),
    )


def _gaze(rows: pl.DataFrame, role: str, ticks: pl.DataFrame) -> Values:
    """Return a person's gaze at each tick, from the view that sees the eyes most squarely."""
    seen = rows.filter(role=role).drop_nulls(_GAZE).sort("obliqueness", "view")
    return _at(ticks, seen.group_by("time").agg(pl.col(_GAZE).first()))


def _line(rows: pl.DataFrame, adult: str, ticks: pl.DataFrame) -> Values:
    """Return the line from the child's head to an adult's at each tick, from the views that place both."""
    child, other = (
        rows.filter(role=role).drop_nulls(_PLACE).group_by("time", "view").agg(pl.col(_PLACE).mean())
        for role in ("child", adult)
    )
    apart = [(pl.col(axis) - pl.col(f"{axis}_right")).mean() for axis in _PLACE]
    return _at(ticks, other.join(child, ["time", "view"]).group_by("time").agg(apart))


def _at(ticks: pl.DataFrame, vectors: pl.DataFrame) -> Values:
    return ticks.join(vectors, "time", "left", maintain_order="left").drop("time").cast(pl.Float64).to_numpy()


def _degrees(first: Values, second: Values) -> Values:
    return np.asarray(np.degrees(np.arctan2(np.linalg.norm(np.cross(first, second), axis=1), (first * second).sum(1))))
