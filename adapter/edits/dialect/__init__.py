"""What the editing tools ask of a language, and the steps that they take with it."""
