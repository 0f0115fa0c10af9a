"""What the text alone tells, without a server."""
