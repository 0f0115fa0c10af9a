"""A folder for each language. Nothing imports one: `adapter.syntax.language` finds them by name."""
