"""Moves in Scala. No compiler checks the result, so its index says what each name means, and any doubt is refused."""
