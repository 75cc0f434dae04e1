"""Sentences for people that carry a code for programs: notes, doubts and causes."""

from collections.abc import Callable
from typing import Any, Self

from pydantic import Field, GetCoreSchemaHandler, computed_field, model_validator
from pydantic_core import CoreSchema, core_schema

from scbu.records.base import Record
from scbu.records.migrations import code_of_sentence

GUESSES = ("child_guessed", "alignment_guessed", "coding_empty")
"""The codes of notes on what could only be guessed. A result that rests on one is inconclusive."""


class Note(str):
    """A sentence with a code. Decisions read the code, so the wording may change or be translated.

    It is a string, and is stored as one, with its code under a key of its own. docs/causes.md lists the codes.

    Args:
        code: What kind of thing the sentence says.
        text: The sentence.
    """

    code: str

    def __new__(cls, code: str, text: str) -> Self:
        """Make the string, and attach its code."""
        note = super().__new__(cls, text)
        note.code = code
        return note

    def __getnewargs__(self) -> tuple[str, str]:  # type: ignore[override]
        return self.code, str(self)

    @classmethod
    def of(cls, text: str) -> "Note":
        """Return `text` as a note. A plain string gets the code that its wording had in format 1, or `other`."""
        return text if isinstance(text, Note) else cls(code_of_sentence(text), text)

    def reworded(self, reword: Callable[[str], str]) -> "Note":
        """Return the note with `reword` applied to its sentence, and the same code."""
        return Note(self.code, reword(self))

    @classmethod
    def __get_pydantic_core_schema__(cls, source: type, handler: GetCoreSchemaHandler) -> CoreSchema:
        def validate(given: object, as_text: Callable[[object], str]) -> Note:
            return given if isinstance(given, Note) else cls.of(as_text(given))

        return core_schema.no_info_wrap_validator_function(validate, core_schema.str_schema())


def with_codes(stored: Any, sentences: str, codes: str) -> Any:
    """Return a stored record's fields with each code attached to its sentence again.

    Args:
        stored: The fields, as a validator is given them.
        sentences: The key of a sentence, or of a list of them.
        codes: The key of its code, or of theirs. Format 1 has none.
    """
    if not isinstance(stored, dict) or codes not in stored:
        return stored
    fields = dict(stored)
    texts, kinds = fields.get(sentences), fields.pop(codes)
    if isinstance(texts, str) and isinstance(kinds, str):
        fields[sentences] = Note(kinds, texts)
    elif isinstance(texts, list) and isinstance(kinds, list) and len(texts) == len(kinds):
        fields[sentences] = [Note(str(kind), str(text)) for kind, text in zip(kinds, texts, strict=True)]
    return fields


class Noted(Record):
    """A record with notes."""

    notes: list[Note] = Field(default_factory=list)
    """What the user should know about how the input was read."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def note_codes(self) -> list[str]:
        """The code of each note."""
        return [Note.of(note).code for note in self.notes]

    @model_validator(mode="before")
    @classmethod
    def _notes_with_codes(cls, stored: Any) -> Any:
        return with_codes(stored, "notes", "note_codes")
