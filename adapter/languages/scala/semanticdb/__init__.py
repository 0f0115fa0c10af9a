"""Reads the compiler's SemanticDB files, with no server."""
