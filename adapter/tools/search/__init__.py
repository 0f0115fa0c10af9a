"""Searches for symbols, files, text and structure."""
