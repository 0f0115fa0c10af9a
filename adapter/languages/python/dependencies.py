"""Python's imports, by name. A key is a dotted name, or for a relative import `/` and the module's path."""

import os
import re
import sys
import unicodedata
from collections.abc import Iterator
from functools import cached_property

from adapter.languages.python import hidden, installed_users
from adapter.syntax.dependencies import EVERYTHING, Change, Dependencies, Reading, Search
from lsp_clients.base.files import inside
from lsp_clients.base.positions import Text

_SPACE = r"(?:[ \t\f]|\\\r?\n)"
_DOTTED = rf"\w+(?:{_SPACE}*\.{_SPACE}*(?!import\b)\w+)*"
# Only keywords and a module are consumed, so that a comment which looks like an import hides none that follows.
_IMPORT = re.compile(
    rf"from(?<!\wfrom)\b(?P<dots>(?:{_SPACE}|\.)*)(?P<module>(?!import\b){_DOTTED})?"
    rf"(?:\.?{_SPACE}*(?<!\w)import\b{_SPACE}*(?=(?P<names>\((?:[^)#]|#.*)*|(?:[^\n#;\\]|\\\r?\n)*)))?"
    r"|import(?<!\wimport)\b(?=(?P<modules>(?:[^\n#;\\]|\\\r?\n)*))"
)
_LISTED_MODULE = re.compile(rf"(?:^|,){_SPACE}*({_DOTTED})")
_COMMENT = re.compile(r"#.*")
_WORD = re.compile(r"\w+")
_BORROWED_LIST = re.compile(r"\.\s*__all__|\bimport\b.*__all__")
_ANY = "*"
_QUOTED_NAME = re.compile(r"""["'](\w+)["']""")
# After a package's key, where an import only passes through it.
_PASSED = "/"
# Every file, or the interpreter that pyright asks for its paths, imports these without saying so.
_IMPLICIT = frozenset({"__builtins__", "sitecustomize", "usercustomize"})
# Where a project has one of these, the standard library's stubs import it.
_STANDARD = frozenset({*sys.stdlib_module_names, "_typeshed", "typing_extensions"})
_STUBS_FOLDER = "typings"


def _key(base: str | None, parts: list[str]) -> str:
    """`base` is the folder of a relative import."""
    return ".".join(parts) if base is None else "/" + "/".join(filter(None, [base, *parts]))


def _module_parts(file: str) -> list[str]:
    parts = os.path.splitext(file)[0].split("/")
    return parts[:-1] if parts[-1] == "__init__" else parts


def _is_package(file: str) -> bool:
    return os.path.basename(file) in ("__init__.py", "__init__.pyi")


def _from_import(file: str, found: re.Match[str]) -> Iterator[str]:
    base, parts = None, _WORD.findall(found["module"] or "")
    if level := found["dots"].count("."):
        base = "/".join(file.split("/")[:-level])
    for count in range(1, len(parts)):
        yield _key(base, parts[:count]) + _PASSED
    yield _key(base, parts)
    for name in _WORD.findall(_COMMENT.sub("", found["names"] or "")):
        yield _key(base, [*parts, name])


