"""Perception: from video to a behaviour log, for one person in view."""
