"""Runs the case files. tests/cases/README.md describes them."""
