"""What `scbu forget` did."""

from pathlib import Path

from scbu.records.base import Format, Record


class Forgotten(Record):
    """What was removed from the cache or, in a dry run, would be."""

    format: Format = 1
    cache: Path
    dry_run: bool
    files: dict[str, int]
    """How many, in each of the cache's folders."""
    size: int
    """In bytes."""
    shared: int
    """Entries among them that other visits used too, such as replies with this one as an example."""
    batches: list[str]
    """Unfinished batches that hold its scripts, each with its provider's address."""
    unseen: list[Path]
    """Paths of which the cache held nothing."""
    doubtful: list[Path]
    """Files that `--all` left, since they are named as entries are, and nothing else shows that SCBU wrote them."""
