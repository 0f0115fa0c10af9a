"""The past of a symbol, and the changes between revisions by symbol."""
