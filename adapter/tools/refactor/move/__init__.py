"""The move tool."""
