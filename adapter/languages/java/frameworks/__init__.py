"""The rules of Java's frameworks, a module for each."""
