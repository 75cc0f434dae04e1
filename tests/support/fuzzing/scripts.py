"""Scripts in the paper's text format."""

import re
from pathlib import Path

import scbu
from tests.support.fuzzing import oracles
from tests.support.fuzzing.mutations import mutate_text, text_of

FILE = "script.txt"
PUBLISHED = Path(__file__).parents[4] / "shared" / "data" / "published"
WORDS = ["not", "never", "hardly", "without", "smiles", "parent", "doctor", "child", "Then", "points", "#OBJECTIVE#"]
WORDS += ["00:12-00:13:", "Preparatory", "Based on the child's emotion", "leaves the room", "cow", "roughly", "while"]
FICTIONAL = """#CONTEXT#
The sex of the child is female. The age of the child is 22 months.
00:00-00:10: Preparatory phase: toys are laid out.
00:10-00:30: The doctor conducts the name paradigm.
00:11-00:12: The doctor calls the child's name.
00:12.500-00:14: The child turns toward the doctor.
00:14-00:15: Based on the child's emotion, she is calm.
00:16-00:17: The child smiles at the parent.
00:30-00:40: Preparatory phase: a picture is hung.
00:40-01:00: The doctor conducts the gesture paradigm.
00:41-00:42: The doctor says "Look at the tree."
00:43-00:45: The child looks at the tree. Then the child points at the tree.
01:10-01:30: The parent conducts the separation paradigm.
01:11-01:15: The parent leaves the room.
01:11-01:30: The child plays with her toy.
"""


def seeds():
    yield FICTIONAL.encode()
    for file in sorted(PUBLISHED.glob("*.txt")):
        trials = re.split(r"(?m)^(?=\S+ Preparatory)", file.read_text().partition("#OBJECTIVE#")[0])
        for at in range(1, len(trials), 3):
            yield ("".join([trials[0], *(trial[:3000] for trial in trials[at : at + 2])]) + "\n#OBJECTIVE#").encode()


def mutate(data, rng):
    return mutate_text(text_of(data), rng, WORDS).encode()


def read(data):
    Path(FILE).write_bytes(data)
    return oracles.result_or_refusal(lambda: scbu.read_events(FILE), FILE)


def check(data, rng):
    if not (coding := read(data)):
        return "refused"
    oracles.check_events(coding.events)
    kinds = frozenset((event.actor, event.behavior) for event in coding.events)
    if oracles.due(kinds, rng):
        oracles.check_round_trip(FILE, rng)
        oracles.check_assessment(FILE)
    if rng and "script" in coding.sources[0]:
        check_slip(text_of(data), coding, rng)
    return "read"


def check_slip(text, coding, rng):
    """A slip in a line about the child may make it unreadable, but never loses it without a note."""
    lines = list(re.finditer(r"(?m)^\d\d:[\d.]+-\d\d:[\d.]+: The child", text))
    if not lines or text[at := rng.randrange(*rng.choice(lines).span())].isdigit():
        return
    slipped = text[:at] + rng.choice(["", " ", "~", ";", "x", "--", " to "]) + text[at + 1 :]
    if again := read(slipped.encode()):
        assert len(deeds(again)) >= len(deeds(coding)) or again.notes != coding.notes, slipped[at - 30 : at + 60]


def deeds(coding):
    return {(event.behavior, event.target, event.start) for event in coding.events if event.actor == "child"}
