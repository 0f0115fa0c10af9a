"""Renames a module together with its file and folder. A module does not move to another parent."""

import os

from adapter.core.uses import Key, Subject
from adapter.edits.mover import Mover, Pairs
from adapter.languages.rust.modules import Module, declarers_of, module_name, modules_in
from adapter.model.kinds import Odds
from adapter.semantics.ledger.account import ledger_of
from adapter.semantics.lookup import definitions, place_of, word_at
from adapter.syntax.grammar import stem
from adapter.syntax.language import language_of
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import inside
from lsp_clients.base.positions import Place


class RustMover(Mover):
    language = "rust"
    only = "renames modules"

    def _declarers(self, file: str) -> list[Module]:
        """Those that find a file by its name."""
        declarers = declarers_of(self.query, file) if self.query.snapshot.in_project(file) else []
        return [module for module in declarers if not module.paths]

    def _paths_of(self, file: str) -> list[str]:
        if os.path.basename(file) == "mod.rs":
            return [os.path.dirname(file)]
        has_folder = any(inside(other, stem(file)) for other in self.sources)
        return [file, stem(file)] if has_folder else [file]

    def named(self, name: str) -> list[str]:
        path = name.replace("::", ".").removeprefix("crate.").replace(".", "/")
        files = [file for file in self.sources if f"/{file}".endswith((f"/{path}.rs", f"/{path}/mod.rs"))]
        files, own = list(filter(self._declarers, files)), set(self.sources)
        # A plain name that a module of another language has too means that one.
        foreign = (file for file in self.query.snapshot.project if language_of(file).has(Mover) and file not in own)
        if files and "::" not in name and any(f"/{path}/" in f"/{stem(file)}/" for file in foreign):
            return []
        if len(files) > 1:
            raise Failure("ambiguous", f"Several modules are called {name}. Give one's file.", files)
        return self._paths_of(files[0]) if files else []

    async def named_at(self, place: Place) -> list[str]:
        word = word_at(self.query, place)
        if not any(module_name(file) == word for file in self.sources):
            return []
        files = [target.file for target in await definitions(self.query, place) if not target.col]
        own = [file for file in files if module_name(file) == word and self._declarers(file)]
        return self._paths_of(own[0]) if own else []

    async def importers(self, file: str) -> set[Key]:
        return {(module.parent, module.at) for module in declarers_of(self.query, file)}

    async def follow(self, pairs: Pairs) -> None:
        old, new = next(iter(pairs.items()))
        base, new_base = old.removesuffix(".rs"), new.removesuffix(".rs")
        file = next(filter(self._declarers, (f"{base}.rs", f"{base}/mod.rs")), None)
        stays = os.path.dirname(old) == os.path.dirname(new) and old.endswith(".rs") == new.endswith(".rs")
        if not file or not stays or os.path.basename(base) == "mod" or not pairs.keys() <= set(self._paths_of(file)):
            return await super().follow(pairs)
        new_name = os.path.basename(new_base)
        for declarer in self._declarers(file):
            if any(module.name == new_name for module in modules_in(self.query, declarer.parent)):
                self.refuse(f"{declarer.parent} already declares a module {new_name}. Choose another name")
        for path in self._paths_of(file):
            if path not in pairs:
                for below in self.draft.files_at(path):
                    self.draft.move(below, new_base + below[len(base) :])
        await self._rename(file, new_name)

    async def _rename(self, file: str, new_name: str) -> None:
        query, name = self.query, module_name(file)
        places: set[Key] = set()
        doubtful: set[Key] = set()
        # Each crate that declares the file has a module of its own.
        for declarer in self._declarers(file):
            if (declarer.parent, declarer.at) in places:
                continue
            subject = Subject(name, place_of(query, declarer.parent, declarer.at), [Place(file, 1, 0)], None)
            ledger = await ledger_of(query, subject, whole_family=True)
            places |= {(declarer.parent, declarer.at), *ledger.all_uses}
            doubtful |= {
                entry.key
                for entry in ledger.possible(Odds.SUSPECT)
                if entry.finding.kind != "string" and entry.finding.why in ("inactive", "unresolved")
            }
        if doubtful - places:
            self.refuse(f"Nothing tells whether {name} means the module in some places. Change them", doubtful - places)
        for other, at in sorted(places):
            if query.snapshot.in_project(other) and query.view.text(other).content.startswith(name, at):
                self.draft.replace(other, at, at + len(name), new_name)
        self.words.add(name)
        self.renamed[name] = new_name
