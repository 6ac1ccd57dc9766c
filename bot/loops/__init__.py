"""Loops: graphs that ask a channel, check the decision and act on it."""
