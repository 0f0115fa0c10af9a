"""Everything that writes in the user's tree."""
