"""A module for each server's ways, named as the `driver` of its row. `loader` finds them."""
