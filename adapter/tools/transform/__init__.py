"""Fixes, formatting and extraction: edits that a server or a library works out."""
