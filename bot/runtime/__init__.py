"""Drives runs: steps, timers, resume and limits."""
