"""What a change broke, what it touches, and what is dead."""
