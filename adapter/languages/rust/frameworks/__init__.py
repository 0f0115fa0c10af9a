"""What rustdoc, derive macros and the linker make of names."""
