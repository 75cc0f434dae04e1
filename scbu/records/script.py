"""The script: a visit as the panel reads it."""

from scbu.records.base import Record
from scbu.records.protocol import Protocol
from scbu.records.trial import DomainCount, EmotionSegment, Trial
from scbu.records.visit import Child


class Script(Record):
    """The scored visit, and its text. The text is built from codes and numbers only."""

    text: str
    protocol: Protocol
    child: Child
    context: str
    """The visit's free text, without the child's name."""
    trials: list[Trial]
    counts: list[DomainCount]
    emotion: list[EmotionSegment]
    notes: list[str]
    sources: list[str]

    @property
    def counted(self) -> list[DomainCount]:
        """The domains that bear on the result."""
        return [count for count in self.counts if count.criterion]
