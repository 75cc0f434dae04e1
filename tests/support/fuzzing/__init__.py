"""Coverage-guided fuzzers. Each module has `seeds()`, `mutate(data, rng)` and `check(data, rng)`."""
