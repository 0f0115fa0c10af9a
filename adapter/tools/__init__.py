"""The operations, in a folder for each domain: arguments in, an answer out."""
