"""Moving files and folders, for the move and rename tools."""
