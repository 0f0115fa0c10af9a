"""A client for the Debug Adapter Protocol."""
