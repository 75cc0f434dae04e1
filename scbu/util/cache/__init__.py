"""The cache. Every entry is read and written here, so that each is checked, and tied to the visits that it is about."""

from scbu.util.cache.entries import Cached, DamagedError, Kind
from scbu.util.cache.provenance import Origin, claim

__all__ = ["Cached", "DamagedError", "Kind", "Origin", "claim"]
