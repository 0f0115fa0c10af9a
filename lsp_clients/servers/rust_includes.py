"""The files that Rust's sources and build scripts name by their paths."""

import os
import re
from functools import partial

from lsp_clients.base.files import Entry, Files, nearest, read_or_empty
from lsp_clients.servers.included import Included

_BESIDE = re.compile(r'(?:\binclude(?:_str|_bytes)?!\s*[(\[{]\s*|#\[[^\]]*\bpath\s*=\s*)r?#*"([^"]+)"')
_IN_PACKAGE = re.compile(r'env!\(\s*"CARGO_MANIFEST_DIR"\s*\)\s*,\s*"/([^"]+)"')
_WATCHED = re.compile(r'cargo::?rerun-if-changed=([^"{}]+)"')
_MODULE = re.compile(r"^\s*(?:pub(?:\([^)]*\))? )?mod (\w+);", re.MULTILINE)


def _named(name: str, content: str, package: str) -> frozenset[str]:
    beside = (os.path.join(os.path.dirname(name), path) for path in _BESIDE.findall(content))
    in_package = (os.path.join(package, path) for path in _IN_PACKAGE.findall(content))
    return frozenset(map(os.path.normpath, (*beside, *in_package)))


def _may_include(files: Files, name: str, entry: Entry) -> str | None:
    spelt = not entry.skipped and any(files.holds(name, word) for word in (b"include", b"path"))
    content = files.text(name).content if spelt else ""
    return content if _BESIDE.search(content) or _IN_PACKAGE.search(content) else None


def _packages(files: Files) -> list[str]:
    return [os.path.dirname(name) for name in files.build_files if name.endswith("Cargo.toml")]


class Includes:
    def __init__(self) -> None:
        self._included, self._watched = Included(), Included()
        self._named: tuple[object, set[str]] = (None, set())

    def digests(self, files: Files) -> dict[str, str]:
        """Of the included files that are no sources of the project."""
        including, packages = files.mapped("includes", files.sources, partial(_may_include, files)), _packages(files)
        if self._named[0] is not including:
            named = (_named(name, content, nearest(name, packages) or "") for name, content in including.items())
            self._named = including, set[str]().union(*named)
        names = self._named[1] - files.sources.keys()
        pending = [name for name in names if name.endswith(".rs")]
        for name in pending:  # code from elsewhere may name further files
            content = read_or_empty(os.path.join(files.root, name)).decode(errors="replace")
            modules = (f"{module}{ending}" for module in _MODULE.findall(content) for ending in (".rs", "/mod.rs"))
            further = {*_named(name, content, ""), *(os.path.join(os.path.dirname(name), each) for each in modules)}
            further -= names | files.sources.keys()
            names |= further
            pending += [each for each in further if each.endswith(".rs")]
        return self._included.digests(files.root, names)

    def of_build_scripts(self, files: Files) -> dict[str, str]:
        """The hashes of the files that a build script says it reads."""
        names = set()
        for package in _packages(files):
            if (entry := files.sources.get(script := os.path.join(package, "build.rs"))) and not entry.skipped:
                for path in _WATCHED.findall(files.text(script).content):
                    watched = os.path.normpath(os.path.join(package, path))
                    names.add(watched)
                    if os.path.isdir(os.path.join(files.root, watched)):
                        names.update(name for name in files.everything if name.startswith(f"{watched}/"))
        return self._watched.digests(files.root, names - files.sources.keys())
