"""The protocol, the response parser, emotion dynamics and the scoring of trials."""

from functools import cache
from pathlib import Path

from scbu.files import read_yaml
from scbu.records import Protocol


@cache
def standard_protocol() -> Protocol:
    """The paper's six paradigms."""
    return read_yaml(Path(__file__).parent / "protocols" / "standard.yaml", Protocol)
