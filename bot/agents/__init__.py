"""Builds the prompts for turns, verdicts and the other calls, and reads the models' answers."""
