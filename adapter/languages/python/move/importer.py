"""Updates one file for a Python module or package that moves."""

import os

from adapter.edits.dialect.lookup import settled
from adapter.edits.dialect.model import Import
from adapter.edits.dialect.steps import add_import, drop_orphans
from adapter.edits.mover import below, joined, relocated
from adapter.languages.python.dialect import PYTHON, code_strings, imported_name
from adapter.languages.python.move.joining import join_imports
from adapter.languages.python.move.modules import module_path
from adapter.languages.python.move.paths import PathMover, alias_of, from_import, origin
from adapter.syntax import parser
from adapter.syntax.grammar import stem
from adapter.syntax.parser import span
from lsp_clients.base.files import inside


class Importer:
    def __init__(self, mover: PathMover, file: str, old: str, new: str) -> None:
        self.mover, self.file, self.old, self.new = mover, file, old, new
        self.draft, self.modules, self.source = mover.draft, mover.modules, mover.source(file)
        self.new_file = self.draft.moves.get(file, file)
        self.hidden = mover.is_hidden(old)
        self.bound = ""  # what the bare old name becomes
        self.imported: set[str] = set()  # the new dotted names in plain imports
        self.parents: set[str] = set()  # of the old ones

    def _spelt(self, name: str, new_path: str) -> str:
        return self.modules.spelt(name, self.file, self.new_file, new_path, {self.old: self.new})

    def _is_free(self, name: str) -> bool:
        """A package's own names stay, as others may import them from it."""
        folder, base = os.path.split(self.file)
        offers = stem(base) == "__init__" and folder != os.path.dirname(self.old)
        return not offers and not any(
            each.name == name and not each.qualified and each.kind != "import" for each in self.source.occurrences
        )

    async def update(self) -> None:
        imports = PYTHON.imports(self.source)
        chains = [
            each for each in self.mover.chains(self.file, self.old) if await self.mover.is_module(self.file, each[1])
        ]
        for each in imports:
            await (self._update_from_import(each) if origin(each) else self._update_plain_import(each))
        needed = self._respell(chains)
        now = settled(self.draft, self.file)
        bound = {each.name for each in PYTHON.imports(now)}
        needed |= {each for each in self.parents if each.partition(".")[0] in PYTHON.used_names(now) - bound}
        for name in sorted(needed):
            add_import(self.draft, self.file, f"import {name}")
        drop_orphans(self.draft, self.file)
        if self.file in self.draft.touched:
            join_imports(self.draft, self.file)

    async def _update_plain_import(self, imported: Import) -> None:
        node, path = imported_name(imported.item), self.mover.target_of(self.file, imported)
        if path is None or not (inside(path, self.old) or self.new_file != self.file):
            return
        name = node.text()
        spelt = self._spelt(name, relocated(path, {self.old: self.new}))
        if spelt in (name, "") or not await self.mover.is_module(self.file, parser.end(node)):
            return
        if alias_of(imported):
            self.draft.replace(self.file, *span(node), spelt)
        elif "." not in name and not (path == self.old and self._is_free(spelt.partition(".")[0])):
            self.draft.replace(self.file, *span(node), f"{spelt} as {name}")
        else:
            self.draft.replace(self.file, *span(node), spelt)
            depth = len(below(path, self.old))
            old_name, new_name = (each.rsplit(".", depth)[0] for each in (name, spelt))
            self.imported.add(new_name)
            self.parents |= {old_name.rpartition(".")[0]} - {""}
            self.bound = self.bound if "." in old_name else new_name

    async def _update_from_import(self, imported: Import) -> None:
        module, node, name = imported.statement.field("module_name"), imported_name(imported.item), origin(imported)
        base = self.modules.path_of(self.file, name)
        if base is None or module is None:
            return
        is_it = (
            joined(base, node.text()) == self.old
            and not self.hidden
            and await self.mover.is_module(self.file, parser.end(node))
        )
        new_base = relocated(base, {self.old: self.new}) if base else ""
        if is_it:
            last, alias = os.path.basename(self.new), alias_of(imported)
            if not alias and last != node.text():
                alias, self.bound = ("", last) if self._is_free(last) else (node.text(), "")
            if os.path.dirname(self.new) != new_base:
                self.mover.retarget(self.file, imported, self._spelt(name, os.path.dirname(self.new)), last, alias)
                return
            self.draft.replace(self.file, *span(imported.item), from_import("", last, alias).removeprefix("import "))
        stays = new_base == base and self.new_file == self.file
        if stays or (name.startswith(".") and self.modules.path_of(self.new_file, name) == new_base):
            return
        spelt = self._spelt(name, new_base)
        if spelt != name and (name.startswith(".") or await self.mover.is_module(self.file, parser.end(module))):
            if spelt:
                self.draft.replace(self.file, *span(module), spelt)
            else:  # the package has become a root, and its modules are imported plainly
                self.mover.retarget(self.file, imported, "", node.text(), alias_of(imported))

    def _respell(self, chains: list[tuple[int, int]]) -> set[str]:
        """Gives the plain imports that the new spellings need."""
        last, needed = os.path.basename(self.old), set()
        stays_put = os.path.dirname(self.old) == os.path.dirname(self.new)
        for start, end in chains:
            spelt = self.source.content[start:end]
            if "." not in spelt:
                if self.bound and spelt == last:
                    self.draft.replace(self.file, start, end, self.bound)
            elif self.hidden:
                continue
            elif stays_put:
                self.draft.replace(self.file, end - len(last), end, os.path.basename(self.new))
            else:
                name = min(self.imported, default="") or self.modules.dotted(self.new, self.modules.root_of(self.new))
                needed.add(name)
                self.draft.replace(self.file, start, end, name)
        if stays_put and module_path(self.file) == os.path.dirname(self.old) and not chains and not self.hidden:
            for each in code_strings(self.source):
                if each.text() == last:  # `__all__` can name a module that is not imported
                    self.draft.replace(self.file, *span(each), os.path.basename(self.new))
        return needed - self.imported
