"""The Eclipse projects that jdtls has made of a build's modules."""

import os
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from lsp_clients.base.files import inside, read_or_empty, write_atomically
from lsp_clients.base.positions import uri_to_path

Command = Callable[..., Awaitable[Any]]  # runs one of jdtls's commands with its arguments

_CLASS_PATH = "org.eclipse.jdt.ls.core.classpathEntries"
_LEVEL = "org.eclipse.jdt.core.compiler.source"
_SOURCE_KIND = 3
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


@dataclass(frozen=True)
class Module:
    uri: str
    folder: str
    name: str
    class_path: list[str]
    test_folders: list[str]
    release: int
    exclusions: re.Pattern[str]  # the paths in its source folders that the build does not compile

    def is_test(self, path: str) -> bool:
        return any(inside(path, folder) for folder in self.test_folders)


def release_of(level: str) -> int:
    """8 for `1.8`; 0 for what is no level."""
    digits = level.removeprefix("1.")
    return int(digits) if digits.isdecimal() else 0


async def modules_in(command: Command, folders: list[str]) -> list[Module]:
    modules = []
    for uri in await command("java.project.getAll"):
        folder = (uri_to_path(uri) or "").rstrip("/")
        if not any(inside(folder, each) for each in folders):
            continue
        found = await command("java.project.getSettings", uri, [_CLASS_PATH, _LEVEL])
        entries = [entry for entry in found[_CLASS_PATH] if entry.get("path")]
        sources = (entry for entry in entries if entry["kind"] == _SOURCE_KIND)
        name = re.search(r"<name>(.*?)</name>", _text(f"{folder}/.project"))
        modules.append(
            Module(
                uri,
                folder,
                name[1] if name else "",
                [entry["path"] for entry in entries],
                [entry["path"] for entry in sources if (entry.get("attributes") or {}).get("test") == "true"],
                release_of(found[_LEVEL]),
                _exclusions(folder),
            )
        )
    return modules


def _text(path: str) -> str:
    return read_or_empty(path).decode(errors="replace")


def _exclusions(folder: str) -> re.Pattern[str]:
    """No command gives them, so they are read from Eclipse's own file."""
    patterns = []
    for entry in re.findall(r"<classpathentry\b[^>]*>", _text(f"{folder}/.classpath")):
        attributes = dict(re.findall(r'(\w+)="([^"]*)"', entry))
        for glob in filter(None, attributes.get("excluding", "").split("|")):
            parts = re.split(r"(\*\*/|\*\*|\*|\?)", f"{glob}**" if glob.endswith("/") else glob)
            within = "".join(_WILDCARDS.get(part) or re.escape(part) for part in parts)
            patterns.append(re.escape(f"{folder}/{attributes['path']}/") + within)
    return re.compile("|".join(patterns) or "(?!)")


def lift_exclusions(module: Module) -> str | None:
    """Rewrites Eclipse's file, and gives its path if that has changed it. Folders of resources exclude everything."""
    path = f"{module.folder}/.classpath"

    def kept(found: re.Match[str]) -> str:
        globs = [glob for glob in found[1].split("|") if not glob.endswith(("*", ".java")) or _stays_excluded(glob)]
        return f' excluding="{"|".join(globs)}"' if globs else ""

    old = _text(path)
    new = re.sub(r' excluding="([^"]*)"', kept, old)
    if new == old:
        return None
    later = os.stat(path).st_mtime + 2  # Eclipse compares whole seconds
    write_atomically(path, new.encode())
    os.utime(path, (later, later))
    return path


def _stays_excluded(glob: str) -> bool:
    return glob in ("**", "**/*.java") or "module-info" in glob
