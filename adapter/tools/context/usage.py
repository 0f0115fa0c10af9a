"""Which files use which top-level declarations, by their imports and the words that they spell. No server is asked."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from adapter.core.query import Query
from adapter.model.symbols import Outline
from adapter.semantics.declarations import module_of
from adapter.syntax.grammar import stem
from adapter.syntax.language import Language, grammar_of, language_of
from adapter.tools.context.facts import Facts, Import
from adapter.tools.context.rules import rules_of
from lsp_clients.base.turns import checkpoint

Named = tuple[str, str]  # a file, and a name that it declares
_SOURCE_FOLDERS = ("", "src/", "include/", "lib/")
_OWN_ROOT = re.compile(r"^(?:[@~#$]|crate|super|self)/")  # it stands for a folder above the importer


def folders_above(path: str) -> Iterator[str]:
    """The nearest first, and the root last."""
    while path:
        path = path.rpartition("/")[0]
        yield path


def users_by_declaration(query: Query, facts: Mapping[str, Facts]) -> dict[Named, list[str]]:
    by_language: dict[Language, dict[str, Facts]] = defaultdict(dict)
    for file, own in facts.items():
        by_language[language_of(file)][file] = own
    users: dict[Named, list[str]] = defaultdict(list)
    for language, sources in by_language.items():
        modules = _Modules(query, language, sources)
        for file in sources:
            checkpoint()
            for named in modules.used_by(file):
                users[named].append(file)
    return dict(users)


class _Modules:
    """One language's sources. A module is a path: a file's without its ending, or a folder's."""

    def __init__(self, query: Query, language: Language, sources: Mapping[str, Facts]) -> None:
        self._sources = sources
        self._offers: dict[str, dict[str, str]] = defaultdict(dict)  # by module, the file that declares each name
        self._declaring: dict[str, list[str]] = defaultdict(list)
        self._by_dotted_name: dict[str, list[str]] = defaultdict(list)
        self._package_of: dict[str, str] = {}
        self._found: dict[tuple[str, str], list[str]] = {}
        # A module's own names come before those of the files in its folder.
        for file in sorted(sources, key=lambda file: (grammar_of(file).module_path(file).count("/"), file)):
            checkpoint()
            self._add(query, file)
        self._packages = {
            found[1]: os.path.dirname(file)
            for name, pattern in rules_of(language).packages.items()
            for file in query.snapshot.ending_in((name,))
            if (found := re.search(pattern, (query.view.utf8(file) or b"").decode(errors="replace"), re.MULTILINE))
        }

    def _add(self, query: Query, file: str) -> None:
        facts, folder, path = self._sources[file], os.path.dirname(file), grammar_of(file).module_path(file)
        path = stem(file) if path == file else path
        names = dict.fromkeys((offer.name for offer in facts.offers), file)
        for name in names:
            self._declaring[name].append(file)
        for module in {path, stem(file), folder} | ({os.path.dirname(path)} if not facts.package else set()):
            offers = self._offers[module]
            offers.update({name: file for name in names if name not in offers})
        for above in folders_above(folder):
            self._offers[above]
        dotted = module_of(query, file, Outline(package=facts.package))
        if (module := folder if facts.package else path) not in self._by_dotted_name[dotted]:
            self._by_dotted_name[dotted].append(module)
        if facts.package:
            self._package_of[file] = dotted

    def used_by(self, file: str) -> list[Named]:
        facts = self._sources[file]
        used: set[Named] = set()

        def take(modules: list[str], words: list[str]) -> None:
            for module in modules:
                offers = self._offers[module]
                used.update((offers[name], name) for name in offers.keys() & words)

        if file in self._package_of:
            take(self._by_dotted_name[self._package_of[file]], facts.bare.split())
        for entry in facts.imports:
            modules, names = self._target(file, entry)
            if not modules:
                continue
            if entry.is_open:
                take(modules, facts.bare.split())
            elif not names:  # a package's name may differ from the end of its path
                take(modules, entry.qualified.get("") or facts.qualified.split())
            for name in names:
                if home := self._home(name, modules):
                    used.add((home, name))
                elif inner := [path for module in modules if (path := _joined(module, name)) in self._offers]:
                    take(inner, entry.qualified.get(name, []))
                else:  # it is a member of the type that the file is named after
                    take(modules, [entry.module.rpartition(".")[2]])
        return sorted(named for named in used if named[0] != file)

    def _target(self, file: str, entry: Import) -> tuple[list[str], list[str]]:
        """An import of a type's member counts as one of the type."""
        if modules := self._modules(file, entry.module):
            return modules, entry.names
        outer, _, last = entry.module.replace("::", ".").rpartition(".")
        if outer and last[:1].isupper():
            return self._modules(file, outer), [last]
        return [], []

    def _home(self, name: str, modules: list[str]) -> str | None:
        """A package may offer what a file far below it declares."""
        for module in modules:
            if name in self._offers[module]:
                return self._offers[module][name]
            if _joined(module, name) in self._offers:
                return None
        below = tuple(_joined(module, "") for module in modules)
        return next((file for file in self._declaring.get(name, ()) if file.startswith(below)), None)

    def _modules(self, file: str, spelt: str) -> list[str]:
        key = os.path.dirname(file), spelt
        if key not in self._found:
            self._found[key] = self._resolved(*key)
        return self._found[key]

    def _resolved(self, folder: str, spelt: str) -> list[str]:
        if spelt.startswith("."):
            dots = len(spelt) - len(spelt.lstrip("."))
            path = spelt if "/" in spelt else "../" * (dots - 1) + spelt[dots:].replace(".", "/")
            return self._first([os.path.normpath(os.path.join(folder, path) or ".")])
        if known := self._by_dotted_name.get(spelt.replace("::", ".")):
            if len(known) == 1 or self._package_of:
                return known
            return [max(known, key=lambda module: len(os.path.commonpath([module, folder])))]
        path = spelt if "/" in spelt else re.sub(r"::|\.", "/", spelt)
        for package in (path, *folders_above(path)):
            if (home := self._packages.get(package, self._packages.get(package.replace("_", "-")))) is not None:
                rest = path[len(package) + 1 :]
                return self._first([*(_joined(home, (top + rest).rstrip("/")) for top in _SOURCE_FOLDERS), home])
        paths = dict.fromkeys([_OWN_ROOT.sub("", path), spelt])
        above = (folder, *folders_above(folder))
        return self._first([_joined(home, top + path) for home in above for top in _SOURCE_FOLDERS for path in paths])

    def _first(self, paths: list[str]) -> list[str]:
        for path in paths:
            for module in ("" if path == "." else path, stem(path)):
                if module in self._offers:
                    return [module]
        return []


def _joined(folder: str, name: str) -> str:
    return f"{folder}/{name}".lstrip("/") if name or folder else ""
