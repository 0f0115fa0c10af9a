"""`lspan setup`, and the hook that it installs."""
