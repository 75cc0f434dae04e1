"""A case's machine coding: from its videos or its log to events."""

from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from scbu.paradigms import cues
from scbu.paradigms.combining import combine
from scbu.paradigms.trials import trial_windows
from scbu.pipeline.visit import LoadedVisit, has_trials, naming
from scbu.records import AnyPath, Coding, Event
from scbu.records.base import MAX_SECONDS
from scbu.records.event import MUTUAL_GAZE
from scbu.records.notes import Note
from scbu.util import intervals
from scbu.util.atomic import write_private
from scbu.util.errors import InputError, needs_extra

if TYPE_CHECKING:
    from scbu.perception.cameras import Cameras
    from scbu.perception.video.contact_model import ContactModel
    from scbu.records.log import Log

_BEFORE, _AFTER_THE_DOOR = 1.0, 6.0
"""Seconds watched around a trial: for a look already under way, and for someone's leaving."""
_WORTH_SKIPPING = 30.0


def perceive(loaded: LoadedVisit, out: AnyPath | None, overlay: bool) -> "Log":
    """Return the behaviour log of the videos of `case`, and write it and any `overlay` videos into `out`."""
    from scbu.formats import log_parquet

    if not loaded.visit.videos:
        raise InputError(f"{loaded.path}: not a video, or a visit with videos")
    if overlay and out is None:
        raise InputError("an overlay needs a folder to be written to")
    views = range(1, len(loaded.visit.videos) + 1) if overlay else ()
    files = [] if out is None else [Path(out, name) for name in ("log.parquet", *(f"overlay-{n}.mp4" for n in views))]
    machine = Machine(replace(loaded, log=None, visit=loaded.visit.model_copy(update={"log": None})))
    machine.loaded.check_output(*files)
    log = machine.log(loaded.human_coding().events)
    if files:
        write_private(files[0], log_parquet.write(log))
    for view, file in zip(views, files[1:], strict=True):
        from scbu.perception.video.overlay import write_overlay

        write_overlay(machine.cameras.recordings[view - 1].video, log.table.filter(view=str(view)), file)
    return log


