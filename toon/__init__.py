"""An answer as a model or a person reads it."""
