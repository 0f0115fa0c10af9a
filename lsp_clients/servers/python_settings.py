"""Reads the tables of a Python project's files of settings, and those of pytest among them."""

import configparser
import shlex
import tomllib
from typing import Any

# In pytest's order, each with the tables that may hold its settings.
PYTEST_FILES = {
    "pytest.toml": ("pytest",),
    ".pytest.toml": ("pytest",),
    "pytest.ini": ("pytest",),
    ".pytest.ini": ("pytest",),
    "pyproject.toml": ("tool.pytest.ini_options", "tool.pytest"),
    "tox.ini": ("pytest",),
    "setup.cfg": ("tool:pytest",),
}


def table_in(base_name: str, data: bytes, name: str) -> dict[str, Any] | None:
    """A TOML file's table by its dotted name, or any other file's section."""
    text = data.decode("utf-8-sig", errors="replace")
    try:
        if not base_name.endswith(".toml"):
            parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
            parser.read_string(text)
            return dict(parser[name])
        table = tomllib.loads(text)
        for key in name.split("."):
            table = table[key]
    except (ValueError, KeyError, TypeError, configparser.Error):
        return None
    return table if isinstance(table, dict) else None


def pytest_table(base_name: str, data: bytes) -> dict[str, Any] | None:
    """None if pytest passes the file over. A file that is named after pytest counts even when it is empty."""
    for name in PYTEST_FILES[base_name]:
        if (table := table_in(base_name, data, name)) is not None:
            return table
    return {} if "pytest" in base_name else None


def words_of(value: Any) -> list[str]:
    """A setting that is a list, or a line of a shell's words."""
    if isinstance(value, list):
        return list(map(str, value))
    try:
        return shlex.split(str(value))
    except ValueError:
        return str(value).split()
