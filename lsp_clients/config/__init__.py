"""Settings and the table of servers."""
