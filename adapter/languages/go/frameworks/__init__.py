"""What Go's libraries make a name mean."""
