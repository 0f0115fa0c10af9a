"""Two versions of some sources, symbol by symbol: which is which, and what differs."""
