"""Drives runs: asks the pure rules what comes next, and makes the model and tool calls."""
