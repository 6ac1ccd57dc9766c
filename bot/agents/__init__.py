"""Personas, and how a turn or a verdict is got from a model."""
