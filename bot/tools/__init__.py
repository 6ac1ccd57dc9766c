"""The tools that personas can call: the operator's functions, MCP servers and sandboxed Python."""
