"""The shelf as an MCP server, for coding agents."""
