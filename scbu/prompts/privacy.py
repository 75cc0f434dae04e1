"""Takes identifying details out of free text."""

import re
from typing import TypeVar

from scbu.prompts.dates import without_dates
from scbu.prompts.names import without_name
from scbu.records import Protocol, Record
from scbu.util.errors import InputError

__all__ = ["anonymous", "without_dates_or_files", "without_id", "without_name"]

_Record = TypeVar("_Record", bound=Record)

_PATH = re.compile(r"(?<![^\s(\"'])(?:~?/[^\s/]+/|[A-Za-z]:\\|\\\\)\S*[^\s.,;:)\"']")
_FILE = re.compile(r"(?<!\S)\S+\.(?:[a-z][a-z0-9]{1,3}|[A-Z][A-Z0-9]{1,3}|3gp|parquet)\b")


def without_id(text: str, code: str) -> str:
    """Return `text` with a placeholder for the lab's `code` for the child, unless that could be an age or a count."""
    if not code or re.fullmatch(r"[1-9]?\d", code):
        return text
    parts = [re.escape(part) for part in re.findall(r"\d+|[^\W\d_]+", code) or [code]]
    # Without its zeros, a code such as 017 would be an age or a count.
    if re.search(r"[^\W\d_]|[1-9]\d\d", code):
        parts = ["0{0,9}" + (part.lstrip("0") or "0") if part.isdigit() else part for part in parts]
    spelling = r"[\W_]?".join(parts)
    suffix = r"(?:[a-z][a-z\d]*)?" if code[-1].isdigit() else r"\d*"
    return re.sub(rf"(?<![a-z\d]){spelling}{suffix}(?![a-z\d])", "[child]", text, flags=re.IGNORECASE)


def without_dates_or_files(text: str) -> str:
    """Return `text` with a placeholder for each date and file name."""
    return _FILE.sub("[file]", _PATH.sub("[file]", without_dates(text)))


def anonymous(protocol: Protocol, name: str) -> Protocol:
    """Return a user's `protocol`, whose sentences go to models, without the child's `name`, dates or file names."""

    def clean(text: str) -> str:
        return without_dates_or_files(without_name(text, name))

    def cleaned(record: _Record, *keys: str, **parts: object) -> _Record:
        return record.model_copy(update={key: clean(getattr(record, key)) for key in keys} | parts)

    codes = " ".join([*protocol.instructions, *(paradigm.domain for paradigm in protocol.paradigms.values())])
    if without_name(codes, name) != codes:
        raise InputError("an instruction's code or a domain holds the child's name, and these go to the models")
    return cleaned(
        protocol,
        "name",
        "setting",
        behaviors={code: clean(verb) for code, verb in protocol.behaviors.items()},
        targets={code: clean(words) for code, words in protocol.targets.items()},
        instructions={label: cleaned(instruction, "says") for label, instruction in protocol.instructions.items()},
        paradigms={
            label: cleaned(paradigm, "name", "act", responses=[cleaned(rule, "says") for rule in paradigm.responses])
            for label, paradigm in protocol.paradigms.items()
        },
    )
