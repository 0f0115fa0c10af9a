"""A small module for each server's ways."""
