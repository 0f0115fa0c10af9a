"""The tools about an attached editor."""
