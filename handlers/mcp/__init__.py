"""Moot as an MCP server, for other agents."""