class Machine:
    """Codes what a person has not."""

    def __init__(self, loaded: LoadedVisit) -> None:
        self.loaded = loaded
        self.coded_from: Log | None = None
        """The log behind the last coding."""

    @cached_property
    def cameras(self) -> "Cameras":
        """The visit's videos."""
        with needs_extra("video", "Reading video"):
            from scbu.perception.cameras import Cameras
        return Cameras(self.loaded.visit, self.loaded.file, self.loaded.origin)

    def proposals(self) -> list[Event]:
        """The trials that the speech suggests, before any picture is looked at."""
        if self.loaded.log is None and not self.loaded.visit.videos:
            return []
        from scbu.paradigms.speech import utterances

        speech = self.loaded.log.table if self.loaded.log else self.cameras.speech()[0]
        return cues.propose(utterances(speech), self.loaded.visit.child.name, self.loaded.protocol)

    def advice(self) -> list[str]:
        """Why the speech may have suggested no trial."""
        if self.loaded.log is not None or not self.loaded.visit.videos:
            return []
        if self.cameras.deaf:
            from scbu.util.extras import advice

            return [f"Finding trials from speech needs the 'speech' extra. {advice('speech')}"]
        return [] if self.loaded.visit.child.name else ["To find name calls in speech, give 'child: {name: ...}' there"]

    def log(self, staging: list[Event], brief: bool = False) -> "Log":
        """The visit's log. Of its videos, long stretches without a trial are skipped.

        A brief one has only what events are made from.
        """
        import polars as pl

        visit, log = self.loaded.visit, self.loaded.log
        if log is None:
            with naming(self.loaded.events_file):
                windows = trial_windows(staging, self.loaded.protocol)
            doors = {label for label, step in self.loaded.protocol.instructions.items() if step.target == "door"}
            near = [
                (w.start - _BEFORE, w.end + _AFTER_THE_DOOR * (w.target in doors)) for w in windows if not visit.dense
            ]
            clock = (-MAX_SECONDS, MAX_SECONDS)
            spans = intervals.merge([(0, 0), *near], _WORTH_SKIPPING) if near else [clock]
            room = visit.room_over(self.loaded.protocol.room)
            is_prompt = partial(cues.addresses, name=visit.child.name, protocol=self.loaded.protocol)
            return self.cameras.log(spans, room, is_prompt, brief)
        # SCBU's own logs are on the visit's clock already.
        if log.program or (not log.cameras and visit.log and "offset" in visit.log.model_fields_set):
            return replace(log, table=log.table.with_columns(pl.col("time") + visit.camera.offset))
        return log

    def complete(self, human: Coding, only_trials: bool = False) -> Coding:
        """A person's coding first, and the rest from the log or videos. Trials are proposed if none is listed."""
        loaded, visit = self.loaded, self.loaded.visit
        if loaded.log is None and not visit.videos:
            return human
        from scbu.paradigms.parser import parse_log
        from scbu.paradigms.speech import utterances

        listed, coded_contact = has_trials(human.events), any(e.behavior == MUTUAL_GAZE for e in human.events)
        # A model that cannot be used is refused before the slow work.
        model = None if coded_contact else self._contact_model()
        staging = human.events if listed or not only_trials else self.proposals()
        log = self.coded_from = self.log(staging, brief=True)
        # Proposed again, now that it is known who spoke.
        proposed = [] if listed else cues.propose(utterances(log.table), visit.child.name, loaded.protocol)
        if any(event.behavior == "prompt" for event in human.events):
            proposed = [event for event in proposed if event.behavior == "trial"]
        human = human.model_copy(update={"events": [*human.events, *proposed]})
        with naming(loaded.events_file):
            windows = trial_windows(human.events, loaded.protocol)
        with naming(loaded.path):
            machine = parse_log(log, windows, visit, loaded.protocol, human)
        if not coded_contact:
            machine = self._with_eye_contact(machine, log, human, model)
        if visit.captions and loaded.log is None:
            machine = self._captioned(machine, log)
        return combine(human, machine, loaded.protocol)

    def _with_eye_contact(self, coding: Coding, log: "Log", human: Coding, model: "ContactModel | None") -> Coding:
        from scbu.paradigms import mutual_gaze
        from scbu.paradigms.parser import cameras_of

        cameras, notes = cameras_of(log, self.loaded.visit), []
        if model:
            # A model answers for any picture, even of an empty room, so it is heard only while both faces are seen.
            seen = mutual_gaze.faces_seen(log, cameras, adult := model.card.adult)
            found: dict[str, list[intervals.Span]] = {adult: intervals.shared(model.episodes(seen), seen)}
            seconds = intervals.length(seen)
            text = (
                f"Eye contact with the {adult} is a trained model's estimate{' (synthetic)' * model.card.synthetic}, "
                f"for the {seconds:.0f} s in which both faces were seen. It is not observed at other times."
            )
            notes.append(Note("eye_contact_estimated", text))
        else:
            found = mutual_gaze.find(log, cameras)
        events = mutual_gaze.as_events(found, human, self.loaded.protocol)
        if events and not model:
            text = (
                "Eye contact is estimated from both people's gaze, and only while the eyes of both could be measured. "
                "There may have been more."
            )
            notes.append(Note("eye_contact_estimated", text))
        return coding.model_copy(update={"events": [*coding.events, *events], "notes": [*coding.notes, *notes]})

    def _contact_model(self) -> "ContactModel | None":
        if not (file := self.loaded.visit.eye_contact):
            return None
        with needs_extra("video", "Reading video"):
            from scbu.perception.video.contact_model import ContactModel
        return ContactModel(file, self.loaded.visit.videos, [self.loaded.origin])

    def _captioned(self, coding: Coding, log: "Log") -> Coding:
        from scbu.perception.captions import Captioner
        from scbu.util import progress

        captioner, events = Captioner(self.loaded.visit.captions, self.cameras, log), list(coding.events)
        changes = [index for index, event in enumerate(events) if event.behavior == "emotion"]
        with progress.bar("Writing captions", len(changes), "segment") as bar:
            for index in changes:
                events[index] = replace(events[index], note=captioner.caption(events[index].span))
                bar.update()
        return coding.model_copy(update={"events": events})
