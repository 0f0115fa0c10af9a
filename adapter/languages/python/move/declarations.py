"""Moves a top-level declaration to another Python module."""

from itertools import takewhile

from adapter.core.uses import Subject
from adapter.edits.dialect.lookup import settled
from adapter.edits.dialect.model import Import
from adapter.edits.dialect.steps import add_import, drop_orphans, remove_declarations, remove_imports
from adapter.edits.mover import below, joined
from adapter.languages.python.dialect import IMPORTS, PYTHON, imported_name, is_docstring
from adapter.languages.python.grammar import is_module
from adapter.languages.python.move.cycles import refuse_cycle
from adapter.languages.python.move.joining import join_imports
from adapter.languages.python.move.loading import ImportGraph
from adapter.languages.python.move.modules import module_path
from adapter.languages.python.move.names import NameClashes, assignments, is_local, stars, top_imports
from adapter.languages.python.move.paths import PathMover, alias_of, from_import, guard, origin
from adapter.languages.python.move.rebinding import Rebinding, runs_on_load
from adapter.semantics import overrides
from adapter.semantics.lookup import all_definitions, offset_of, place_of
from adapter.semantics.subject import find_uses
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import span
from lsp_clients.base.errors import Failure

_EACH_MODULES_OWN = frozenset({"__file__", "__name__", "__doc__", "__package__", "__path__", "__spec__", "__loader__"})


