"""Moves Python's modules and packages."""

import os
import re

from adapter.edits.mover import Pairs, below
from adapter.languages.python.grammar import is_module
from adapter.languages.python.move.declarations import DeclarationMover
from adapter.languages.python.move.importer import Importer
from adapter.languages.python.move.modules import module_path
from adapter.languages.python.move.names import NameClashes, bare_uses
from adapter.syntax.grammar import stem
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import inside

_FOLDER = re.compile(r"\b(?:dirname|parents?|with_name)\b")


class PythonMover(DeclarationMover):
    def _refuse_own_folder(self, file: str) -> None:
        source = self.source(file)
        lines = {
            at: source.content[source.line_start(at) : source.line_end(at)] for at in bare_uses(source, "__file__")
        }
        if places := [(file, at) for at, line in lines.items() if _FOLDER.search(line)]:
            self.refuse(f"{file} finds files from its own folder. Change that first", places)

    def _members_of(self, module: str) -> set[str]:
        """What it declares, and its modules if it is a package."""
        own = (file for file in self.sources if module_path(file) == module)
        declared = {each.name for file in own for each in self.source(file).outline.symbols if not each.container}
        return declared | {stem(below(file, module)[0]) for file in self.sources if inside(file, module)}

    async def follow(self, pairs: Pairs) -> None:
        old, new = self.own_pair(pairs)
        if old in self.sources and not is_module(old):  # nothing imports it
            if os.path.dirname(old) != os.path.dirname(new):
                self._refuse_own_folder(old)
            return
        if old in self.sources:
            if (
                "__init__" in (stem(os.path.basename(old)), stem(os.path.basename(new)))
                and module_path(old) != module_path(new)
            ) or not new.endswith((".py", ".pyi")):
                if not self.force:
                    raise Failure(
                        "unsupported", f"{old} would no longer be the same module. Move its folder, or pass force."
                    )
                return
            if os.path.dirname(old) != os.path.dirname(new):
                self._refuse_own_folder(old)
            twin = stem(old) + (".py" if old.endswith(".pyi") else ".pyi")
            if twin in self.sources:
                self.draft.move(twin, stem(new) + os.path.splitext(twin)[1])
            self.make_packages(new)
            old, new = module_path(old), module_path(new)
        else:
            self.make_packages(f"{new}.py")
        await NameClashes(self).refuse_hiding(new)
        name = ".".join(below(old, self.modules.root_of(old)))
        if "." in name:
            self.old_names.add(name)
        elif members := self._members_of(old):
            self.old_modules[name] = members
        self.words.add(os.path.basename(new))
        self.renamed[os.path.basename(old)] = os.path.basename(new)
        for file in sorted({*self.spelling(os.path.basename(old)), *self.draft.moves} & set(self.sources)):
            await Importer(self, file, old, new).update()
