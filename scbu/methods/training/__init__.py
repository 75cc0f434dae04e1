"""What the companion methods share: presets, splits by child, one training loop, metrics, plots and saved models.

Only `loop` and `export` need the `train` extra.
"""
