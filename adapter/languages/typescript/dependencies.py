"""TypeScript's and JavaScript's imports, by name.

For a relative import, the keys are `/` and its path, and `.` and its last name. For another, they are `:` and its last
name, `@` and its package, and `@` alone. None has a file's ending.
"""

import os
import re
import sys
from collections.abc import Iterator
from functools import cached_property

from adapter.languages.typescript import hidden
from adapter.syntax import parser
from adapter.syntax.dependencies import EVERYTHING, Change, Dependencies, Reading, Search
from adapter.syntax.grammar import first_error
from adapter.syntax.language import grammar_of
from adapter.syntax.parser import Node
from lsp_clients.base.files import inside
from lsp_clients.base.positions import Text

_SPECIFIER = re.compile(
    r"""(?:from|import|require|module|path|types|src|lib)\b"""
    r"""(?=(?:[\s(=]|/\*[^*]*+(?:\*(?!/)[^*]*+)*+\*/|//.*+)*+["'`]([^"'`\n]+)["'`])"""
)
_LOADING = re.compile(r"(?:from|import|require)\b")
# What a module can add to every file of its program.
_AUGMENTS = re.compile(
    r"""\bdeclare\s+(?:global\b|module\s*["'])|\bexport\s+as\s+namespace\b|///\s*<reference\b|@jsxImportSource"""
    r"|\b(?:globalThis|window)\.[\w$]+\s*=(?!=)"
)
_COMMON_JS = ("module.exports = $A", "module.exports.$A = $B", "exports.$A = $B", "require($A)")
_GLOBAL = "global"
# The compiler imports these by itself.
_IMPLICIT = frozenset({"jsx-runtime", "jsx-dev-runtime", "tslib"})
_TYPED_ENDINGS = (".ts", ".tsx", ".mts", ".cts")

_LIST = re.compile(r'"([^"\n]+)"\s*:\s*\[([^\]]*)\]')
_STRING = re.compile(r'"([^"\n]*)"')
_EXTENDS = re.compile(r'"extends"\s*:\s*("[^"]*"|\[[^\]]*\])')
_PACKAGE_NAME = re.compile(r'"name"\s*:\s*"([^"]+)"')
_LINKED = re.compile(r'"([^"]+)"\s*:\s*"(?:file:|link:|portal:|\.\./|workspace:(?![*^~\d<>=]))')


def _plain(name: str) -> str:
    """`a` of `a.ios.d.ts`."""
    return name[:1] + name[1:].partition(".")[0]


def _module_path(path: str) -> str:
    folder, base = os.path.split(path)
    return os.path.join(folder, _plain(base))


def _package_of(specifier: str) -> str:
    if specifier.startswith("#"):
        return "#"
    return "/".join(specifier.split("/")[: 2 if specifier.startswith("@") else 1])


def _reading_of(root: Node, content: str, file: str) -> Reading:
    is_typed = file.endswith(_TYPED_ENDINGS)
    found = (each for each in _SPECIFIER.finditer(content) if _LOADING.match(each[0]))
    names = {f"{each[0] == 'require'} {each[1]}" for each in found}
    is_sound = first_error(root) is None
    is_module = any(node.kind() in ("import_statement", "export_statement") for node in root.named_children())
    if not is_module and not is_typed:
        is_module = any(parser.matches(root, pattern) for pattern in _COMMON_JS)
    if not is_module or not is_sound or _AUGMENTS.search(content):
        names.add(_GLOBAL)
    return Reading(hidden.hidden_in(root, content, is_typed=is_typed) if is_sound else (), names)


