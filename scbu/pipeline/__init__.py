"""Joins the stages for one visit. Stages with heavy imports are loaded where they are used."""
