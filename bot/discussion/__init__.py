"""The rules of a discussion. Pure: no I/O, no clock, no randomness."""