class PythonDependencies(Dependencies):
    drivers = frozenset({"pyright"})
    _has_installed_users = False

    @classmethod
    def read(cls, file: str, text: Text) -> Reading:
        return Reading(hidden.hidden_in(text))

    @classmethod
    def asks(cls, file: str, text: Text) -> frozenset[str]:
        content, keys = text.portable, set[str]()
        if not content.isascii():
            content = unicodedata.normalize("NFKC", content)
        for found in _IMPORT.finditer(content):
            if found["modules"] is not None:
                for dotted in _LISTED_MODULE.findall(found["modules"]):
                    parts = _WORD.findall(dotted)
                    keys.update(_key(None, parts[: count + 1]) for count in range(len(parts)))
            # pyright resolves the module of an import that is only half written.
            elif (
                found["names"] is not None
                or not content[content.rfind("\n", 0, found.start()) + 1 : found.start()].strip()
            ):
                keys.update(_from_import(file, found))
        # The submodules that it lists are what `import *` takes. A list from elsewhere may name any.
        if _is_package(file) and "__all__" in content:
            if _BORROWED_LIST.search(content):
                keys.add(_key(os.path.dirname(file), [_ANY]))
            keys.update(_key(os.path.dirname(file), [name]) for name in _QUOTED_NAME.findall(content))
        return frozenset(map(sys.intern, keys))

    def searches(self, file: str, change: Change | None) -> Iterator[Search]:
        if not file.endswith((".py", ".pyi")) or (change and not change.is_visible):
            return
        parts, comes_or_goes = _module_parts(file), bool(change and change.comes_or_goes)
        if parts and parts[-1] in _IMPLICIT:
            yield EVERYTHING
        yield from self._importers(parts, passing=comes_or_goes or bool(change and self.shows_docs))
        yield from self._through_libraries(file, parts)
        # Definitions and hovers lead from a stub to the source that it stands for.
        for stub in self._stubs.get(parts[-1] if parts else "", ()):
            if file.endswith(".py") and self._may_stand_for(stub, parts):
                yield Search(prefix=stub)
        if comes_or_goes:
            yield from self._around_new_or_gone(file)

    def _around_new_or_gone(self, file: str) -> Iterator[Search]:
        folder = os.path.dirname(file)
        if _is_package(file):
            yield Search(prefix=f"{folder}/") if folder else EVERYTHING
        # A folder is a package even without `__init__.py`, so it may have come or gone with the file.
        for package in self.folders_only_of(file):
            yield from self._importers(package.split("/"), passing=True)

    def _importers(self, parts: list[str], *, passing: bool) -> Iterator[Search]:
        """The files that import a module. With `passing`, also those that import something below it."""
        endings = ("", _PASSED) if passing else ("",)
        plain = [part.removesuffix("-stubs") for part in parts]
        for start in range(len(parts) - 1, -1, -1):
            if not plain[start].isidentifier():
                break
            # What is found nowhere else is looked for in the importer's folder, and in those above it.
            prefix = "" if self._may_be_root(parts[:start]) else "/".join([*parts[:start], ""])
            word = plain[max(start, len(parts) - 1 - (not self._is_folder(parts)))]
            for ending in endings:
                yield Search(_key(None, plain[start:]) + ending, prefix=prefix, word=word, other_word=plain[-1])
        for ending in endings:
            yield from self._relative(_key("", parts) + ending, parts)
        yield Search(_key("", [*parts[:-1], _ANY]), prefix="/".join([*parts[:-1], "__init__."]))

    def _relative(self, key: str, parts: list[str]) -> Iterator[Search]:
        """A relative import spells a module's name unless it lies below it, and its folder's unless it lies in that."""
        yield Search(key, prefix="/".join([*parts, ""]))
        if parts and parts[-1].isidentifier():
            yield Search(key, prefix="/".join([*parts[:-1], ""]), word=parts[-1])
            if len(parts) > 1 and parts[-2].isidentifier():
                first, second = (parts[-1], "") if self._is_folder(parts) else parts[-2:]
                yield Search(key, word=first, other_word=second)

    def _is_folder(self, parts: list[str]) -> bool:
        """Whether it is surely a package, and no module."""
        path, sources = "/".join(parts), self.files.sources
        return self._has_init(parts) and not any(
            path + ending in sources or path + ending in self.changes for ending in (".py", ".pyi")
        )

    def _has_init(self, parts: list[str]) -> bool:
        return any("/".join([*parts, base]) in self.files.sources for base in ("__init__.py", "__init__.pyi"))

    def _may_be_root(self, parts: list[str]) -> bool:
        return (
            not parts
            or parts[-1] in ("src", _STUBS_FOLDER)
            or "/".join(parts) in self._roots
            or not self._has_init(parts)
        )

    @cached_property
    def _roots(self) -> set[str]:
        root, units = self.files.root, self.layout.units
        searched = {path[len(root) + 1 :] for unit in units for path in unit.searched if inside(path, root)}
        return searched | {folder for unit in units for folder in unit.folders}

    @cached_property
    def _stubs(self) -> dict[str, list[str]]:
        """By the last name of their modules."""
        stubs: dict[str, list[str]] = {}
        for stub in (file for file in self.files.sources if file.endswith(".pyi")):
            stubs.setdefault("".join(_module_parts(stub)[-1:]).removesuffix("-stubs"), []).append(stub)
        return stubs

    def _may_stand_for(self, stub: str, parts: list[str]) -> bool:
        own = _module_parts(stub)
        if self._may_be_root(own[:-1]) or len(parts) < 2:
            return True
        return own[-2].removesuffix("-stubs") == parts[-2]

    def _through_libraries(self, file: str, parts: list[str]) -> Iterator[Search]:
        """A library's imports are looked for in the project first."""
        for start, part in enumerate(parts):
            name = part.removesuffix("-stubs")
            if not name.isidentifier() or not self._may_be_root(parts[:start]):
                continue
            is_whole = start == len(parts) - 1 or self._has_init(parts[: start + 1])
            if name in _STANDARD and is_whole:
                yield EVERYTHING
            # A regular package hides all of an installed one of its name. Stubs and namespaces hide only a part.
            for user in self._installed_users(name, hides_installed=is_whole and file.endswith(".py")):
                self._has_installed_users = True
                yield Search(user, word=user)
                yield Search(user + _PASSED, word=user)

    def reaches_libraries(self) -> bool:
        return self._has_installed_users

    def _installed_users(self, name: str, *, hides_installed: bool) -> set[str]:
        users = set()
        for unit in self.layout.units:
            users |= installed_users.users_of(unit.libraries, unit.outside, unit.fingerprint, self._own_names, name)
        return users - {name} if hides_installed else users

    @cached_property
    def _own_names(self) -> frozenset[str]:
        """Those of the project's distributions."""
        texts = map(self.build_text, self.files.build_files)
        return frozenset(name for text in texts for name in re.findall(r"""(?m)^name *= *["'](.+?)["']""", text))