class TypeScriptDependencies(Dependencies):
    drivers = frozenset({"typescript"})

    @classmethod
    def read(cls, file: str, text: Text) -> Reading:
        grammar = grammar_of(file)
        if not file.endswith(grammar.extensions) or not grammar.has_parser:  # a script, or data
            return Reading((), [_GLOBAL])
        return parser.apply(_reading_of, grammar.parse(text), text.content, file)

    @classmethod
    def asks(cls, file: str, text: Text) -> frozenset[str]:
        keys = set()
        for specifier in _SPECIFIER.findall(text.whole.content):
            path = os.path.normpath(os.path.join("/", os.path.dirname(file), specifier))
            keys.add(_module_path(path))
            if specifier.startswith("."):
                keys.add("." + _plain(os.path.basename(path)))
            else:
                keys.update([":" + _plain(os.path.basename(specifier.rstrip("/"))), "@" + _package_of(specifier)])
                keys.add("@")
        return frozenset(map(sys.intern, keys))

    def searches(self, file: str, change: Change | None) -> Iterator[Search]:
        if change and not change.is_visible:
            return
        # An import takes a file into the program, with all that it and its own imports declare globally.
        alters_programs = change and (change.comes_or_goes or change.names != self.names(file))
        if alters_programs or self._has_unread_settings or self._is_global(file):
            yield EVERYTHING
        paths = [_module_path(file)]
        if os.path.basename(paths[0]) == "index":
            paths.append(_module_path(os.path.dirname(file)))
        for path in paths:
            yield from self._importers(path, file)
        for folder, names in self._packages.items():
            if inside(file, folder):  # which of its files a package offers is not worked out
                yield from self._importers(_module_path(folder), file)
                yield Search("@#", prefix=os.path.join(folder, ""), word="#")
                for package in sorted(names | self._linked):
                    yield Search("@" + package, word=package)

    def _importers(self, path: str, file: str) -> Iterator[Search]:
        name = os.path.basename(path)
        if name in _IMPLICIT:
            yield EVERYTHING
        if not file.startswith(f"{path}.") or not name:  # `.` and `..` do not spell it
            yield Search("/" + path, prefix=path)
        if name:
            yield Search("/" + path, word=name)
            yield Search(":" + name, word=name)
        if name and self._merges_folders:
            yield Search("." + name)
        for pattern in sorted(self._aliases.get(name, set()) | self._aliases.get("*", set())):
            package = _package_of(pattern)
            yield Search("@") if "*" in package else Search("@" + package, word=package)

    def _is_global(self, file: str) -> bool:
        entry = self.files.sources[file]
        if entry.embedded:
            return bool(_AUGMENTS.search(self.files.text(file).whole.content))
        return bool(entry.skipped) or _GLOBAL in self.names(file)

    @cached_property
    def _settings(self) -> dict[str, str]:
        names = (file for file in self.files.build_files if re.match(r"[tj]sconfig", os.path.basename(file)))
        return {file: self.build_text(file) for file in names}

    @cached_property
    def _has_unread_settings(self) -> bool:
        """Whether a configuration extends one that is in no snapshot, as frameworks generate them, or a sibling's."""
        for file, text in self._settings.items():
            for other in _STRING.findall("".join(_EXTENDS.findall(text))):
                path = os.path.normpath(os.path.join(os.path.dirname(file), other))
                if any(_package_of(other) in names for names in self._packages.values()):
                    return True
                if other.startswith((".", "/")) and self._settings.keys().isdisjoint([path, f"{path}.json"]):
                    return True
        return False

    @cached_property
    def _merges_folders(self) -> bool:
        return any('"rootDirs"' in text for text in self._settings.values())

    @cached_property
    def _aliases(self) -> dict[str, set[str]]:
        """The patterns of `paths` that give a module another last name, by its own; by `*` where that is unknown."""
        aliases: dict[str, set[str]] = {}
        for pattern, targets in (pair for text in self._settings.values() for pair in _LIST.findall(text)):
            if pattern in ("files", "include", "exclude", "lib", "types", "typeRoots", "rootDirs", "references"):
                continue
            for target in _STRING.findall(targets):
                name = _plain(os.path.basename(target.rstrip("/")))
                if name != "*" or os.path.basename(pattern) != "*":
                    aliases.setdefault("*" if "*" in name or name in ("", ".") else name, set()).add(pattern)
        return aliases

    @cached_property
    def _manifests(self) -> dict[str, str]:
        names = (file for file in self.files.build_files if os.path.basename(file) == "package.json")
        return {os.path.dirname(file): self.build_text(file) for file in names}

    @cached_property
    def _packages(self) -> dict[str, set[str]]:
        """The names that each may have, by its folder. Its author has a name too."""
        return {folder: set(_PACKAGE_NAME.findall(text)) for folder, text in self._manifests.items()}

    @cached_property
    def _linked(self) -> set[str]:
        """The dependencies that are a folder under another name."""
        return {name for text in self._manifests.values() for name in _LINKED.findall(text)}
