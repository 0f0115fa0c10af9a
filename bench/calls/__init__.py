"""Measures call_hierarchy against judges that are no language server: `python -m bench.calls`."""
