"""One input, opened: its visit, protocol and code map, and from those its events."""

import gc
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Self

from scbu import formats
from scbu.formats.checks import check_documents
from scbu.formats.document import Document
from scbu.formats.times import wrong_unit
from scbu.formats.visit_yaml import open_visit, owning_visit, review_folder, visit_file
from scbu.paradigms import coverage, slips
from scbu.paradigms.clocks import other_clock
from scbu.paradigms.codes import Translator
from scbu.paradigms.corrections import Corrections
from scbu.paradigms.protocol_files import load_protocol
from scbu.paradigms.rows import in_order
from scbu.paradigms.trials import score_trials
from scbu.pipeline.provenance import label_of, origin_of, recording_of
from scbu.records import AnyPath, CodeMap, Coding, Event, Protocol, Settings, Trial, Video, Visit
from scbu.records.base import MAX_SECONDS
from scbu.records.event import ALWAYS, Coverage
from scbu.records.review import Correction
from scbu.util.cache import Origin
from scbu.util.errors import InputError
from scbu.util.files import check_output, read_yaml

if TYPE_CHECKING:
    from scbu.records.log import Log


@dataclass(frozen=True)
class LoadedVisit:
    """An input with its files read, and no slow work done yet."""

    path: Path
    visit: Visit
    protocol: Protocol
    code_map: CodeMap
    translator: Translator
    documents: list[Document] = field(default_factory=list)
    log: "Log | None" = None
    corrections: list[Correction] = field(default_factory=list)
    misfits: list[Correction] = field(default_factory=list)

    @classmethod
    def open(cls, path: AnyPath, settings: Settings) -> Self:
        """Read any input, with the corrections from its review."""
        loaded = cls.of(Path(path), open_visit(Path(path), settings))
        loaded = loaded.reviewed(review_folder(loaded.path, settings).review().corrections)
        loaded.check_fit()
        return loaded

    @classmethod
    def open_whole(cls, path: AnyPath, settings: Settings) -> Self:
        """Read the visit at `path` or, if that is one of a visit's files, the whole of that visit."""
        return cls.open(owning_visit(path, settings), settings)

    def reviewed(self, corrections: Sequence[Correction]) -> Self:
        """With corrections. One that was made on other trials or another recording would land on the wrong moment."""
        if not corrections:
            return self
        trials, videos = self.listed_trials(), self.visit.videos
        recordings = {"", *map(recording_of, videos)} if videos and all(v.path.is_file() for v in videos) else None
        fitting, misfits = list[Correction](), list[Correction]()
        for each in corrections:
            fits = trials.issuperset(each.anchors) and (recordings is None or each.recording in recordings)
            another_child = each.child and self.visit.child.id not in ("", each.child)
            (fitting if fits and not another_child else misfits).append(each)
        return replace(self, corrections=fitting, misfits=misfits)

    def check_fit(self) -> None:
        """Refuse to go on without corrections that no longer fit."""
        if self.misfits:
            raise InputError(
                f"{self.path}: {len(self.misfits)} correction(s) were made for another child's id, on another "
                "recording or offset, or on trials that have since been edited. Put those back, or "
                "withdraw the corrections in `scbu review`"
            )

    def listed_trials(self) -> set[Event]:
        """The time and instruction of each trial in the visit's own files."""
        return {Event(e.start, e.end, "room", "trial", e.target) for e in self.written if e.behavior == "trial"}

    @classmethod
    def of(cls, path: Path, visit: Visit) -> Self:
        """Read a visit's files. What they hold decides which is the log, whichever key names them."""
        protocol = load_protocol(visit.protocol)
        code_map = read_yaml(visit.codes, CodeMap) if visit.codes else CodeMap()
        with naming(visit.codes):
            translator = Translator(protocol, code_map)
        for declared, file in ((visit.coded, visit_file(path)), (code_map.coded, visit.codes)):
            if unknown := (declared or frozenset[str]()) - {*protocol.behaviors, "hidden"}:
                raise InputError(f"{file}: coded: '{min(unknown)}' is not one of {', '.join(protocol.behaviors)}")
        with _many_objects():
            files = [*visit.events, *([visit.log.path] if visit.log else [])]
            contents = {file: formats.read(file, visit, code_map.join) for file in files}
        documents = {file: content for file, content in contents.items() if isinstance(content, Document)}
        logs = {file: content for file, content in contents.items() if not isinstance(content, Document)}
        if len(logs) > 1:
            raise InputError(f"{path}: names {len(logs)} behaviour logs, and a visit takes one")
        check_documents(documents, visit.child, translator)
        child = visit.child
        for document in documents.values():
            child = document.child.model_copy(update={key: getattr(child, key) for key in child.model_fields_set})
        camera = next((visit.log if visit.log and visit.log.path == file else Video(path=file) for file in logs), None)
        visit = visit.model_copy(update={"child": child, "events": list(documents), "log": camera})
        for file, log in logs.items():
            # The last row stands for up to a second after its time.
            if log.table["time"][-1] + max(visit.camera.offset, 0) > MAX_SECONDS - 1:
                raise InputError(f"{file}: with its offset, it runs past 24 hours; times are in seconds")
        return cls(
            path, visit, protocol, code_map, translator, list(documents.values()), next(iter(logs.values()), None)
        )

    @cached_property
    def written(self) -> list[Event]:
        """The events of the visit's files, in the protocol's words where they can be placed."""
        with _many_objects():
            files = zip(self.visit.events, self.documents, strict=True)
            translated = {file: self._translated(file, document) for file, document in files}
            events = sorted(dict.fromkeys(chain(*translated.values())), key=attrgetter("start"))
        if len(translated) > 1:
            self._check_clocks(translated, events)
            events = sorted([*events, *self._past_the_recording(events)], key=attrgetter("start"))
        with naming(self.events_file):
            slips.check_actors(events, self.protocol)
            slips.check_one_coding(self._looks_by_source(), [event for event in events if event.behavior == "trial"])
        return events

    def _translated(self, file: Path, document: Document) -> list[Event]:
        """A lab's trials are known only now, and their lengths tell the unit of its times."""
        events = list(self.translator.events(document.events))
        with naming(file):
            self.translator.check_ignored(document.events)
        if document.unit_assumed and (problem := wrong_unit(events)):
            raise InputError(f"{file}: {problem}")
        return events

    def _past_the_recording(self, events: list[Event]) -> list[Event]:
        """Another file may list trials that were run after the coded recording had ended."""
        end = max((event.end for event in events if event.behavior == "trial"), default=0)
        recorded = [document.recorded for document in self.documents if document.recorded]
        return [Event(max(recorded), end, "room", "hidden")] if recorded and max(recorded) < end else []

    def _check_clocks(self, translated: Mapping[Path, list[Event]], events: list[Event]) -> None:
        """One file on another clock would be lost among the others' events."""
        windows = [e for e in events if e.behavior == "trial" and e.target in self.protocol.instructions]
        for file, own in translated.items():
            with naming(file):
                if not has_trials(own) and (note := other_clock(sorted(own, key=in_order), windows, self.protocol)):
                    raise InputError(note)

    def _looks_by_source(self) -> dict[str, list[Event]]:
        """Return the child's looks, by the file and the tier or subject that they come from."""
        tiers: defaultdict[str, list[Event]] = defaultdict(list)
        for file, document in zip(self.visit.events, self.documents, strict=True):
            for event in document.events:
                tiers[f"'{event.actor.lower()}' in {file.name}"].append(event)
        looks = {}
        for name, events in tiers.items():
            own = [e for e in self.translator.events(events) if (e.actor, e.behavior) == ("child", "look")]
            if own:
                looks[name] = own
        return looks

    def human_coding(self) -> Coding:
        """Return the events of the visit's files and what they cover, with the trials and prompts as reviewed."""
        events = Corrections(self.corrections, self.written).staged(self.written) if self.corrections else self.written
        coding = Coding(
            events=events,
            notes=[note for document in self.documents for note in document.notes],
            sources=list(dict.fromkeys(document.kind for document in self.documents)),
        )
        return coding.also_covering(self._coverage()) if self.written else coding

    def _coverage(self) -> Coverage:
        by_rows = coverage.declared_by_rows(self.written, self.protocol)
        for stated in (self.visit.coded, *(document.coded for document in self.documents)):
            if stated is not None:
                # A row may narrow the declaration, and not widen it.
                return {behavior: by_rows.get(behavior, [ALWAYS]) for behavior in stated - {"hidden"}}
        evident = coverage.evident(self.written, self.protocol)
        by_map = coverage.declared_by_map(self._scheme(), self.written, self.protocol)
        if self.log is not None or self.visit.videos:
            # A person's rows then speak only for their own trials, and a map only for the behaviours in the file.
            return {behavior: by_map[behavior] for behavior in by_map.keys() & evident.keys()} | by_rows
        return by_map | by_rows if self.code_map.coded is not None else evident | by_map | by_rows

    def _scheme(self) -> frozenset[str]:
        if self.code_map.coded is not None:
            return self.code_map.coded - {"hidden"}
        if not self.visit.codes:
            return frozenset()
        return self.translator.scheme(event for document in self.documents for event in document.events)

    def with_correction(self, correction: Correction) -> Self:
        """As it would be after one more."""
        return replace(self, corrections=[*self.corrections, correction])

    def corrected(self, coding: Coding) -> Coding:
        """The whole coding, the machine's included, as its review has it."""
        if not self.corrections:
            return coding
        coding = Corrections(self.corrections, self.written).applied(coding, self.protocol)
        source = f"{len(self.corrections)} change(s) made by a person in review"
        return coding.model_copy(update={"sources": [*coding.sources, source]})

    def trials(self, coding: Coding) -> list[Trial]:
        """The coding's trials, scored."""
        with naming(self.events_file):
            return score_trials(coding, self.protocol)

    def check_output(self, *files: Path) -> None:
        """Refuse output that would replace one of the visit's own files or cannot be placed, before any slow work."""
        visit = self.visit
        check_output(
            files,
            [
                self.path,
                self.file,
                *visit.events,
                *(video.path for video in visit.videos),
                visit.camera.path,
                visit.codes,
                visit.eye_contact,
                visit.protocol,
            ],
        )

    @property
    def file(self) -> Path:
        """Its `visit.yaml`, or the lone file that it is."""
        return visit_file(self.path)

    @cached_property
    def origin(self) -> Origin:
        """How the cache knows the visit, so that what is made from it can be forgotten."""
        return origin_of(self.path, self.visit)

    @property
    def label(self) -> str:
        """What the visit is called in its result."""
        return label_of(self.visit)

    @property
    def events_file(self) -> Path:
        """The file to name when a trial is at fault."""
        return self.visit.events[0] if len(self.visit.events) == 1 else self.path


def has_trials(events: Sequence[Event]) -> bool:
    """Whether any event is a trial."""
    return any(event.behavior == "trial" for event in events)


@contextmanager
def naming(path: Path | None) -> Iterator[None]:
    """Add the file to the errors of stages that do not know it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


@contextmanager
def _many_objects() -> Iterator[None]:
    """Pause the cycle collector, which would otherwise walk a large file's events again and again."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()
