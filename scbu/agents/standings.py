"""Members' standings, as `scbu models check` leaves them in the cache."""

from pathlib import Path

from pydantic import ValidationError

from scbu.agents.backends import Backend
from scbu.errors import ScbuError
from scbu.files import cache_folder, digest, write_private
from scbu.records import Member, Standing


def save_standing(backend: Backend, standing: Standing) -> None:
    """Keep a member's standing, in place of any earlier one."""
    write_private(_entry(backend, backend.member), standing.model_dump_json(indent=2))


def standing_of(backend: Backend) -> Standing | None:
    """The check of this very member or, failing that, of its model with no settings or perspective."""
    member = backend.member
    bare = Member(model=member.model, reads="counts" if member.reads_counts else "script")
    for entry in (_entry(backend, member), _entry(backend, bare)):
        if entry.exists():
            try:
                return Standing.model_validate_json(entry.read_bytes())
            except ValidationError as error:  # Passing over it could seat a member that failed.
                raise ScbuError(f"{entry}: a damaged standing; run 'scbu models check' again, or delete it") from error
    return None


def _entry(backend: Backend, member: Member) -> Path:
    model = (member.model_name, backend.address.removesuffix("/v1"), backend.identity)
    return cache_folder("standings") / f"{digest(model, member.reads_counts, member.perspective, member.sampling)}.json"
