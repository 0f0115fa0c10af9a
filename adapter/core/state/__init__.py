"""What the state folder holds, and the budget that it keeps to."""
