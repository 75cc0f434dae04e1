"""The cache. Every entry is read and written here, so that each is checked, and tied to the visits that it tells of."""

from scbu.cache.entries import Cached, DamagedError, Kind
from scbu.cache.origins import Origin, about, claim

__all__ = ["Cached", "DamagedError", "Kind", "Origin", "about", "claim"]
