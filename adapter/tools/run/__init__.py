"""Builds and tests, through the project's own tool."""
