"""What `scbu forget` did."""

from pathlib import Path

from scbu.records.base import Format, Record


class Forgotten(Record):
    """What was removed from the cache or, in a dry run, would be.

    Attributes:
        format: The version of this record.
        cache: The cache's folder.
        dry_run: Whether everything was left in place.
        files: How many files went from each of the cache's folders.
        size: Their total size, in bytes.
        shared: How many entries among them other visits used too, such as replies with this one as an example.
        batches: Unfinished batches that hold the visit's scripts, each with its provider's address.
        unseen: The paths of which the cache held nothing.
        doubtful: Files that `--all` left, since they are named as entries are, and nothing else shows that SCBU wrote
            them.
    """

    format: Format = 1
    cache: Path
    dry_run: bool
    files: dict[str, int]
    size: int
    shared: int
    batches: list[str]
    unseen: list[Path]
    doubtful: list[Path]
