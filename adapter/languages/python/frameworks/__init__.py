"""The rules of Python's frameworks, a module for each."""
