"""The commands that are not tools: their table, their help, and a module for each."""
