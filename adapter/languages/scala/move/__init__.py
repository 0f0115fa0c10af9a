"""Moves in Scala. The build may be off, so the index says what each name means, and any doubt is refused."""
