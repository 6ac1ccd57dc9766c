"""Writes to Slack and reads from it."""
