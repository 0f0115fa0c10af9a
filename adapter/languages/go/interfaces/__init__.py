"""Whether a method has to do with a library's of the same shape, or matches it by chance."""
