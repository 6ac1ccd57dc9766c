"""What personas can call: the operator's functions, MCP servers and sandboxed Python."""
