"""Measurements and checks on real code. docs/benchmarks.md has the commands and the figures."""
