"""A visit's script as experiments change it: without emotion, at another threshold, or as video captions."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scbu.paradigms.measures import measure
from scbu.pipeline.case import Case
from scbu.pipeline.describing import captions_of
from scbu.pipeline.scripting import script_of_case
from scbu.pipeline.watching import Machine
from scbu.prompts import render
from scbu.prompts.privacy import without_dates_or_files, without_name
from scbu.prompts.script import write_script
from scbu.records import Coding, Event, Script
from scbu.records.sweep import Wording

if TYPE_CHECKING:
    from scbu.records.log import Log


class _Remembering(Machine):
    """Keeps the log that its coding was made from."""

    seen: "Log | None" = None

    def log(self, *arguments: Any, **options: Any) -> "Log":
        self.seen = super().log(*arguments, **options)
        return self.seen


class Wordings:
    """One visit's scripts. The trials are the same in all."""

    def __init__(self, case: Case, captions: Path | None = None) -> None:
        self._case, self._captions, self._machine = case, captions, _Remembering(case)
        self._usual = script_of_case(case)

    def script(self, wording: Wording) -> Script:
        """The script in that wording."""
        if wording.input == "captions":
            return self._captioned()
        if not wording.emotion:
            return self._with_emotion([]) if self._usual.emotion else self._usual
        if wording.threshold is None or not self._coding.valence or self._machine.seen is None:
            return self._usual
        if any(map(_is_emotion, self._human.events)):  # A person's coding comes first, here as anywhere.
            return self._usual
        from scbu.paradigms.dynamics import find_dynamics
        from scbu.paradigms.track import Track

        # Where the cameras stand bears on directions only.
        return self._with_emotion(find_dynamics(Track.of(self._machine.seen, "child", {}), wording.threshold))

    @cached_property
    def _human(self) -> Coding:
        return self._case.human_coding()

    @cached_property
    def _coding(self) -> Coding:
        return self._machine.complete(self._human, only_trials=True)

    def _with_emotion(self, changes: list[Event]) -> Script:
        usual = self._usual
        events = [*(event for event in self._coding.events if not _is_emotion(event)), *changes]
        coding = self._coding.model_copy(update={"events": events, "notes": usual.notes})
        measures = measure(coding, usual.trials)
        return write_script(self._case.visit, coding, usual.trials, usual.counts, measures, usual.protocol)

    def _captioned(self) -> Script:
        usual = self._usual
        said = captions_of(self._captions, self._machine, [(trial.start, trial.end) for trial in usual.trials])
        clean = [(*span, without_dates_or_files(without_name(words, usual.child.name))) for span, words in said]
        child = usual.child.model_copy(update={"name": ""})
        return usual.model_copy(
            update={"text": render("captions", usual.templates, child=child, captions=clean) + "\n"}
        )


def _is_emotion(event: Event) -> bool:
    return (event.actor, event.behavior) == ("child", "emotion")
