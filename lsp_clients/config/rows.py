"""The rows of servers.toml, and the check of their keys."""

import difflib
import os
import re
from dataclasses import asdict, dataclass, field
from fnmatch import translate
from functools import cached_property
from typing import Any

from lsp_clients.base.errors import Failure
from lsp_clients.base.files import digest_of


@dataclass(frozen=True)
class Recipe:
    program: list[str]
    npm: list[str] = field(default_factory=list)
    conda: list[str] = field(default_factory=list)
    pypi: list[str] = field(default_factory=list)
    maven: list[str] = field(default_factory=list)
    go: list[str] = field(default_factory=list)
    built_with: str = "0"  # the oldest Go that can build them
    dependencies: bool = True
    optional: bool = False  # npm's optional dependencies, in which native programs come

    @property
    def packages(self) -> list[str]:
        return [*self.npm, *self.conda, *self.pypi, *self.maven, *self.go]


@dataclass(frozen=True)
class Runtime:
    name: str  # of the program, and of its placeholder
    version_argument: str = "--version"
    minimum: str = "0"
    search: list[str] = field(default_factory=list)
    conda: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ServerSpec:
    name: str
    language: str
    extensions: list[str]
    command: list[str]
    version: str = ""
    driver: str = "generic"
    enabled: bool = True
    typed: bool = False
    guest: bool = False  # takes part in questions about the whole project only where its files are no strays
    beside: bool = False  # takes no extension, and adds fixes and formatting to the server that has it
    advice: str = ""  # how to install it by hand
    runtimes: list[Runtime] = field(default_factory=list)
    root_markers: list[str] = field(default_factory=list)
    build_files: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    install: Recipe | None = None

    @cached_property
    def digest(self) -> str:
        return digest_of(asdict(self))

    @cached_property
    def build_pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(map(translate, self.build_files or self.root_markers)) or "(?!)")

    def is_source(self, path: str) -> bool:
        return os.path.splitext(path)[1] in self.extensions


REGISTRIES = ("npm", "conda", "pypi", "maven", "go")
_WORDS = "a list of strings"
_SERVER_KEYS: dict[str, Any] = {
    "language": str, "extensions": _WORDS, "command": _WORDS, "version": str, "driver": str, "enabled": bool,
    "typed": bool, "runtimes": _WORDS, "root_markers": _WORDS, "build_files": _WORDS, "env": {"*": str},
    "settings": dict, "options": dict, "guest": bool, "beside": bool, "advice": str,
    "install": {
        **dict.fromkeys(("program", *REGISTRIES), _WORDS), "built_with": str, "dependencies": bool, "optional": bool,
    },
}  # fmt: skip
_RUNTIME_KEYS = {"name": str, "version_argument": str, "minimum": str, "search": _WORDS, "conda": _WORDS}
FILE_KEYS = {"format": int, "servers": {"*": _SERVER_KEYS}, "runtimes": {"*": _RUNTIME_KEYS}}
_TYPE_NAMES = {str: "a string", bool: "true or false", int: "a whole number", dict: "a table"}


def malformed(file: str, key: str, problem: str) -> Failure:
    return Failure("bad_argument", f"{file}: {key} {problem}. Correct the file and ask again.")


def check(value: Any, shape: Any, file: str, key: str = "") -> None:
    if shape is _WORDS:
        if not isinstance(value, list) or not all(isinstance(word, str) for word in value):
            raise malformed(file, key, f"must be {_WORDS}")
    elif not isinstance(shape, dict):
        if type(value) is not shape:
            raise malformed(file, key, f"must be {_TYPE_NAMES[shape]}")
    else:
        check(value, dict, file, key)
        for name, inner in value.items():
            path = f"{key}.{name}".lstrip(".")
            if name not in shape and "*" not in shape:
                known = difflib.get_close_matches(name, shape, 1) or list(shape)
                raise malformed(file, path, f"is not a key (try {', '.join(known)})")
            check(inner, shape.get(name) or shape["*"], file, path)


def merged(base: dict[str, Any], overlay: dict[str, Any]) -> dict[str, Any]:
    """Tables merge key by key; any other value replaces."""
    result = dict(base)
    for key, value in overlay.items():
        both_tables = isinstance(value, dict) and isinstance(result.get(key), dict)
        result[key] = merged(result[key], value) if both_tables else value
    return result
