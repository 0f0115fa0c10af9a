"""Moves in Python."""
