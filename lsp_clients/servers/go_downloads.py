"""Whether the go command would have to fetch anything for a module."""

import os
import re

_REQUIRED = re.compile(r"""(?<![\w./])["`]?([\w.~/-]+)["`]?[ \t]+["`]?(v\d[\w.+-]*)""")
_RELEASE = re.compile(r"^[ \t]*(?:go|toolchain)[ \t]+\D*([\d.]+)", re.MULTILINE)


def _numbers(release: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", release)[:3]]


def needs_download(go_mod: str, go: dict[str, str]) -> bool:
    """Takes the text of a go.mod or go.work, and `go env`. A replaced or vendored module counts as missing."""
    if any(_numbers(release) > _numbers(go.get("GOVERSION", "")) for release in _RELEASE.findall(go_mod)):
        return True
    modules = (f"{path}@{version}" for path, version in _REQUIRED.findall(re.sub(r"//.*", "", go_mod)))
    folders = (re.sub("[A-Z]", lambda capital: f"!{capital[0].lower()}", module) for module in modules)
    return not all(os.path.isdir(f"{go.get('GOMODCACHE')}/{folder}") for folder in folders)
