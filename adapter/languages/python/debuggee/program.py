"""Runs the program as the interpreter would."""

from __future__ import annotations

import importlib.util
import json
import os
import runpy
import sys

from .debugger import connect, pause_at, watch_failures


def _for_unittest(words: list[str]) -> list[str]:
    """pytest's selectors, for an environment that lacks it."""
    if any(word.count("::") == 1 and "::test" in word for word in words):
        sys.exit("lspan: a test function needs pytest, which is not installed")
    selectors = (word.partition(".py") for word in words if not word.startswith("-"))
    return [path.replace("/", ".") + rest.replace("::", ".") for path, _, rest in selectors]


def _run(words: list[str], scratch: str) -> None:
    way, name = words[:2] if words[0] in ("-m", "-c") else ("", words[0])
    arguments = words[2 if way else 1 :]
    sys.path.insert(0, os.getcwd() if way else os.path.dirname(os.path.realpath(name)))
    if way != "-c" and os.path.basename(name) == "pytest":
        if importlib.util.find_spec("pytest"):
            arguments = ["-p", "lspan_debuggee.plugin", "-o", f"cache_dir={scratch}/cache", *arguments]
        else:
            name, arguments = "unittest", _for_unittest(arguments)
    sys.argv = [way if way == "-c" else name, *arguments]
    if way == "-m":
        runpy.run_module(name, run_name="__main__", alter_sys=True)
    elif way == "-c":
        exec(compile(name, "<string>", "exec"), {"__name__": "__main__"})
    else:
        runpy.run_path(os.path.abspath(name), run_name="__main__")


def main() -> None:
    address, given, *words = sys.argv[1:]
    options = json.loads(given)
    os.dup2(os.open(options["input"], os.O_RDONLY), 0)
    connect(address, options)
    watch_failures()
    try:
        _run(words, options["scratch"])
    except Exception as error:
        pause_at(error)
        raise
