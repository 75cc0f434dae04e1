"""Who is the child, the parent and the doctor. Where that is in doubt, nobody is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import radians, sin

import numpy as np
import polars as pl

from scbu.perception.people.identity import ALIKE, CLEARLY, Person
from scbu.records import ADULTS, clock
from scbu.records.log import RATE
from scbu.records.notes import Note
from scbu.records.visit import Place, Video
from scbu.util import intervals
from scbu.util.errors import InputError

_MAIN = 0.25
"""The share of the longest-seen person's time for which another must be seen to be one of the room's people."""
_SMALLER = 0.8
"""The most that the child's head may measure, as a share of each other person's."""
_STEADY = 0.9
"""The share of the time for which a person must keep to a side to be named by it."""
_NEARER = 0.7
"""The most that the parent's distance from the child may be, as a share of the doctor's."""
_TOGETHER = 1.0
"""Seconds for which people must be in view at once to count as together."""
_ADVICE = "Say who is who under 'people:' in visit.yaml, as in {child: middle, parent: left}"
ALONE = Note("child_guessed", f"the only person in view was taken for the child. {_ADVICE}")
PROMPTING = Note(
    "child_not_found", f"the only person in view speaks the prompts, so was not taken for the child. {_ADVICE}"
)

Roles = dict[int, str]
_HINT_REACH = 1.5
"""Head sizes by which a place given in visit.yaml may miss the head."""
_DISTINCT_SIDES = 0.5
"""How far the sines of the adults' bearings from the camera must differ for left and right to tell them apart."""


