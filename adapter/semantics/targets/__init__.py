"""From the string that a user gives to the symbol that it names."""
