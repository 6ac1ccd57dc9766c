"""The one client for OpenAI-compatible servers, and the built-in model."""
