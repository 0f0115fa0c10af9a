"""What the build and the linker make of names."""
