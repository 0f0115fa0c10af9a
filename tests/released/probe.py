"""Prints what the lspan on PYTHONPATH declares: its help, its arguments and the keys of its settings.

The listing leaves out defaults, bounds and long choices to save tokens, so those come from the tables.
"""

import contextlib
import importlib
import importlib.util
import io
import json
import re
import sys
from unittest import mock

from lsp_clients.config.catalog import FILE_KEYS
from lspan.main import main
from mcp_front.table import BY_NAME

PROFILES = {"ide-index": "mcp_front.profiles.ide.table", "scala-semantic": "mcp_front.profiles.scala.table"}


def help_of(*words):
    printed = io.StringIO()
    with (
        mock.patch("os._exit"),
        mock.patch("sys.argv", ["lspan", *words, "--help"]),
        contextlib.redirect_stdout(printed),
    ):
        main()
    return printed.getvalue().partition("Examples:")[0]


def commands():
    for name in re.findall(r"^  ([a-z-]+) ", help_of(), re.MULTILINE):
        usage, *lines = help_of(name).splitlines()
        flags = dict(re.findall(r"\[(--[a-z-]+)(?: (\S+?))?\]", usage))
        flags.update(re.findall(r"^  (--[a-z-]+)(?: (\S+))?", "\n".join(lines), re.MULTILINE))
        offers = [f"{flag} VALUE" if value else flag for flag, value in flags.items()]
        offers += [f"{flag} {choice}" for flag, value in flags.items() if "|" in value for choice in value.split("|")]
        if first := re.match(r"usage: lspan \S+ \[?([\w-]+(?:\|[\w-]+)+)", usage):
            offers += first[1].split("|")
        yield f"command {name}", {"offers": sorted(offers)}


def arguments(label, tool):
    entry = {"requires": sorted(argument.name for argument in tool.arguments if argument.required)}
    if hasattr(tool, "positional"):
        entry["positional"] = list(tool.positional)
    yield label, entry
    for argument in tool.arguments:
        entry = {"type": argument.type, "default": argument.default}
        if argument.choices:
            entry["choices"] = list(argument.choices)
        if argument.bounds:
            entry["bounds"] = list(argument.bounds)
        yield f"{label} {argument.name}", entry


def tools():
    for name, tool in BY_NAME.items():
        yield from arguments(f"tool {name}", tool)
    if importlib.util.find_spec("mcp_front.profiles"):
        for profile, module in PROFILES.items():
            for row in importlib.import_module(module).PROFILE.rows:
                yield from arguments(f"{profile} {row.name}", row)


def settings(shape, key=""):
    if not isinstance(shape, dict):
        yield f"setting {key}", {"type": getattr(shape, "__name__", "list")}
        return
    for name, inner in shape.items():
        yield from settings(inner, f"{key}.{name}".lstrip("."))


if __name__ == "__main__":
    json.dump(dict([*commands(), *tools(), *settings(FILE_KEYS)]), sys.stdout)
