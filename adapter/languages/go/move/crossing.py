"""Go's declarations that go to another package."""

import os
from collections import defaultdict
from functools import cached_property

from adapter.core.uses import Key, Subject
from adapter.edits.dialect.lookup import settled
from adapter.edits.dialect.steps import add_import, remove_imports
from adapter.edits.refusals import refusal_at
from adapter.languages.go.dialect import GO, import_code, import_path
from adapter.languages.go.move.captures import refuse_hidden
from adapter.languages.go.move.packages import Packages
from adapter.semantics.lookup import all_definitions, declarations_at, place_of
from adapter.semantics.subject import find_uses
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from lsp_clients.base.errors import Failure


class Crossing:
    def __init__(self, mover: Packages, moving: list[Declaration], file: str, to: str) -> None:
        self.mover, self.moving, self.file, self.to = mover, moving, file, to
        self.query, self.draft = mover.query, mover.draft
        self.old, self.new = os.path.dirname(file), os.path.dirname(to)
        self.imports: dict[str, set[str]] = defaultdict(set)
        self.hidden: list[Key] = []  # uses of what is not exported

    @cached_property
    def new_name(self) -> str:
        is_program = self.mover.package(self.file) == "main" and any(each.symbol.path == "main" for each in self.moving)
        name = "main" if is_program and not self.mover.files_in(self.new) else self.mover.package_in(self.new)
        if not GO.grammar.is_name(name):
            raise Failure("bad_argument", f"{name!r} is no name for a Go package. Choose another folder.")
        return name

    def _is_moving(self, file: str, at: int) -> bool:
        return any(each.file == file and each.symbol.start <= at < each.symbol.end for each in self.moving)

    def _qualifier(self, file: str, folder: str, name: str, imports: set[str]) -> str:
        """What a file calls a package, which it may have to import."""
        mover, source, path = self.mover, self.mover.source(file), self.mover.path_of(folder)
        if known := next(
            (each for each in GO.imports(source) if import_path(each) == path and each.name not in "_."), None
        ):
            return mover.bound(known)
        alias = f"{name}pkg" if name in mover.names_in(file) else ""
        imports.add(import_code(path, alias))
        return alias or name

    async def of_file(self) -> None:
        self.mover.set_package(self.file, self.new_name)
        self.imports[self.file] |= await self.requalify()
        self.settle_imports()

    async def requalify(self) -> set[str]:
        """Gives the imports that the moving code comes to need."""
        mover, query = self.mover, self.query
        staying = [each for each in mover.declared_in_package(self.file) if each not in self.moving]
        for one, other in ((self.moving, staying), (staying, self.moving)):
            types = {each.symbol.path for each in other}
            if torn := [(each.file, each.symbol.at) for each in one if each.symbol.container in types]:
                raise refusal_at(
                    query, "Methods must be in their type's package. Move the type, which takes them along.", torn
                )
        outward = [
            await self._follow(each) for each in self.moving if not each.symbol.container and each.symbol.name != "init"
        ]
        needed: set[str] = set()
        inward = [
            await self._qualify_within(file, staying, needed) for file in sorted({each.file for each in self.moving})
        ]
        if self.hidden and not mover.force:
            raise refusal_at(
                query,
                "Names that are not exported would be used across packages. Export or move them first.",
                self.hidden,
            )
        if any(outward) and any(inward) and not mover.force:
            raise Failure(
                "refused", f"{self.old or '.'} and {self.new or '.'} would import each other. Move what it needs first."
            )
        return needed

    async def _follow(self, declaration: Declaration) -> bool:
        """Tells whether the old package still uses it."""
        mover, name, used = self.mover, declaration.symbol.name, False
        mover.refuse_taken(name, [each for each in mover.files_in(self.new) if mover.package(each) == self.new_name])
        mover.words.add(name)
        for file, at, kind in (await find_uses(self.query, Subject.of(declaration))).found.values():
            if self._is_moving(file, at) or kind == "doc" or file not in mover.sources:
                continue
            source, start = mover.source(file), at
            if os.path.dirname(file) == self.old and mover.package(file) == mover.package(self.file):
                if source.content[:at].rstrip().endswith(".") and not source.content[:at].rstrip().endswith("..."):
                    continue  # an embedded field
                used = True
                if not name[0].isupper():
                    self.hidden.append((file, at))
            else:
                selector = source.nodes_around(at, at + 1)[1]
                packages = {
                    mover.bound(each) for each in GO.imports(source) if mover.folders.get(import_path(each)) == self.old
                }
                if selector.children()[0].text() not in packages:
                    continue
                start = parser.start(selector)
            at_home = os.path.dirname(file) == self.new and mover.package(file) == self.new_name
            qualifier = "" if at_home else self._qualifier(file, self.new, self.new_name, self.imports[file])
            refuse_hidden(mover, file, start, qualifier or name)
            self.draft.replace(file, start, at, qualifier and f"{qualifier}.")
        return used

    async def _qualify_within(self, file: str, staying: list[Declaration], needed: set[str]) -> bool:
        """Tells whether the moving code uses the old package."""
        mover, query, source = self.mover, self.query, self.mover.source(file)
        outer = {each for each in staying if not each.symbol.container}
        names = {each.symbol.name for each in outer}
        places = {
            place_of(query, file, each.at): each
            for each in source.occurrences
            if each.name in names and self._is_moving(file, each.at) and each.kind != "declaration"
        }
        used = False
        for place, found in (await all_definitions(query, places)).items():
            if outer.intersection(await declarations_at(query, found)):
                used, each = True, places[place]
                if not each.name[0].isupper():
                    self.hidden.append((file, each.at))
                self.draft.replace(
                    file, each.at, each.at, f"{self._qualifier(file, self.old, mover.package(file), needed)}."
                )
        if mover.package(file).endswith("_test"):
            return used
        for imported in GO.imports(source):
            if mover.folders.get(import_path(imported)) != self.new:
                continue
            for node in await mover.package_uses(file, imported):
                if self._is_moving(file, parser.start(node)):
                    refuse_hidden(mover, file, parser.start(node), (node.parent() or node).children()[-1].text())
                    self.draft.replace(file, parser.start(node), parser.end(node) + 1, "")
        return used

    def settle_imports(self) -> None:
        mover = self.mover
        for file in sorted({*self.draft.touched, *self.imports}):
            before = GO.used_names(mover.source(file)) if file in mover.sources else set()
            orphans = before - GO.used_names(settled(self.draft, file))
            unused = {each.code for each in GO.imports(settled(self.draft, file)) if mover.bound(each) in orphans}
            remove_imports(self.draft, file, unused)
            for code in sorted(self.imports[file]):
                add_import(self.draft, file, code)
