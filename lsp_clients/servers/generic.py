"""A server that does what LSP says and no more: the default `Planner` and `Driver` serve it."""
