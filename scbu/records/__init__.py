"""The typed records that stages exchange. `Log` is in `scbu.records.log`, since it imports polars."""

from scbu.records.assessment import Assessment, Opinion, RubricReading, Sign, Usage, Verdict, Vote
from scbu.records.base import Record, clock, seconds
from scbu.records.code_map import CodeMap
from scbu.records.event import ADULTS, CHILD_BEHAVIORS, Coding, Event
from scbu.records.panel import Member, Panel, Strategy
from scbu.records.protocol import Instruction, Paradigm, Protocol, ResponseRule
from scbu.records.script import Script
from scbu.records.trial import DomainCount, EmotionSegment, Measures, Response, Trial
from scbu.records.visit import AnyPath, Child, Settings, Video, Visit

__all__ = [
    "ADULTS",
    "CHILD_BEHAVIORS",
    "AnyPath",
    "Assessment",
    "Child",
    "CodeMap",
    "Coding",
    "DomainCount",
    "EmotionSegment",
    "Event",
    "Instruction",
    "Measures",
    "Member",
    "Opinion",
    "Panel",
    "Paradigm",
    "Protocol",
    "Record",
    "Response",
    "ResponseRule",
    "RubricReading",
    "Script",
    "Settings",
    "Sign",
    "Strategy",
    "Trial",
    "Usage",
    "Verdict",
    "Video",
    "Visit",
    "Vote",
    "clock",
    "seconds",
]
