"""Protocols and their codes, the response parser, emotion dynamics and the scoring of trials."""
