"""The tool table, the dispatcher and the MCP server."""