@dataclass(frozen=True)
class RoleAssigner:
    """Gives roles to one video's people, who are listed longest seen first and numbered so in the rows."""

    people: Sequence[Person]
    rows: pl.DataFrame
    video: Video

    @property
    def has_company(self) -> bool:
        """Tell whether some of the room's people are in view together."""
        return any(self._together(a, b) for a in self._main for b in self._main)

    def assign(
        self, known: Mapping[str, Person], room: Mapping[str, float | None], first: bool
    ) -> tuple[Roles, Note | None]:
        """Return each person's role, and a note on how the child was identified.

        Args:
            known: The people whom other views have named, by role.
            room: Each adult's bearing from the child, in degrees.
            first: Whether this is the first camera, which is known to face the child.
        """
        roles: Roles = {self._hinted(role, place): role for role, place in self.video.people.items()}
        if len(roles) < len(self.video.people):
            raise InputError(f"{self.video.path}: two roles under 'people' point to one person")
        named = (person for person, role in roles.items() if role == "child")
        note = next((Note("child_named", f"the child is the person {self._where(person)}") for person in named), None)
        for role, person in known.items():
            if role not in roles.values() and (match := self._lookalike(person)) is not None:
                roles.setdefault(match, role)
        if "child" not in roles.values() and self.people:
            # Only the first camera is known to face the child.
            children, note = self._children([p for p in self._main if p not in roles], first and "child" not in known)
            roles |= {person: "child" for person in children if person not in roles}
        child = next((person for person, role in roles.items() if role == "child"), None)
        if child is not None:
            roles |= self._adults(child, roles, room)
        return roles, note

    def named(self, roles: Roles) -> pl.DataFrame:
        """Return the rows with a column `role`, filled from `roles`."""
        return self.rows.with_columns(role=pl.col("person").replace_strict(roles, default=None, return_dtype=pl.String))

    @property
    def _main(self) -> list[int]:
        return [n for n, person in enumerate(self.people) if person.seconds >= _MAIN * self.people[0].seconds]

    def _usual(self, person: int, value: pl.Expr) -> float:
        median = self.rows.filter(pl.col("person") == person).select(value.median()).item()
        return np.nan if median is None else float(median)

    def _together(self, first: int, second: int) -> bool:
        least = min(_TOGETHER, self.people[second].seconds / 2)
        return first != second and self.people[first].together_with(self.people[second].spans) >= least

    def _where(self, person: int) -> str:
        return f"{self._usual(person, pl.col('head_x')):.0%} of the way across the picture"

    def _by_side(self, side: str) -> int | None:
        """Return the person who keeps to one side, or the middle, while the most people are in view."""
        seen = self.rows.drop_nulls("person").with_columns(company=pl.len().over("time"))
        moments = seen.unique("time")["company"].value_counts()
        lasting = moments.filter((pl.col("count") >= _TOGETHER * RATE) | (pl.col("count") == pl.col("count").max()))
        most = max(lasting["company"], default=0)
        if not most or (side == "middle" and most % 2 == 0):
            return None
        at = {"left": 1, "middle": most // 2 + 1, "right": most}[side]
        placed = seen.filter(pl.col("company") == most, pl.col("head_x").rank("ordinal").over("time") == at)["person"]
        person, times = placed.value_counts(sort=True).row(0)
        # The user may have looked at the first picture, before someone else came in.
        opening = seen.filter(pl.col("company") > 1).filter(pl.col("time") == pl.col("time").min())
        return int(person) if times >= _STEADY * len(placed) and (most == 1 or person in opening["person"]) else None

    def _hinted(self, role: str, place: Place | str) -> int:
        problem = f"{self.video.path}: people: the {role}"
        if isinstance(place, str):
            person = self._by_side(place)
            if person is None:
                raise InputError(f"{problem} is '{place}', and no one person keeps that place. Give [x, y, time]")
            return person
        x, y, time = place
        offset = ((pl.col("head_x") - x) * pl.col("_aspect")) ** 2 + (pl.col("head_y") - y) ** 2
        then = self.rows.drop_nulls("person").filter((pl.col("time") - time).abs() <= 1)
        near = then.group_by("person").agg(away=(offset.sqrt() / pl.col("head_size")).median()).sort("away")
        if near.is_empty() or near["away"][0] > _HINT_REACH:
            raise InputError(f"{problem} is at {x:g}, {y:g} at {clock(time)}, and no head was found there")
        return int(near["person"][0])

    def _lookalike(self, known: Person) -> int | None:
        scores = sorted((self.people[person].unlike(known.looks[0]), person) for person in self._main)
        clear = scores and scores[0][0] <= ALIKE and all(score >= scores[0][0] + CLEARLY for score, _ in scores[1:])
        return scores[0][1] if clear else None

    def _children(self, free: list[int], alone_counts: bool) -> tuple[list[int], Note]:
        def company(person: int, among: Sequence[int]) -> list[int]:
            return [other for other in among if self._together(person, other)]

        if self.has_company:
            small = [a for a in free if company(a, self._main) and self._is_smallest(a, company(a, self._main))]
            if len(small) == 1:
                text = f"the smallest person, {self._where(small[0])}, was taken for the child. {_ADVICE}"
                return small, Note("child_guessed", text)
            text = f"SCBU cannot tell which of {len(self._main)} people is the child, so nobody is. {_ADVICE}"
            return [], Note("child_not_found", text)
        lone = [a for a in self._lone() if self._is_smallest(a, company(a, range(len(self.people))))]
        # An adult may be alone for most of a shot, and the child for the rest.
        lone = [a for a in lone if not any(self._is_smallest(b, [a]) for b in self._sharing_a_shot(a))]
        if lone and alone_counts:
            return lone, ALONE
        text = f"SCBU cannot tell whether the person in view is the child, so nobody is. {_ADVICE}"
        return [], Note("child_not_found", text)

    def _is_smallest(self, person: int, others: Sequence[int]) -> bool:
        """Tell whether a person is smaller than each other one, and no higher in the picture, as a distant adult is."""
        size = pl.coalesce("_face_size", "_body_size")
        height = pl.col("head_y")
        return all(
            self._usual(person, size) <= _SMALLER * self._usual(other, size)
            and self._usual(person, height) >= self._usual(other, height - 0.1 * pl.col("head_size"))
            for other in others
        )

    def _sharing_a_shot(self, person: int) -> set[int]:
        """Return the others who were seen for a second or more, and showed their faces in one of a person's shots."""
        shots = self.rows.filter(person=person)["_shot"].unique()
        faces = self.rows.filter(pl.col("_shot").is_in(shots.implode()), pl.col("person") != person).drop_nulls(
            "_face_size"
        )
        return {other for other in faces["person"].unique() if self.people[other].seconds >= _TOGETHER}

    def _lone(self) -> list[int]:
        """Return the people who fill a shot alone.

        Appearance says nothing across an edit, but within a shot another person is another.
        """
        seen = self.rows.drop_nulls("person").group_by("_shot", "person").len()
        leads = seen.filter(pl.col("len") >= 2 * pl.col("len").sum().over("_shot") / 3)["person"]
        found: list[int] = []
        for person in sorted(set(leads)):
            if not self.people[person].together_with(intervals.merge(s for p in found for s in self.people[p].spans)):
                found.append(person)
        return found

    def _adults(self, child: int, roles: Roles, room: Mapping[str, float | None]) -> Roles:
        free = [person for person in self._main if person not in roles and self._together(child, person)]
        wanted = [role for role in ADULTS if role not in roles.values()]
        if len(free) != len(wanted) or len(free) < 2:
            return dict(zip(free, wanted, strict=True)) if len(free) == len(wanted) else {}
        across = pl.col("head_x") * pl.col("_aspect")
        sides = {person: self._usual(person, across) - self._usual(child, across) for person in free}
        bearings = [room.get(role) for role in wanted]
        if None not in bearings and self.video.direction is not None:
            expected = {
                role: sin(radians((bearing or 0) - self.video.direction))
                for role, bearing in zip(wanted, bearings, strict=True)
            }
            if np.ptp(list(expected.values())) >= _DISTINCT_SIDES:
                return dict(
                    zip(sorted(free, key=sides.__getitem__), sorted(wanted, key=expected.__getitem__), strict=True)
                )
        near, far = sorted(free, key=lambda person: abs(sides[person]))
        return {near: "parent", far: "doctor"} if abs(sides[near]) <= _NEARER * abs(sides[far]) else {}
