"""Judges `rename` and `safe_delete` by a project's own build and tests, with no language server."""
