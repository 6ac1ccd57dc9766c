"""Reads the news that may go against a decision's premises, and the doubts that `watch` has raised."""
