"""Reads what people point to: fetching it, parsing it in a process apart, and choosing its passages."""
