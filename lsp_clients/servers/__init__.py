"""A module for each server's ways."""
