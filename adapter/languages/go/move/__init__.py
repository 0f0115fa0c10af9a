"""Moves in Go."""
