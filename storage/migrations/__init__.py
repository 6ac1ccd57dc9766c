"""Alembic's scripts, and the longer steps of some."""
