"""A project's own configuration of pyright, and one that extends it with what lspan knows.

Where a project has one, pyright drops the paths and exclusions that it is sent as settings.
"""

import functools
import json
import os
import re
import tomllib
from dataclasses import dataclass, field
from typing import Any

from lsp_clients.base.files import digest_of, read_or_empty

_JSON_EXTRAS = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_TRAILING_COMMA = re.compile(r'("(?:\\.|[^"\\])*")|,(?=\s*[\]}])')
_TABLE = re.compile(rb"^\s*\[+tool\.(?:based)?pyright\b", re.MULTILINE)
_PATH_KEYS = ("include", "exclude", "ignore", "extraPaths", "stubPath", "venvPath", "root")
_WILDCARDS = {"**": "(?:/[^/.][^/]*)*?", "*": "[^/]*", "?": "[^/]"}
# basedpyright would read a notebook's cells by itself, and answer with their positions.
NEVER_LISTED = ("**/node_modules", "**/__pycache__", "**/.*", "**/*.ipynb")


@dataclass(frozen=True)
class Configuration:
    file: str = ""  # empty where the project has none
    values: dict[str, Any] = field(default_factory=dict)  # with those that it extends; paths are absolute
    is_sound: bool = True  # every file of it could be read

    def paths(self, key: str) -> list[str]:
        return _strings(self.values.get(key))

    @property
    def environments(self) -> list[dict[str, Any]]:
        listed = self.values.get("executionEnvironments")
        return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []

    @property
    def searched(self) -> list[str]:
        """The folders that it has imports looked for in."""
        own = [path for environment in self.environments for path in _strings(environment.get("extraPaths"))]
        return [*self.paths("extraPaths"), *self.paths("stubPath"), *own]

    @property
    def interpreter(self) -> str | None:
        """pyright prefers `venvPath` and `venv` to any interpreter that it is given."""
        home, name = self.paths("venvPath"), self.paths("venv")
        python = os.path.normpath(os.path.join(home[0], name[0], "bin/python")) if home and name else ""
        return python if os.path.exists(python) else None

    def fingerprint(self, root: str) -> str:
        return digest_of(json.dumps(self.values, default=str).replace(json.dumps(root)[:-1], '"'), self.is_sound)

    def excludes(self, path: str) -> bool:
        included = self.paths("include")
        return _matches(self.paths("exclude"), path) or (bool(included) and not _matches(included, path))

    def ignores(self, path: str) -> bool:
        return _matches(self.paths("ignore"), path)

    def extended(self, folder: str, place: str, paths: list[str], excluded: list[str]) -> dict[str, Any]:
        """The configuration to put in the folder `place`, for the project in `folder`."""

        def relative(specs: list[str]) -> list[str]:
            return [os.path.relpath(spec, place) for spec in specs]

        def with_paths(own: list[str]) -> list[str]:
            return list(dict.fromkeys([*own, *paths]))

        environments = [
            {**each, "extraPaths": with_paths(_strings(each["extraPaths"]))} if "extraPaths" in each else each
            for each in self.environments
        ]
        extended = {
            "include": relative(self.paths("include") or [folder]),
            "exclude": relative([*self.paths("exclude"), *excluded, *(f"{folder}/{each}" for each in NEVER_LISTED)]),
            # An edit is checked in ignored files too. `diagnostics` leaves them out by itself.
            "ignore": [],
            "extraPaths": with_paths(self.paths("extraPaths")),
            # pyright's default one has `place` for its root, and serves what lies outside the project.
            "executionEnvironments": [*environments, {"root": folder}],
        }
        optional = {"stubPath": f"{folder}/typings", "baselineFile": f"{folder}/.basedpyright/baseline.json"}
        defaults = {key: path for key, path in optional.items() if key not in self.values and os.path.exists(path)}
        return {**extended, **defaults, "extends": self.file} if self.file else {**extended, **defaults}


def _strings(value: Any) -> list[str]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]


@functools.lru_cache(maxsize=1024)
def _pattern(spec: str) -> re.Pattern[str]:
    parts = (
        _WILDCARDS["**"] if part == "**" else "/" + "".join(_WILDCARDS.get(each) or re.escape(each) for each in part)
        for part in spec.split("/")[1:]
    )
    return re.compile("".join(parts) + "(?:/|$)")


def _matches(specs: list[str], path: str) -> bool:
    return any(_pattern(spec).match(path) for spec in specs)


def _parsed(file: str) -> dict[str, Any] | None:
    try:
        text = read_or_empty(file).decode("utf-8-sig")
        if file.endswith(".toml"):
            tools = tomllib.loads(text)["tool"]
            values = tools.get("basedpyright", tools.get("pyright"))
        else:
            values = json.loads(_TRAILING_COMMA.sub(r"\1", _JSON_EXTRAS.sub(r"\1", text)))
    except (ValueError, KeyError, AttributeError, RecursionError):
        return None
    return values if isinstance(values, dict) else None


def _absolute(values: dict[str, Any], folder: str) -> dict[str, Any]:
    found = dict(values)
    for key in filter(values.__contains__, _PATH_KEYS):
        paths = [os.path.normpath(os.path.join(folder, path)) for path in _strings(values[key])]
        found[key] = paths[0] if isinstance(values[key], str) else paths
    if "executionEnvironments" in values:
        found["executionEnvironments"] = [_absolute(each, folder) for each in Configuration("", values).environments]
    return found


def configuration_in(folder: str) -> Configuration:
    folder = os.path.normpath(folder)
    first = f"{folder}/pyrightconfig.json"
    if not os.path.exists(first):
        first = f"{folder}/pyproject.toml"
        if not _TABLE.search(read_or_empty(first)):
            return Configuration()
    values: dict[str, Any] = {}
    file, seen = first, set()
    while file not in seen:
        seen.add(file)
        own = _parsed(file)
        if own is None:
            break
        values = {**_absolute(own, os.path.dirname(file)), **values}
        if not isinstance(own.get("extends"), str):
            return Configuration(first, values)
        file = os.path.normpath(os.path.join(os.path.dirname(file), own["extends"]))
    return Configuration(first, values, is_sound=False)
