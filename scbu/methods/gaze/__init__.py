"""Gaze patterns of two groups of children, after Varma et al. (2021). See docs/gaze.md."""

from scbu.methods.gaze.analysis import compare_gaze
from scbu.methods.gaze.simulation import simulate
from scbu.methods.gaze.summary import render_gaze

__all__ = ["compare_gaze", "render_gaze", "simulate"]
