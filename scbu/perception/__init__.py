"""Perception: from a visit's videos and their sound to a behaviour log."""
