"""The review app: pages on loopback, over `scbu.pipeline.reviewing`."""
