"""Plain data: symbols, gaps, and the types of arguments and answers."""
