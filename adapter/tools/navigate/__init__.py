"""Definitions, uses, types and calls."""
