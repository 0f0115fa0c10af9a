"""The daemon: how it is started, and how it serves commands and MCP. `--no-daemon` runs the same code in process."""