class DeclarationMover(PathMover):
    def file_in(self, folder: str, declaration: Declaration) -> str:
        return joined(folder, "__init__.py")

    async def move_declaration(self, declaration: Declaration, to: str) -> None:
        file, name, draft = declaration.file, declaration.symbol.name, self.draft
        moving = await overrides.redeclarations(self.query, declaration)
        self._refuse_bound(moving, to)
        Rebinding(self, moving, to).check_moved()
        await NameClashes(self).refuse_capture(to, name, {each.place for each in moving})
        uses = await find_uses(self.query, Subject.of(declaration))
        self.old_names.add(".".join([*below(module_path(file), self.modules.root_of(file)), name]))
        self.words.add(name)
        text = "\n\n\n".join(map(self.text_of, moving))
        plain, for_checkers = await self._needed_imports(moving, text, to)
        if to not in self.sources:
            await NameClashes(self).refuse_hiding(module_path(to))
            self.make_packages(to)
            draft.create(to, f"{text}\n", like=file)
        for user in sorted({use.file for use in uses.found.values() if use.file in self.sources} - {file}):
            self._update_user(user, file, name, to)
        remove_declarations(draft, moving)
        if name in PYTHON.used_names(settled(draft, file)) and any(
            use.file == file and not any(each.symbol.start <= use.at < each.symbol.end for each in moving)
            for use in uses.found.values()
        ):
            add_import(draft, file, from_import(self._name_for(file, to), name))
        if to in self.sources:
            self._paste(to, name, text)
        self._add_imports(to, plain, for_checkers)
        for each in draft.touched:
            if each in self.sources:
                drop_orphans(draft, each)
            if each in self.sources or each == to:
                join_imports(draft, each)
        if not self.force:
            refuse_cycle(self, to)
            ImportGraph(self, to).refuse_changed_loading(moving)

    def _refuse_bound(self, moving: list[Declaration], to: str) -> None:
        file, symbol = moving[0]
        source = self.source(file)
        if any(each.file != file or source.indent_at(each.symbol.start) for each in moving):
            raise Failure(
                "unsupported", f"{symbol.name} has a stub, or is declared under a condition. Move it by hand."
            )
        spelt = (each for each in source.occurrences if symbol.start <= each.at < moving[-1].symbol.end)
        used = {each.name for each in spelt if not (each.qualified and each.name in _EACH_MODULES_OWN)}
        shared = {
            each.text()
            for node in parser.find_kinds(source.root, ["global_statement"])
            for each in node.named_children()
        }
        # Another assignment or import would rebind it in the old module alone.
        if set(assignments(source, symbol.name)) - {symbol.at} or top_imports(source, symbol.name):
            shared.add(symbol.name)
        if tied := used & (shared | _EACH_MODULES_OWN | {"globals"}):
            self.refuse(f"{symbol.name} is tied to its module by {min(tied)}. Change that first")
        if to in self.sources:
            self.refuse_taken(symbol.name, [to])
            for each in PYTHON.imports(self.source(to)):
                if each.name == symbol.name and not guard(each) and self.target_of(to, each) is None:
                    raise Failure("refused", f"{to} imports another {symbol.name}. Rename one of them first.")

    def _name_for(self, file: str, module_file: str, like: str = "") -> str:
        """How a file imports a module: relatively, if that is its way or that of the file `like`."""
        if not is_module(module_file):
            raise Failure(
                "refused", f"{file} would have to import {module_file}, which is no module. Move what it needs first."
            )
        model, path = file if file in self.sources else like, module_path(module_file)
        for each in PYTHON.imports(self.source(model)):
            if origin(each) and self.target_of(model, each) is not None:
                return self.modules.spelt(origin(each), model, file, path, {})
        return self.modules.dotted(path, self.modules.root_of(path))

    async def _needed_imports(self, moving: list[Declaration], text: str, to: str) -> tuple[list[str], list[str]]:
        """The imports that the code needs in its new place: those that run, and those for type checkers."""
        query, file = self.query, moving[0].file
        source = self.source(file)

        def within(at: int) -> bool:
            return any(each.symbol.start <= at < each.symbol.end for each in moving)

        imports = [each for each in PYTHON.imports(source) if not source.outline.enclosing(parser.start(each.item))]
        plain = [each.code for each in imports if each.code == "from __future__ import annotations"]
        for_checkers: list[str] = []
        names, rebinding = NameClashes(self), Rebinding(self, moving, to)
        for name in sorted(PYTHON.used_names(PYTHON.parsed(text)) - {moving[0].symbol.name, *_EACH_MODULES_OWN}):
            spelt = [
                each.at for each in source.occurrences if each.name == name and within(each.at) and not each.qualified
            ]
            found = await all_definitions(query, [place_of(query, file, at) for at in spelt])
            outside = [
                each
                for places in found.values()
                for each in places
                if each.file != file or not within(offset_of(query, each))
            ]
            if not outside and spelt and all(found.values()):
                continue  # the code's own variable
            own = [each for each in imports if each.name == name]
            starred = stars(source) if not own and not name.startswith("__") else []
            if all(each.file.endswith("/builtins.pyi") for each in outside):
                starred = []
            declared = any(each.path == name for each in source.outline.symbols) or (
                not own and (len(starred) > 1 or any(query.snapshot.in_project(each.file) for each in outside))
            )
            if spelt:
                rebinding.check_needed(name)
            guards = {guard(each) for each in own}
            if declared or any(each and "TYPE_CHECKING" not in each for each in guards):
                codes, target = (
                    [from_import(self._name_for(to, file, like=file), name)],
                    joined(module_path(file), name),
                )
            elif own:
                codes, target = (
                    [self._carried_import(file, each, to) for each in own],
                    self.target_of(file, own[0]) or "",
                )
            elif starred:
                codes, target = [from_import(origin(starred[0]), name)], ""
            else:  # a built-in
                if outside and not name.startswith("__"):
                    await names.refuse_other(to, name, set(outside))
                continue
            if not self._provides(to, name, codes, target):
                if outside and not codes[0].startswith(f"import {name}"):
                    await names.refuse_other(to, name, set(outside))
                    await names.refuse_capture(to, name, set(outside))
                only_checked = not declared and bool(guards) and all("TYPE_CHECKING" in (each or "") for each in guards)
                (for_checkers if only_checked else plain).extend(codes)
        return plain, for_checkers

    def _carried_import(self, file: str, imported: Import, to: str) -> str:
        base = self.modules.path_of(file, origin(imported)) if origin(imported).startswith(".") else None
        if base is None:
            return imported.code
        module = self.modules.spelt(origin(imported), file, to, base, {})
        return from_import(module, imported_name(imported.item).text(), alias_of(imported))

    def _provides(self, to: str, name: str, codes: list[str], target: str) -> bool:
        """Whether the new module has the name already. It must not mean something else there."""
        if target == joined(module_path(to), name):
            return True
        if to not in self.sources:
            return False
        self.refuse_taken(name, [to])
        present = [each for each in PYTHON.imports(self.source(to)) if each.name == name and not guard(each)]
        if any(each.code in codes or (target and self.target_of(to, each) == target) for each in present):
            return len(codes) == 1
        if present and not (codes[0].startswith(f"import {name}") and present[0].code.startswith(f"import {name}")):
            raise Failure("refused", f"The code needs {name}, which means something else in {to}. Rename one first.")
        return False

    def _update_user(self, user: str, file: str, name: str, to: str) -> None:
        source, draft, old = self.source(user), self.draft, joined(module_path(file), name)
        imports, needed = PYTHON.imports(source), set()
        for start, end in self.chains(user, old):
            spelt = source.content[start:end]
            if user == to:
                if spelt != name and is_local(source, name, start):
                    self.refuse(f"A variable in {to} would hide {name}. Rename one of them first", [(to, start)])
                draft.replace(user, start, end, name)
            elif "." in spelt:
                module = self.modules.dotted(module_path(to), self.modules.root_of(to))
                package, _, last = module.rpartition(".")
                code = from_import(package, last)
                bare = (each for each in source.occurrences if not each.qualified and each.kind != "import")
                taken = last in {each.name for each in bare} | {each.name for each in imports}
                short = any(each.code == code for each in imports) or (spelt.count(".") == 1 and not taken)
                draft.replace(user, start, end, f"{last if short else module}.{name}")
                needed.add(code if short else f"import {module}")
        if user != to:
            for each in imports:
                if origin(each) and self.target_of(user, each) == old:
                    self.retarget(
                        user,
                        each,
                        self.modules.spelt(origin(each), user, user, module_path(to), {}),
                        name,
                        alias_of(each),
                    )
                elif self.target_of(user, each) == joined(module_path(file), "*") and name in PYTHON.used_names(source):
                    needed.add(from_import(self._name_for(user, to), name))
        else:
            own = (each for each in imports if origin(each) and (self.target_of(to, each) == old or each.name == name))
            remove_imports(draft, to, {each.code for each in own})
        for code in sorted(needed):
            add_import(draft, user, code)

    def _paste(self, to: str, name: str, text: str) -> None:
        """Puts the code before the first statement that needs it while the module loads; else at the end."""
        source = settled(self.draft, to)
        for each in source.occurrences:
            if each.name == name and not each.qualified and runs_on_load(source, each.at):
                statement = source.nodes_around(each.at, each.at + 1)[-2]
                self.draft.replace(to, *PYTHON.insert_adjacent(source, span(statement), text, after=False))
                return
        self.draft.replace(to, *PYTHON.at_top_level(source, text, last=True))

    def _add_imports(self, to: str, plain: list[str], for_checkers: list[str]) -> None:
        for code in plain:
            add_import(self.draft, to, code)
        if for_checkers:
            add_import(self.draft, to, "from typing import TYPE_CHECKING")
            source = settled(self.draft, to)
            top = takewhile(lambda each: each.kind() in IMPORTS or is_docstring(each), source.items(source.root))
            last = max(map(parser.end, top), default=0)
            lines = "".join(f"\n{PYTHON.step(source)}{code}" for code in for_checkers)
            self.draft.replace(to, source.line_end(last), source.line_end(last), f"\n\nif TYPE_CHECKING:{lines}")
