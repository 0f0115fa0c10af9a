"""The command line, the stdio bridge and the daemon."""
