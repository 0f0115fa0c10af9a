"""A repository's map, and a symbol's surroundings, each within a budget of tokens."""
