"""Workspaces, targets, operations, the cache and edits. Plain data goes in and comes out."""
