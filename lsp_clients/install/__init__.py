"""Finding and installing servers and the runtimes they need."""
