"""Outlines, source text and members."""
