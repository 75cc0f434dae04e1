"""What a visit is called in its result."""

import re
from pathlib import Path

from scbu.prompts.privacy import without_name
from scbu.records import Visit


def label_of(path: Path, visit: Visit) -> str:
    """Enough of the path to tell visits apart, since many files are called visit.yaml or events.csv."""
    path = path.absolute()
    name = f"{path.parent.name}/{path.name}" if path.stem.lower() in ("visit", "events", "log") else path.name
    label = ", ".join(filter(None, [name, visit.observation]))
    # File names run words together, as in SOkafor or MiaB.
    words = re.split(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", without_name(label, visit.child.name))
    return "".join(without_name(word, visit.child.name) for word in words)
