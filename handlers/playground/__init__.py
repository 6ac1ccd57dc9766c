"""A local stand-in for Slack, with a web page."""
