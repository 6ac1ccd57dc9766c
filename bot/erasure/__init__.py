"""Erases words from stored runs, which is the only change that is ever made to an event."""
