"""Go's packages and their imports, and the move of a whole one."""

import os
import re
from functools import cached_property

from adapter.core.uses import Key
from adapter.edits.dialect.lookup import settled
from adapter.edits.dialect.model import Import
from adapter.edits.dialect.steps import add_import, remove_imports
from adapter.edits.mover import Mover, Pairs, below, joined, relocated
from adapter.edits.source import Source
from adapter.languages.go.dialect import GO, import_path, usual_name
from adapter.semantics.lookup import all_definitions, offset_of, place_of, word_at
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node, span
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import inside, nearest
from lsp_clients.base.positions import Place

_MODULE = re.compile(r'^\s*module\s+"?([^\s"]+)', re.MULTILINE)


def _qualifiers(source: Source, name: str) -> list[Node]:
    selectors = parser.find_kinds(source.root, ("selector_expression", "qualified_type"))
    return [each.children()[0] for each in selectors if each.children()[0].text() == name]


class Packages(Mover):
    language = "go"

    @cached_property
    def _modules(self) -> dict[str, str]:
        files = (file for file in self.query.snapshot.project if os.path.basename(file) == "go.mod")
        found = ((file, _MODULE.search(self.query.view.text(file).content)) for file in files)
        return {os.path.dirname(file): module[1] for file, module in found if module}

    @cached_property
    def folders(self) -> dict[str, str]:
        """By import path."""
        folders = {os.path.dirname(file) for file in self.sources}
        return {self.path_of(each): each for each in folders if nearest(each, self._modules) is not None}

    def path_of(self, folder: str, pairs: Pairs | None = None) -> str:
        modules = {relocated(each, pairs or {}) if each else "": name for each, name in self._modules.items()}
        top = nearest(folder, modules)
        if top is None:
            raise Failure(
                "unsupported",
                f"{folder or 'The root'} is in no Go module of this root. Add a go.mod, or pass that root.",
            )
        return joined(modules[top], *below(folder, top))

    def files_in(self, folder: str) -> list[str]:
        return [file for file in self.sources if os.path.dirname(file) == folder]

    def package_in(self, folder: str) -> str:
        names = [self.package(file).removesuffix("_test") for file in self.files_in(folder)]
        return max(names, key=names.count) if names else usual_name(folder or self.path_of(folder))

    def bound(self, imported: Import) -> str:
        folder = self.folders.get(import_path(imported))
        return imported.name if imported.item.field("name") or folder is None else self.package_in(folder)

    def names_in(self, file: str) -> set[str]:
        """The names that an import must not take."""
        source = self.source(file)
        bare = {each.name for each in source.occurrences if not each.qualified and each.kind != "import"}
        return bare | set(map(self.bound, GO.imports(source)))

    def named(self, name: str) -> list[str]:
        found = [folder for path, folder in self.folders.items() if folder and f"/{path}".endswith(f"/{name}")]
        return found if len(found) == 1 else []

    async def named_at(self, place: Place) -> list[str]:
        source, at, word = self.source(place.file), offset_of(self.query, place), word_at(self.query, place)
        folders = [os.path.dirname(place.file)] if at < GO.header_end(source) else []
        for each in GO.imports(source):
            if import_path(each) in self.folders and not each.item.field("name") and self.bound(each) == word:
                own = [span(each.item), *map(span, await self.package_uses(place.file, each))]
                if any(start <= at < end for start, end in own):
                    folders.append(self.folders[import_path(each)])
        if folders and os.path.basename(folders[0]) != word:
            raise Failure("unsupported", f"The package {word} is not named after its folder. Use structural_replace.")
        return folders

    async def importers(self, file: str) -> set[Key]:
        folder = os.path.dirname(file)
        paths = [path for path, each in self.folders.items() if each == folder and self.files_in(folder) == [file]]
        return {
            (other, parser.start(each.item))
            for path in paths
            for other, each in self._importing(path)
            if import_path(each) == path
        }

    def _importing(self, path: str) -> list[tuple[str, Import]]:
        """The imports of a package, and of those below it."""
        files = self.spelling(path)
        return [
            (file, each) for file in files for each in GO.imports(self.source(file)) if inside(import_path(each), path)
        ]

    async def package_uses(self, file: str, imported: Import) -> list[Node]:
        """A variable may have the package's name."""
        query, (start, end) = self.query, span(imported.item)
        nodes = {
            place_of(query, file, parser.start(each)): each
            for each in _qualifiers(self.source(file), self.bound(imported))
        }
        found = await all_definitions(query, nodes)
        return [
            node
            for place, node in nodes.items()
            if not any(each.file == file and not start <= offset_of(query, each) < end for each in found.get(place, ()))
        ]

    def set_package(self, file: str, name: str) -> None:
        source, old = self.source(file), self.package(file)
        end = GO.header_end(source)
        self.draft.replace(file, end - len(old), end, f"{name}_test" if old.endswith("_test") else name)
        if doc := re.compile(rf"\bPackage ({re.escape(old)})\b").search(source.content, 0, end):
            self.draft.replace(file, *doc.span(1), name)

    async def move_folder(self, old: str, new: str) -> None:
        name, new_name = os.path.basename(old), usual_name(new)
        renamed = bool(self.files_in(old)) and self.package_in(old) == name != new_name and name != "main"
        renamed = renamed and GO.grammar.is_name(new_name)
        old_path = self.path_of(old)
        self.old_names.add(old_path)
        if renamed:
            for file in self.files_in(old):
                if self.package(file).removesuffix("_test") == name:
                    self.set_package(file, new_name)
        changed = []
        for file, each in self._importing(old_path):
            folder = self.folders.get(import_path(each))
            if folder is None:
                continue
            text = f'"{self.path_of(relocated(folder, {old: new}), {old: new})}"'
            if renamed and folder == old and not each.item.field("name"):
                spelt = self.names_in(file)
                if new_name in spelt:
                    text = f"{name} {text}"
                else:
                    for node in await self.package_uses(file, each):
                        self.draft.replace(file, *span(node), new_name)
            self.draft.replace(file, *span(each.item.field("path") or each.item), text)
            changed.append((file, text.rpartition(" ")[2][1:-1]))
        for file, path in changed:
            self._sort_import(file, path)

    def _sort_import(self, file: str, path: str) -> None:
        """Sorts an import in as gofmt would, unless a comment stands in the way."""
        source = settled(self.draft, file)
        imports = GO.imports(source)
        own = next(each for each in imports if import_path(each) == path)
        start, line = parser.start(own.item), source.text.position(parser.start(own.item))[0]
        near = [each.code for each in imports if abs(source.text.position(parser.start(each.item))[0] - line) < 2]
        plain = source.text.line(line).strip() == own.item.text() and source.doc_start(start) == start
        if near != sorted(near) and plain:
            remove_imports(self.draft, file, {own.code})
            add_import(self.draft, file, own.code)

    def outermost(self, file: str) -> list[Declaration]:
        symbols = self.source(file).outline.symbols
        return [Declaration(file, each) for each in symbols if not each.container or each.signature.startswith("func ")]

    def declared_in_package(self, file: str) -> list[Declaration]:
        files = [each for each in self.files_in(os.path.dirname(file)) if self.package(each) == self.package(file)]
        return [each for other in files for each in self.outermost(other)]
