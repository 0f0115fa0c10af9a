"""A root's builds and tests as its files show them. No project code runs here."""
