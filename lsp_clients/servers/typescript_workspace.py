"""What a root's manifests say: its sibling packages, and which compiler it needs."""

import json
import os
import re
from collections import Counter
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from lsp_clients.base.files import Files, read_or_empty

_DEPENDENCIES = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_CONFIG = re.compile(r"(?:^|/)[tj]sconfig[^/]*\.json$")
_LINK = re.compile(r"(?:file|link|portal):(.+)")
_CATALOG = re.compile(r"""^\s+["']?typescript["']?:\s*["']?\D{0,3}(\d+)""", re.MULTILINE)
# Options and values that TypeScript 7 has dropped.
_DROPPED = re.compile(
    r"""^(?:(?!//).)*"(?:baseUrl"|outFile"|downlevelIteration"|esModuleInterop"\s*:\s*false|target"\s*:\s*"es[35]"
    |moduleResolution"\s*:\s*"(?:node|node10|classic)"|module"\s*:\s*"(?:amd|umd|system|none)")""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_OLDEST, _LAST_WITH_API, _NEWEST = 5, 6, 7

Manifests = dict[str, dict[str, Any]]  # by folder


class Workspace(NamedTuple):
    compiler: str  # its major version
    packages: dict[str, str]  # each sibling's folder, by its name
    configs: list[str]
    library: str  # the folder with the standard library of the project's own compiler, if that can be used

    @classmethod
    def read(cls, files: Files, *, has_components: bool) -> "Workspace":
        own = [name for name, entry in files.build_files.items() if entry.in_project and not entry.skipped]
        manifests = {
            os.path.dirname(name): _table(files.text(name).content)
            for name in own
            if os.path.basename(name) == "package.json"
        }
        packages, configs = _siblings(files, manifests), list(filter(_CONFIG.search, own))
        major, library = _declared_compiler(files, manifests)
        if not major:
            major = _OLDEST if any(_DROPPED.search(files.text(name).content) for name in configs) else _NEWEST
        chosen = min(max(major, _OLDEST), _NEWEST)
        # TypeScript 7 cannot be told where an import leads, nor read a component.
        if packages or has_components:
            chosen = min(chosen, _LAST_WITH_API)
        return cls(str(chosen), packages, configs, library if major <= _LAST_WITH_API else "")


def _table(content: str | bytes) -> dict[str, Any]:
    try:
        found = json.loads(content)
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def _dependencies(manifest: dict[str, Any]) -> dict[str, str]:
    tables = (manifest[key] for key in reversed(_DEPENDENCIES) if isinstance(manifest.get(key), dict))
    return {name: str(wanted) for table in tables for name, wanted in table.items()}


def _pnpm_settings(files: Files, folder: str) -> str:
    name = os.path.join(folder, "pnpm-workspace.yaml")
    return files.text(name).content if name in files.build_files and not files.build_files[name].skipped else ""


def _member_patterns(files: Files, folder: str, manifest: dict[str, Any]) -> list[str]:
    listed = manifest.get("workspaces")
    if settings := _pnpm_settings(files, folder):
        import yaml

        try:
            listed = yaml.safe_load(settings)
        except (yaml.YAMLError, RecursionError):
            return []
    if isinstance(listed, dict):
        listed = listed.get("packages")
    return [str(pattern) for pattern in listed] if isinstance(listed, list) else []


def _matches(path: str, pattern: str) -> bool:
    pattern = os.path.normpath(pattern)
    if "**" in pattern:
        return fnmatchcase(path, pattern) or fnmatchcase(path, pattern.replace("**/", ""))
    return fnmatchcase(path, pattern) and path.count("/") == pattern.count("/")


def _siblings(files: Files, manifests: Manifests) -> dict[str, str]:
    """A workspace's members, and what a dependency links to. Where two have one name, the outer workspace's counts."""
    found: dict[str, str] = {}
    tops = {os.path.dirname(name) for name in files.build_files if name.endswith("pnpm-workspace.yaml")}
    for top in sorted({*manifests, *tops}, key=lambda folder: (len(folder), folder)):
        manifest = manifests.get(top, {})
        patterns = _member_patterns(files, top, manifest)
        if patterns:
            for folder, member in manifests.items():
                path = os.path.relpath(folder or ".", top or ".")
                verdicts = [not pattern.startswith("!") for pattern in patterns if _matches(path, pattern.lstrip("!"))]
                if verdicts and all(verdicts) and isinstance(member.get("name"), str):
                    found.setdefault(member["name"], folder)
        for name, wanted in _dependencies(manifest).items():
            link = _LINK.fullmatch(wanted)
            if link and (folder := os.path.normpath(os.path.join(top, link[1])).removesuffix(".")) in manifests:
                found.setdefault(name, folder)
    wanted_names = {name for manifest in manifests.values() for name in _dependencies(manifest)}
    if found and isinstance(own_name := manifests.get("", {}).get("name"), str) and own_name in wanted_names:
        found.setdefault(own_name, "")
    return found


def _declared_compiler(files: Files, manifests: Manifests) -> tuple[int, str]:
    """The root's major version, or else the commonest; 0 if no package has one. Also where its library is installed."""
    found: dict[str, tuple[int, str]] = {}
    for folder in sorted(manifests):
        wanted = _dependencies(manifests[folder]).get("typescript")
        if wanted is None:
            continue
        homes = (os.path.join(above, "node_modules/typescript") for above in (folder, ""))
        home = next((home for home in homes if os.path.isdir(os.path.join(files.root, home))), "")
        if home:
            wanted = str(_table(read_or_empty(f"{files.root}/{home}/package.json")).get("version", wanted))
        number = _CATALOG.search(_pnpm_settings(files, "")) if wanted.startswith("catalog:") else None
        if number := number or re.search(r"(\d+)", wanted.rpartition("@")[2]):
            found[folder] = (int(number[1]), home and f"{home}/lib")
    if "" in found or not found:
        return found.get("", (0, ""))
    [(commonest, _)] = Counter(major for major, _ in found.values()).most_common(1)
    return next(each for each in found.values() if each[0] == commonest)
