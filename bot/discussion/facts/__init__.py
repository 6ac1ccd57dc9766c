"""The fact sheet, and the messages and sources that fill it."""
