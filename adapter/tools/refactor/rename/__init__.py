"""The rename tool."""
