"""Standups: when they run, and what they ask."""
