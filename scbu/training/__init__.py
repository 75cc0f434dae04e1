"""What the companion methods share: splits by child, one training loop, metrics, saved models and a page of results.

Only `loop` and `export` need the `train` extra.
"""
