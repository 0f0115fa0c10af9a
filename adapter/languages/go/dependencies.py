"""Go's imports. A key is an import path, or such a path and `/` for all below it, or `:` and a package's folder."""

import functools
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from adapter.languages.go import hidden
from adapter.syntax import parser
from adapter.syntax.dependencies import EVERYTHING, Change, Dependencies, Reading, Search
from adapter.syntax.language import grammar_of
from lsp_clients.base.files import inside, nearest, read_or_empty
from lsp_clients.base.positions import Text
from lsp_clients.servers.go_vendor import Vendored

# Imports come before the first declaration.
_HEADER_TOKEN = re.compile(
    r'//.*|/\*[\s\S]*?\*/|(?:(?P<alias>[\w.]+)[ \t]*)?["`](?P<path>[^"`\n]*)["`]|\b(?P<end>func|type|var|const)\b'
)
_MODULE = re.compile(r'^\s*module\s*\(?\s*"?([^\s"]+)', re.MULTILINE)
_REQUIRED = re.compile(r'^\s*(?:require\s+)?"?([^\s"]+)"?\s+(v\d\S*)[ \t\r]*(?://.*)?$', re.MULTILINE)
_REPLACED = re.compile(r'^\s*(?:replace\s+)?"?([^\s"]+)"?(?:\s+v\S+)?\s*=>\s*"?([^\s"]+)', re.MULTILINE)
_VENDORED = re.compile(r"(?:^|.*/)vendor/(.+)")
_NEVER_FROM_OUTSIDE = re.compile(r"(?:^|/)internal/")


def _imports(content: str) -> Iterator[re.Match[str]]:
    for token in _HEADER_TOKEN.finditer(content):
        if token["end"]:
            return
        if token["path"]:
            yield token


def _is_test(file: str) -> bool:
    return file.endswith("_test.go")


@functools.lru_cache(maxsize=256)
def _requiring(cache: str, required: frozenset[tuple[str, str]], module: str) -> frozenset[str]:
    """Those of some modules that require another, or that are not downloaded and so cannot tell."""
    found = set()
    for path, version in required:
        escaped = re.sub("[A-Z]", lambda capital: f"!{capital[0].lower()}", f"{path}/@v/{version}")
        listed = read_or_empty(f"{cache}/cache/download/{escaped}.mod").decode(errors="replace")
        if not listed or module in dict(_REQUIRED.findall(listed)):
            found.add(path)
    return frozenset(found)


class GoDependencies(Dependencies):
    drivers = frozenset({"gopls"})

    @classmethod
    def read(cls, file: str, text: Text) -> Reading:
        return parser.apply(hidden.reading_of, grammar_of(file).parse(text), text.content)

    @classmethod
    def asks(cls, file: str, text: Text) -> frozenset[str]:
        keys = {f":{os.path.dirname(file)}"}
        for path in (token["path"] for token in _imports(text.content)):
            keys.update([path, *accumulate(f"{element}/" for element in path.split("/"))])
        return frozenset(map(sys.intern, keys))

    def searches(self, file: str, change: Change | None) -> Iterator[Search]:
        folder = os.path.dirname(file)
        package = Search(f":{folder}", prefix=os.path.join(folder, ""))
        if change and (self._vendored.original_of(file) or any(self._vendored.copies_of(file))):
            # A place in a copy counts as one in its original only while the two are the same, bodies and all.
            yield EVERYTHING
            return
        if change and not change.is_visible:
            # A package is checked as a whole, as for cycles of initialisation, and messages name places all over it.
            if self.shows_facts or self.aspect == "errors":
                yield package._replace(passes_on=False)
            return
        # Nothing imports the variant of a package that has its tests.
        yield package._replace(passes_on=not _is_test(file))
        if not _is_test(file):
            yield from self._importers(file)

    def _importers(self, file: str) -> Iterator[Search]:
        folder = os.path.dirname(file)
        top = nearest(folder, self._modules)
        if top is None or self._modules[top] in ("", "std", "cmd"):
            yield EVERYTHING
            return
        below = folder[len(top) :].lstrip("/")
        modules = {self._modules[top], *self._replaced_by.get(top, ())}
        paths = {f"{module}/{below}".rstrip("/") for module in modules}
        paths.update(_VENDORED.findall(folder))
        for path in sorted(paths):
            if not self.shows_facts and not self._alters_imports:
                self._qualifiers[path].update(name for name in self.names(file) if name.isidentifier())
            yield Search(path, word=path)
        is_program = not self._alters_imports and "main" in self.names(file)
        if not is_program and not _NEVER_FROM_OUTSIDE.search(f"{below}/"):
            for user in sorted({user for module in modules for user in self._libraries_using(module)}):
                yield Search(f"{user}/", word=user)

    def exposes(self, file: str, search: Search) -> bool:
        """What only bodies use is no part of a package's types."""
        if not self._qualifiers.get(search.key):
            return True
        code = self.outside_bodies(file, with_docs=self.shows_docs)
        aliases = {token["alias"] for token in _imports(code) if token["path"] == search.key} - {"import", None}
        names = {*aliases, *self._qualifiers[search.key]}
        return "." in aliases or any(re.search(rf"\b{re.escape(name)}\s*(?:\.|/[/*])", code) for name in names)

    @cached_property
    def _alters_imports(self) -> bool:
        """Then a cycle may have come or gone, which every package on it feels, or a package has another name."""
        return any(change.comes_or_goes or change.names != self.names(file) for file, change in self.changes.items())

    @cached_property
    def _vendored(self) -> Vendored:
        return Vendored(self.files.root, self.files.build_files)

    @cached_property
    def _qualifiers(self) -> dict[str, set[str]]:
        """The names of the packages that were searched for, by their import paths."""
        return defaultdict(set)

    @cached_property
    def _scripts(self) -> dict[str, str]:
        names = (file for file in self.files.build_files if os.path.basename(file) in ("go.mod", "go.work"))
        return {file: self.build_text(file) for file in names}

    @cached_property
    def _modules(self) -> dict[str, str]:
        """Their paths, by their folders."""
        own = ((file, _MODULE.search(text)) for file, text in self._scripts.items() if file.endswith("go.mod"))
        return {os.path.dirname(file): found[1] if found else "" for file, found in own}

    @cached_property
    def _replaced_by(self) -> dict[str | None, set[str]]:
        """The paths of the modules that a folder of the root replaces, or that something else does."""
        replaced: dict[str | None, set[str]] = defaultdict(set)
        root = self.files.root
        for file, text in self._scripts.items():
            for module, other in _REPLACED.findall(text):
                path = os.path.realpath(os.path.join(root, os.path.dirname(file), other))
                is_own = other.startswith((".", "/")) and inside(path, root)
                replaced[path[len(root) + 1 :] if is_own else None].add(module)
        return replaced

    def _libraries_using(self, module: str) -> set[str]:
        """The modules outside the root that may import one of its own."""
        own = {
            *self._modules.values(),
            *(path for top, paths in self._replaced_by.items() if top is not None for path in paths),
        }
        required = frozenset(pair for pair in self._required if pair[0] not in own)
        unit = self.layout.units[0]
        linked = (read_or_empty(f"{folder}/go.mod").decode(errors="replace") for folder in unit.outside)
        users = {path for text in linked for path in _MODULE.findall(text)} | self._replaced_by.get(None, set())
        return users | _requiring(unit.searched[0], required, module)

    @cached_property
    def _required(self) -> set[tuple[str, str]]:
        pairs = (pair for text in self._scripts.values() for pair in _REQUIRED.findall(text))
        return {pair for pair in pairs if pair[0] != "retract"}
