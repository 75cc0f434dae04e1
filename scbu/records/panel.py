"""A panel: who judges, and how."""

import re
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from scbu.records.base import Format, Typed

Strategy = Literal["single", "vote", "debate"]

_SPEC = re.compile(r"(?P<provider>\w[\w-]*):(?P<model>[^@]+)(?:@(?P<url>https?://\S+))?")


class Member(Typed):
    """One judge. A plain string is read as its `model`."""

    model: str
    """`rubric`, or `provider:model[@base_url]`."""
    name: str = ""
    perspective: str = ""
    reads: Literal["script", "counts"] | None = None
    """Small models cannot follow a script, and get counts with worked examples. `local` defaults to counts."""
    temperature: float | None = Field(default=None, ge=0, le=2)
    max_tokens: int | None = Field(default=None, ge=1)
    key_env: str | None = None
    """The environment variable that holds this member's API key."""

    @model_validator(mode="before")
    @classmethod
    def _from_spec(cls, given: object) -> object:
        return {"model": given} if isinstance(given, str) else given

    @field_validator("model")
    @classmethod
    def _valid_spec(cls, spec: str) -> str:
        if spec.lower() == "rubric":
            return "rubric"
        # The spec is not echoed: it may hold a password.
        if not (match := _SPEC.fullmatch(spec)):
            raise ValueError("write a model as 'rubric', 'provider:model' or 'provider:model@http://host:port/v1'")
        address = urlsplit(match["url"] or "http://default")
        if not address.hostname or address.username or address.query or address.port == 0:
            raise ValueError("a base URL needs a host and takes no password or query; see key_env in a panel file")
        return spec

    def _part(self, name: str) -> str:
        match = _SPEC.fullmatch(self.model)
        return (match[name] or "") if match else ""

    @property
    def provider(self) -> str:
        """The backend's name."""
        return self._part("provider").lower() or "rubric"

    @property
    def model_name(self) -> str:
        """The model, as its provider names it."""
        return self._part("model")

    @property
    def base_url(self) -> str:
        """The address given in the spec, or an empty string."""
        return self._part("url")

    @property
    def reads_counts(self) -> bool:
        """Whether this member gets the short prompt."""
        return self.reads == "counts" or (self.reads is None and self.provider == "local")


class Panel(Typed):
    """The content of a panel file."""

    format: Format = 1
    members: list[Member] = Field(min_length=1, max_length=32)
    decider: Member | None = None
    """Who writes the rationale. In a debate, the default is the first language model that voted."""
    strategy: Strategy | None = None
    rounds: int = Field(default=5, ge=0, le=20)
    """The most rounds of discussion after the independent opinions."""

    @model_validator(mode="after")
    def _single_has_one(self) -> Self:
        if self.strategy == "single" and len(self.members) > 1:
            raise ValueError(f"strategy 'single' takes one model, and {len(self.members)} were given")
        return self

    @property
    def method(self) -> Strategy:
        """The strategy in force."""
        return self.strategy or ("single" if len(self.members) == 1 else "debate")
