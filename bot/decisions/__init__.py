"""The decision log, as JSON and as exported files."""
