"""Members' standings, as `scbu models check` leaves them in the cache."""

from scbu.agents.backends import Backend
from scbu.cache import Cached
from scbu.files import digest
from scbu.records import Member, Standing


def save_standing(backend: Backend, standing: Standing) -> None:
    """Keep a member's standing, in place of any earlier one."""
    _entry(backend, backend.member).write(standing.model_dump_json(indent=2))


def standing_of(backend: Backend) -> Standing | None:
    """The check of this very member or, failing that, of its model with no settings or perspective."""
    member = backend.member
    bare = Member(model=member.model, reads="counts" if member.reads_counts else "script")
    for entry in (_entry(backend, member), _entry(backend, bare)):
        # Passing over a damaged one could seat a member that failed.
        if standing := entry.vital_record(Standing, "standing", "run 'scbu models check' again, or delete it"):
            return standing
    return None


def _entry(backend: Backend, member: Member) -> Cached:
    model = (member.model_name, backend.address.removesuffix("/v1"), backend.identity)
    return Cached("standings", f"{digest(model, member.reads_counts, member.perspective, member.sampling)}.json")
