"""The decision log as other programs and documents read it."""
