"""Gaze patterns of two groups of children, after Varma et al. (2021). See docs/gaze.md."""

from scbu.methods.gaze.analysis import compare_gaze
from scbu.methods.gaze.report import render_gaze
from scbu.methods.gaze.simulation import simulate

__all__ = ["compare_gaze", "render_gaze", "simulate"]
