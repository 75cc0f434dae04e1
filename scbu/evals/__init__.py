"""Evaluation on a labelled cohort. Heavy libraries are imported where they are used."""

from scbu.evals.output.summary import render_evaluation, render_forecast
from scbu.evals.running import evaluate, forecast
from scbu.evals.study import SHIPPED

__all__ = ["SHIPPED", "evaluate", "forecast", "render_evaluation", "render_forecast"]
