"""What is on disk: snapshots of a root, and the text of its files and libraries."""
