"""Every spelling of a symbol's name in the root, each in one class: a use, something else, a mention or possible."""
