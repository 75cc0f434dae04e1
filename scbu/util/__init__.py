"""Plumbing that knows nothing of visits: files, the cache, errors, progress and intervals."""
