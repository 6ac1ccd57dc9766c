"""The built-in model: fetched, converted and served by a child process."""
