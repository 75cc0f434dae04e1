"""Decoding video, running networks on its frames, and writing it out again."""
