"""Forwards to `bot.runs.listing`, until `watch/likely.py` imports that."""

from bot.runs.listing import spellings

__all__ = ["spellings"]
