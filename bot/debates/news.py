"""Forwards to `bot.premises.news`, until `watch/likely.py` and `benchmarks/watch.py` import that."""

from bot.premises.news import News, channel_of, unchecked_news

__all__ = ["News", "channel_of", "unchecked_news"]
