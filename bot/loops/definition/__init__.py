"""Reads and checks a loop's definition. It needs no database and no Slack."""
