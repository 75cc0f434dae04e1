"""Reading a lab's file, or being refused."""

import re

import pytest

import scbu
from scbu.records import Event
from scbu.util.errors import InputError

LOOKS = [Event(1.5, 2.5, "child", "look", "toy"), Event(4.5, 6.5, "child", "look", "toy")]


def read(file, **settings):
    return [(*e.span, e.actor, e.behavior, e.target) for e in scbu.read_events(file, **settings).events]


def refused(file, message):
    with pytest.raises(InputError, match=rf"^{re.escape(str(file))}.*{re.escape(message)}"):
        scbu.read_events(file)
