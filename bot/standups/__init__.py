"""Standups: schedules that collect people's updates in a thread, then debate a question on them."""
