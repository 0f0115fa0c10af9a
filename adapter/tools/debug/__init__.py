"""Runs a test or a command under a debugger."""
