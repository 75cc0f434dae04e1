"""A code map: a lab's words, and SCBU's for them."""

from pydantic import Field

from scbu.records.base import Format, Listed, Typed, Words


class CodeMap(Typed):
    """The content of a code map file. docs/coding.md describes it."""

    format: Format = 1
    actors: dict[str, str | None] = Field(default_factory=dict)
    """By tier, subject or column. An empty value leaves it unmapped."""
    codes: dict[str, str | None] = Field(default_factory=dict)
    """By `code`, `actor / code` or `actor / *`."""
    join: Listed[str] = Field(default_factory=list)
    """ELAN reference tiers whose values belong to the annotation that they refer to."""
    coded: Words | None = None
    """The child's behaviours that the lab's scheme covers; by default, those that the map or the file names."""
