"""Draws every message that Moot shows for a run, as a pure function of state."""
