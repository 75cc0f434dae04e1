"""The multi-scale vision transformer for faces."""
