"""The roots that are open, and their lives."""
