"""Answers for a compiled Scala tree, from its SemanticDB."""
