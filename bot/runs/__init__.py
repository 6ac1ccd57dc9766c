"""Reads runs of every kind: lists of them, who may see which, and what they have cost."""
