"""One module for each framework. Each has `ready(style, url, folder)`, which yields a `Debate`."""
