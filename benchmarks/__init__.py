"""Benchmarks. Run `python -m benchmarks` in the project's folder."""
