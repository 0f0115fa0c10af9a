"""Starts a program under the debugger: __main__.py SOCKET OPTIONS (SCRIPT | -m MODULE | -c CODE) ARGUMENT..."""

import importlib.util
import os
import sys

if __name__ == "__main__":
    # This folder becomes a package with a name of its own. On the path, its modules could hide the project's.
    here = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [folder for folder in sys.path if folder != here]
    spec = importlib.util.spec_from_file_location("lspan_debuggee", f"{here}/__init__.py")
    assert spec
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    importlib.import_module("lspan_debuggee.program").main()
