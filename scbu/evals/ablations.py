"""A visit's script as experiments change it: without emotion, at another threshold, or as video captions."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from scbu.evals.captions import captions_of
from scbu.evals.records.sweep import ScriptVariant
from scbu.pipeline.auto_coding import AutoCoder
from scbu.pipeline.script import script_of_visit, uncorrected_coding
from scbu.pipeline.visit import LoadedVisit
from scbu.prompts import render
from scbu.prompts.privacy import without_dates_or_files, without_name
from scbu.records import Child, Event, Script

if TYPE_CHECKING:
    from scbu.paradigms.track import Track


class ScriptVariants:
    """The variants of the `loaded` visit's script, with any table of `captions`. The trials are the same in all."""

    def __init__(self, loaded: LoadedVisit, captions: Path | None = None) -> None:
        self._loaded, self._captions, self._coding = loaded, captions, uncorrected_coding(loaded)
        self._usual = script_of_visit(loaded, self._coding)

    def script(self, variant: ScriptVariant) -> Script:
        """Return the visit's script in that `variant`."""
        if variant.input == "captions":
            return self._captioned()
        if not variant.emotion:
            return self._without_emotion() if self._usual.emotion else self._usual
        if variant.threshold is None or self._child is None:
            return self._usual
        from scbu.paradigms.dynamics import find_dynamics

        return self._with_emotion(self._loaded, find_dynamics(self._child, variant.threshold))

    @cached_property
    def _child(self) -> "Track | None":
        """The samples in which changes of expression were found. A person's coding of those comes first."""
        from scbu.paradigms.track import Track

        machine, human = AutoCoder(self._loaded), self._loaded.human_coding()
        if self._coding.valence and _without_emotion_events(human.events) == human.events:
            machine.complete(human, only_trials=True)
        # Where the cameras stand bears on directions only.
        return Track.of(machine.coded_from, "child", {}) if machine.coded_from else None

    def _without_emotion(self) -> Script:
        """Return the script without any change of expression, even one that a reviewer added."""
        kept = [
            each.model_copy(update={"added": _without_emotion_events(each.added)}) for each in self._loaded.corrections
        ]
        return self._with_emotion(replace(self._loaded, corrections=kept), [])

    def _with_emotion(self, loaded: LoadedVisit, changes: list[Event]) -> Script:
        events = [*_without_emotion_events(self._coding.events), *changes]
        return script_of_visit(loaded, self._coding.model_copy(update={"events": events}))

    def _captioned(self) -> Script:
        usual = self._usual
        said = captions_of(
            self._captions, AutoCoder(self._loaded), [(trial.start, trial.end) for trial in usual.trials]
        )
        clean = [(*span, without_dates_or_files(without_name(words, usual.child.name))) for span, words in said]
        child = Child(age_months=usual.child.age_months, sex=usual.child.sex)
        text = render("captions", usual.templates, child=child, captions=clean)
        return usual.model_copy(update={"text": text + "\n"})


def _without_emotion_events(events: list[Event]) -> list[Event]:
    return [event for event in events if (event.actor, event.behavior) != ("child", "emotion")]
