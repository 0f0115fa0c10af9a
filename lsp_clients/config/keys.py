"""The keys that a servers.toml may have, and the check of a file against them."""

import difflib
from typing import Any

from lsp_clients.base.errors import Failure

REGISTRIES = ("npm", "conda", "pypi", "maven", "go", "javac", "cargo")
_WORDS = "a list of strings"
_RECIPE_KEYS = {
    **dict.fromkeys(("program", *REGISTRIES), _WORDS), "built_with": str, "dependencies": bool, "optional": bool,
}  # fmt: skip
_SERVER_KEYS: dict[str, Any] = {
    "language": str, "extensions": _WORDS, "command": _WORDS, "version": str, "driver": str, "enabled": bool,
    "typed": bool, "runtimes": _WORDS, "root_markers": _WORDS, "build_files": _WORDS, "env": {"*": str},
    "settings": dict, "options": dict, "guest": bool, "beside": bool, "advice": str, "helix_servers": _WORDS,
    "otherwise": str, "whole": bool, "on_request": bool,
    "install": _RECIPE_KEYS,
}  # fmt: skip
# The keys whose field in ServerSpec has another name.
FIELD_OF_KEY = {
    "typed": "exhaustive_references", "guest": "may_be_incidental", "beside": "auxiliary",
    "otherwise": "stand_in", "whole": "checks_all_files",
}  # fmt: skip
_RUNTIME_KEYS = {"name": str, "version_argument": str, "minimum": str, "search": _WORDS, "conda": _WORDS, "below": str}
_DEBUGGER_KEYS: dict[str, Any] = {
    "extensions": _WORDS, "command": _WORDS, "version": str, "enabled": bool, "advice": str, "runtimes": _WORDS,
    "env": {"*": str}, "install": _RECIPE_KEYS, "programs": _WORDS, "launch": dict, "exceptions": _WORDS,
}  # fmt: skip
FILE_KEYS = {
    "format": int,
    "servers": {"*": _SERVER_KEYS},
    "debuggers": {"*": _DEBUGGER_KEYS},
    "runtimes": {"*": _RUNTIME_KEYS},
}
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
