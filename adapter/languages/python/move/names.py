"""What a name means at the top of a Python module, and the moves that would change that."""

import os

from adapter.edits.dialect.model import Import
from adapter.edits.source import Source
from adapter.languages.python.dialect import PYTHON
from adapter.languages.python.move.modules import module_path
from adapter.languages.python.move.paths import PathMover, alias_of, origin
from adapter.semantics.lookup import all_definitions, definitions, place_of
from adapter.semantics.word_search import files_spelling
from adapter.syntax import parser
from adapter.syntax.parser import span
from lsp_clients.base.files import inside
from lsp_clients.base.positions import Place

_SCOPES = frozenset({"function_definition", "class_definition", "lambda", "for_in_clause"})


def _at_top(source: Source, at: int) -> bool:
    """Whether what is bound here is the module's."""
    return not any(each.kind() in _SCOPES for each in source.nodes_around(at, at + 1))


def top_imports(source: Source, name: str) -> list[Import]:
    return [each for each in PYTHON.imports(source) if each.name == name and _at_top(source, parser.start(each.item))]


def stars(source: Source) -> list[Import]:
    return [each for each in PYTHON.imports(source) if each.item.text() == "*"]


def assignments(source: Source, name: str) -> list[int]:
    writes = (each for each in source.occurrences if each.name == name and each.kind == "write" and not each.qualified)
    return [each.at for each in writes if _at_top(source, each.at)]


def declared_global(source: Source, name: str) -> list[int]:
    statements = parser.find_kinds(source.root, ["global_statement"])
    return [parser.start(each) for node in statements for each in node.named_children() if each.text() == name]


def bare_uses(source: Source, name: str) -> list[int]:
    named = (each for each in source.occurrences if each.name == name and not each.qualified)
    return [each.at for each in named if each.kind not in ("import", "declaration")]


def is_local(source: Source, name: str, at: int) -> bool:
    """Whether a function around an offset has such a variable."""
    around = [
        span(each) for each in source.nodes_around(at, at + 1) if each.kind() in ("function_definition", "lambda")
    ]
    bound = [parser.start(each.item) for each in PYTHON.imports(source) if each.name == name]
    bound += [
        each.at
        for each in source.occurrences
        if each.name == name and each.kind in ("write", "declaration") and not each.qualified
    ]
    return any(start <= each < end for start, end in around for each in bound)


def _exports(source: Source, name: str) -> bool:
    """Whether `import *` would take the name. An `__all__` that is computed may list anything."""
    lists = parser.find_kinds(source.root, ["expression_statement"], regex=r"^__all__\b")
    if any(each.text() == name for node in lists for each in parser.find_kinds(node, ["string_content"])):
        return True
    computed = any(len(parser.find_kinds(node, ["identifier"])) > 1 for node in lists)
    return (computed or not lists) and not name.startswith("_")


class NameClashes:
    """Refuses a move after which a name would mean something else. The server says what a name means."""

    def __init__(self, mover: PathMover) -> None:
        self.mover, self.query = mover, mover.query

    async def _star_imported_modules(self, file: str, name: str) -> list[str]:
        """The modules whose star import would give a file the name, if they had it."""
        modules = (each.statement.field("module_name") for each in stars(self.mover.source(file)))
        found = await all_definitions(
            self.query, [place_of(self.query, file, parser.end(each) - 1) for each in modules if each]
        )
        files = (places[0].file for places in found.values() if places)
        return [each for each in files if _exports(self.mover.source(each), name)]

    async def _meaning(self, file: str, name: str, seen: set[str]) -> set[Place]:
        """The declarations that a module binds a name to."""
        source, query = self.mover.source(file), self.query
        seen.add(file)
        own = [each.at for each in source.outline.symbols if each.path == name]
        found = {place_of(query, file, at) for at in own or assignments(source, name) or declared_global(source, name)}
        for each in top_imports(source, name):
            if alias_of(each) or not file.endswith(".pyi"):  # a stub keeps its plain imports to itself
                place = place_of(query, file, parser.end(each.item) - 1)
                found |= set(await definitions(query, place) or [place])
        if found:
            return found
        for module in await self._star_imported_modules(file, name):
            if module not in seen:
                found |= await self._meaning(module, name, seen)
        return found

    async def refuse_other(self, to: str, name: str, meant: set[Place]) -> None:
        """`to` must not bind the name to anything but what the moving code means by it."""
        found = await self._meaning(to, name, set()) if to in self.mover.sources else set()
        if found and not found & meant:
            self.mover.refuse(f"The code needs {name}, which means something else in {to}. Rename one first")

    async def _readers(self, to: str, name: str) -> list[str]:
        """The module, and those that would get the name from it by star imports."""
        mover, found = self.mover, [to]
        for module in found:
            if not _exports(mover.source(module), name):
                continue
            path = module_path(module)
            for file in files_spelling(self.query, "import *", mover.sources):
                own = [each for each in stars(mover.source(file)) if mover.modules.path_of(file, origin(each)) == path]
                later = (parser.start(each.item) for each in top_imports(mover.source(file), name))
                if own and file not in found and max(later, default=0) < parser.start(own[0].item):
                    found.append(file)
        return found

    async def refuse_capture(self, to: str, name: str, meant: set[Place]) -> None:
        """`to` comes to bind the name, which must not take over the uses of a built-in or of another import."""
        mover, query = self.mover, self.query
        for file in files_spelling(query, name, await self._readers(to, name) if to in mover.sources else ()):
            source = mover.source(file)
            spelt = [at for at in bare_uses(source, name) if not is_local(source, name, at)]
            spelt += [parser.end(each.item) - len(name) for each in top_imports(source, name) if origin(each)]
            places = {place_of(query, file, at): at for at in spelt}
            taken = [
                (file, places[place])
                for place, found in (await all_definitions(query, places)).items()
                if found and not meant & set(found) and all(each.file != file for each in found)
            ]
            if taken:
                mover.refuse(f"{name} would come to mean something else in {file}. Rename one of them first", taken)

    async def refuse_hiding(self, path: str) -> None:
        """A new module must not take the name of a library that the project imports."""
        mover, root = self.mover, self.mover.modules.root_of(path)
        folder = os.path.dirname(path)
        folder = root if mover.modules.in_package(folder) else folder  # a script imports from its own folder
        name = path[len(folder) :].strip("/").partition("/")[0]
        for file in files_spelling(self.query, name, (each for each in mover.sources if inside(each, folder))):
            for each in PYTHON.imports(mover.source(file)):
                module = each.statement.field("module_name") or each.item
                if module.text().replace(".", " ").split(" ")[0] == name and not mover.modules.path_of(file, name):
                    at = parser.start(module)
                    if await definitions(self.query, place_of(self.query, file, at)):
                        mover.refuse(f"{name} would hide the library of that name. Choose another name", [(file, at)])
