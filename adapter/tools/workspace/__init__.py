"""The tools about roots and servers themselves."""
