"""Which sources may load a file, from their text alone. Where that is in doubt, they do."""

import json
import os
import re
from collections import defaultdict
from typing import Any, NamedTuple

from adapter.core.query import Query
from adapter.edits.mover import folders_above, joined
from adapter.semantics.word_search import readable
from adapter.syntax.language import grammar_of
from lsp_clients.base.files import inside

_SPECIFIER = re.compile(
    r"""(?:\b(?:from|import)\s*|\b(?:import|require\w*|\w*[mM]ock\w*|importActual|glob|resolve|URL)"""
    r"""(?:<[^()]*>)?\(\s*\[?\s*(?:/\*.*?\*/\s*)?)["'`]([^"'`\s]+)"""
)
_ENDING = re.compile(r"(?:\.d)?\.(?:[cm]?[jt]sx?|vue|svelte)$")
_COMPUTED = re.compile(r"\$\{|\*")
_SETTINGS = re.compile(r"(?:package|[tj]sconfig.*)\.json$")
_RUNNER_SETTINGS = re.compile(r"(?:^|/)(?:package\.json|(?:vite|vitest|jest|babel)[\w.]*\.(?:config|workspace)[\w.]*)$")


class Loading(NamedTuple):
    file: str
    specifier: str
    takes_all: bool  # it may take the module as one value, or hand all of its names on


def _module(path: str) -> str:
    """What the specifiers of a file have in common."""
    return _ENDING.sub("", path.partition("?")[0]).removesuffix("/index").removesuffix("/")


def _loadings(file: str, content: str) -> list[Loading]:
    found = []
    for each in _SPECIFIER.finditer(content):
        before = content[max(each.start() - 80, 0) : each.start()].rstrip()
        takes_all = not each[0].startswith("from") or bool(re.search(r"\*(?:\s*as\s+[\w$]+)?\Z", before))
        found.append(Loading(file, each[1], takes_all))
    return found


class Modules:
    def __init__(self, query: Query, sources: list[str]) -> None:
        self._sources = sources
        self._by_path: dict[str, list[Loading]] = defaultdict(list)
        self._by_last_name: dict[str, list[Loading]] = defaultdict(list)  # an alias may lead anywhere
        self._by_specifier: dict[str, list[Loading]] = defaultdict(list)
        self._by_folder: list[tuple[str, Loading]] = []
        for file in sources:
            for loading in _loadings(file, query.view.text(file).content):
                self._add(loading)
        settings = (file for file in query.snapshot.project if _SETTINGS.search(file) or _RUNNER_SETTINGS.search(file))
        self._settings = {file: (query.view.utf8(file) or b"").decode(errors="replace") for file in settings}

    def _add(self, loading: Loading) -> None:
        specifier, folder = loading.specifier, os.path.dirname(loading.file)
        is_relative = specifier.startswith(".")
        if _COMPUTED.search(specifier) or (specifier.endswith("/") and specifier.strip("./")):
            start = os.path.dirname(_COMPUTED.split(specifier)[0])
            self._by_folder.append((os.path.normpath(joined(folder, start)) if is_relative else start, loading))
        elif is_relative:
            self._by_path[_module("/" + os.path.normpath(joined(folder, specifier))).removesuffix("/.")].append(loading)
        else:
            self._by_last_name[os.path.basename(_module(specifier)).lstrip("#~@$")].append(loading)
            self._by_specifier[specifier].append(loading)

    def manifest(self, file: str) -> tuple[str, dict[str, Any]]:
        """The folder and the package.json of a file's package."""
        for folder in folders_above(file):
            if content := self._settings.get(joined(folder, "package.json")):
                try:
                    found = json.loads(content.removeprefix("\ufeff"))
                except ValueError:
                    found = None
                return folder, found if isinstance(found, dict) else {}
        return "", {}

    def loadings(self, file: str) -> list[Loading]:
        module = _module(f"/{file}")
        last_name = os.path.basename(module)
        relative = self._by_path.get(module, [])
        found = [*relative, *self._by_last_name.get(last_name, ())]
        for folder, loading in self._by_folder:
            if inside(file, folder.removesuffix(".")) or f"/{os.path.basename(folder)}/" in f"/{file}":
                found.append(loading)
        package = str(self.manifest(file)[1].get("name"))
        is_entry = os.path.basename(file).partition(".")[0] in ("index", "main")
        if not grammar_of(file).is_test(file) and (is_entry or not self._is_loaded_in_earnest(relative)):
            found += [each for key, own in self._by_specifier.items() if inside(key, package) for each in own]
        found += [each for alias in self._aliases(last_name) for each in self._by_specifier.get(alias, ())]
        return [each for each in found if each.file != file]

    def _is_loaded_in_earnest(self, loadings: list[Loading]) -> bool:
        return any(not grammar_of(each.file).is_test(each.file) for each in loadings)

    def _aliases(self, last_name: str) -> list[str]:
        """The keys of `paths`, `imports` and `exports` whose value spells a name."""
        entry = re.compile(rf'"([^"\n]+)"\s*:\s*[\[{{]?[^\[\]{{}}]*?/{re.escape(last_name)}\b')
        spelling = ((file, content) for file, content in self._settings.items() if f"/{last_name}" in content)
        return [
            str(self.manifest(file)[1].get("name")) + key[1:] if key.startswith(".") else key
            for file, content in spelling
            for key in re.findall(rf"(?={entry.pattern})", content)
        ]

    def is_named_by_settings(self, file: str) -> bool:
        """As a test runner's set-up file is, or a program that tests may start."""
        if _RUNNER_SETTINGS.search(file) or "/__mocks__/" in f"/{file}":
            return True
        for name, content in self._settings.items():
            folder = os.path.dirname(name)
            if _RUNNER_SETTINGS.search(name) and inside(file, folder):
                path = re.escape(_ENDING.sub("", file[len(folder) :].lstrip("/")))
                key = r"(?i:setup|teardown|environment|--import|--require|\"bin\")"
                if re.search(rf"""{key}[^\]}}]{{0,400}}?["'/ =]{path}\b""", content):
                    return True
        return False

    def loaders(self, file: str) -> list[str]:
        found = {each.file for each in self.loadings(file)}
        if self.is_named_by_settings(file):
            home = self.manifest(file)[0]
            found.update(each for each in self._sources if inside(each, home) and grammar_of(each).is_test(each))
        return sorted(found - {file})


def modules_of(query: Query, file: str) -> Modules:
    spec = query.spec(file)
    sources = query.memo(("readable", spec.name), lambda: readable(query, query.sources(spec)))
    return query.per_snapshot(("modules", spec.name), lambda: Modules(query, sources))
