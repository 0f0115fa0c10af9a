"""Finds Python's modules, and the code that names them."""

import os
import re
from collections.abc import Iterator
from functools import cached_property

from adapter.core.uses import Key
from adapter.edits.dialect.model import Import
from adapter.edits.mover import Mover, below, folders_above, joined
from adapter.languages.python.dialect import PYTHON, code_strings, imported_name
from adapter.languages.python.grammar import is_module
from adapter.languages.python.move.modules import Modules, module_path
from adapter.semantics.lookup import definitions, place_of, word_at
from adapter.syntax import parser
from adapter.syntax.grammar import stem
from adapter.syntax.parser import span
from lsp_clients.base.files import inside
from lsp_clients.base.positions import Place


def from_import(module: str, name: str, alias: str = "") -> str:
    """A module with no package before it is imported plainly."""
    return (f"from {module} import {name}" if module else f"import {name}") + (f" as {alias}" if alias else "")


def origin(imported: Import) -> str:
    """The module after `from`, or nothing."""
    module = imported.statement.field("module_name")
    return "".join(module.text().split()) if module else ""


def alias_of(imported: Import) -> str:
    alias = imported.item.field("alias")
    return alias.text() if alias else ""


def guard(imported: Import) -> str | None:
    """The first line of the top-level statement that holds an import. None for an import at the top level."""
    around = imported.statement.ancestors()[:-1]
    return around[-1].text().partition("\n")[0].strip() if around else None


class PathMover(Mover):
    language = "python"

    @cached_property
    def modules(self) -> Modules:
        return Modules(self.sources)

    def _paths_at(self, path: str) -> list[str]:
        files = [file for file in (f"{path}.py", f"{path}.pyi") if file in self.sources]
        return files[:1] or [path]

    def named(self, name: str) -> list[str]:
        path = self.modules.path_of("-", name)
        return self._paths_at(path) if path else []

    async def named_at(self, place: Place) -> list[str]:
        for found in await definitions(self.query, place):
            path = module_path(found.file)
            if (
                not found.col
                and self.query.snapshot.in_project(found.file)
                and os.path.basename(path) == word_at(self.query, place)
            ):
                return self._paths_at(path)
        return []

    def path_for(self, name: str, origin: str) -> str | None:
        package, _, last = name.rpartition(".")
        known = self.modules.path_of(origin, package) if package else None
        path = joined(known, last) if known else joined(self.modules.root_of(origin), *name.split("."))
        return f"{path}/" if path in self.modules.packages else f"{path}.py"

    def target_of(self, file: str, imported: Import) -> str | None:
        """The path that an import leads to, were its name a module's."""
        name = imported_name(imported.item).text()
        if not origin(imported):
            return self.modules.path_of(file, name)
        base = self.modules.path_of(file, origin(imported))
        return None if base is None else joined(base, name)

    def chains(self, file: str, path: str) -> Iterator[tuple[int, int]]:
        """The dotted names in a file's code that lead, through its imports, to a path."""
        source, spellings = self.source(file), set()
        for each in PYTHON.imports(source):
            plain = not origin(each) and not alias_of(each)
            bound = self.modules.path_of(file, each.name) if plain else self.target_of(file, each)
            if bound and inside(path, bound):
                spellings.add(".".join([each.name, *below(path, bound)]))
        starts = {
            each.at for each in source.occurrences if not each.qualified and each.kind not in ("import", "declaration")
        }
        quoted = [span(each) for each in code_strings(source)]
        for spelling in spellings:
            for found in re.finditer(rf"(?<![\w.]){re.escape(spelling)}\b", source.content):
                if found.start() in starts or any(start <= found.start() < end for start, end in quoted):
                    yield found.span()

    async def is_module(self, file: str, end: int) -> bool:
        """Whether the name that ends here may be one of the project's modules: no variable, and no library's."""
        places = await definitions(self.query, place_of(self.query, file, end - 1))
        return not places or any(not each.col and self.query.snapshot.in_project(each.file) for each in places)

    def is_hidden(self, path: str) -> bool:
        """Whether its package binds the module's name to something else: `from .run import run`."""
        file, name = joined(os.path.dirname(path), "__init__.py"), os.path.basename(path)
        if file not in self.sources:
            return False
        imported = (each for each in PYTHON.imports(self.source(file)) if each.name == name and origin(each))
        declared = any(each.path == name for each in self.source(file).outline.symbols)
        return declared or any(self.target_of(file, each) != path for each in imported)

    async def importers(self, file: str) -> set[Key]:
        path = module_path(file)
        if not is_module(file) or (file.endswith(".pyi") and f"{stem(file)}.py" in self.sources):
            return set()
        return {
            (other, parser.start(each.item))
            for other in self.spelling(os.path.basename(path))
            for each in PYTHON.imports(self.source(other))
            if path in (self.target_of(other, each), origin(each) and self.modules.path_of(other, origin(each)))
        }

    def make_packages(self, file: str) -> None:
        """A new folder in a package becomes a package."""
        for folder in reversed(folders_above(file)[:-1]):
            filled = any(inside(each, folder) for each in self.query.snapshot.project)
            brought = f"{folder}/__init__.py" in (file, *self.draft.moves.values())
            if not filled and os.path.dirname(folder) in self.modules.packages:
                self.modules.packages.add(folder)
                if not brought:
                    self.draft.create(f"{folder}/__init__.py", "")

    def retarget(self, file: str, imported: Import, module: str, name: str, alias: str) -> None:
        """Takes one name out of a `from` import, into an import of its own."""
        source, statement, replace = self.source(file), imported.statement, self.draft.replace
        start = parser.start(statement)
        if len(statement.field_children("name")) == 1:
            replace(file, *span(statement), from_import(module, name, alias))
            return
        replace(file, *source.item_removal(imported.item))
        gap = f"\n{source.indent_at(start)}" if source.starts_line(start) else "; "
        replace(file, start, start, from_import(module, name, alias) + gap)
