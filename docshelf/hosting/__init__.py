"""What `serve` and `mcp` share over HTTP: a socket, a guard and a health check."""
