"""Asking named people by direct message, and what is done with their answers."""
