"""What the companion methods share in training: splits by child, one loop, metrics and saved models.

Only `loop` and `export` need the `train` extra.
"""
