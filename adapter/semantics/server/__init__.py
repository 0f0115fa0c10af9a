"""The `Semantics` of a language server."""
