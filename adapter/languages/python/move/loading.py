"""A module may do something as it loads, so a move must not change whether it is loaded."""

import os
import re
from functools import cache

from adapter.edits.dialect.lookup import settled
from adapter.edits.mover import folders_above
from adapter.edits.source import Source
from adapter.languages.python.dialect import PYTHON
from adapter.languages.python.guards import is_guarded
from adapter.languages.python.move.cycles import loads
from adapter.languages.python.move.modules import module_path
from adapter.languages.python.move.paths import PathMover
from adapter.semantics.word_search import files_spelling
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import WORD
from adapter.syntax.parser import Node

_DECORATOR = re.compile(r"@\s*(\w+)((?:\.\w+)*)")


def _nodes_run_on_import(source: Source, kind: str) -> list[Node]:
    holders = [{"kind": "function_definition"}, {"kind": "class_definition"}]
    found = parser.find(source.root, {"kind": kind, "not": {"inside": {"any": holders, "stopBy": "end"}}})
    return [node for node in found if not is_guarded(node)]


class ImportGraph:
    """Which modules load which, before and after a move."""

    def __init__(self, mover: PathMover, to: str) -> None:
        self.mover, self.to = mover, to
        self.files = {module_path(file): file for file in (*mover.sources, to) if file.endswith(".py")}
        self._loads = cache(self._imported_by)

    def _imported_by(self, file: str, *, after: bool) -> set[str]:
        source = settled(self.mover.draft, file) if after else self.mover.source(file)
        packages = {self.files[each] for each in folders_above(file) if each in self.files}
        found = (loads(self.mover, file, source, self.files) | packages) - {file}
        return found if after else found.intersection(self.mover.sources)

    def _reaches(self, file: str, module: str, *, after: bool) -> bool:
        found = [file]
        for each in found:
            if each == module:
                return True
            found += sorted(self._loads(each, after=after).difference(found))
        return False

    def _comes_with(self, file: str, module: str, *, after: bool) -> bool:
        """Whether a file loads the module, or all that import the file do."""
        pending, seen = [file], {file}
        for each in pending:
            if not self._reaches(each, module, after=after):
                others = files_spelling(self.mover.query, os.path.basename(module_path(each)), self.mover.sources)
                importers = {other for other in others if each in self._loads(other, after=False)}
                if not importers:
                    return False
                pending += sorted(importers - seen)
                seen |= importers
        return True

    def _registering_decorators(self, file: str) -> list[tuple[str, int]]:
        """Decorators such as `@app.route` and `@register`, each with its first name."""
        source, found = self.mover.source(file), []
        imports = {each.name: self.mover.target_of(file, each) for each in PYTHON.imports(source)}
        for node in _nodes_run_on_import(source, "decorator"):
            if name := _DECORATOR.match(node.text()):
                target = imports.get(name[1], "")
                of_object = target is not None and name[2].count(".") > (target in self.files)
                if of_object or "register" in name[0]:
                    found.append((name[1], parser.start(node)))
        return found

    def _effects(self, file: str) -> list[int]:
        """The statements that reach beyond the module's own variables."""
        source = self.mover.source(file)
        imported = {each.name for each in PYTHON.imports(source)}
        found = [at for name, at in self._registering_decorators(file) if name in imported]
        for statement in _nodes_run_on_import(source, "expression_statement"):
            node = statement.children()[0]
            subject, first = node.field("function") or node.field("left"), WORD.match(node.text())
            if subject and first and node.kind() in ("call", "assignment", "augmented_assignment"):
                reaches_out = node.kind() == "call" if subject.kind() == "identifier" else first[0] in imported
                if reaches_out:
                    found.append(parser.start(node))
        return found

    def refuse_changed_loading(self, moving: list[Declaration]) -> None:
        mover, to, (home, symbol) = self.mover, self.to, moving[0]
        marks = [
            (home, at) for _, at in self._registering_decorators(home) if symbol.start <= at < moving[-1].symbol.end
        ]
        if marks and not self._comes_with(home, to, after=True):
            mover.refuse(
                f"A decorator may register {symbol.name}, and {to} would not be loaded with {home}. Import it first",
                marks,
            )
        for file in (each for each in mover.draft.touched if each in mover.sources):
            before, after = self._loads(file, after=False), self._loads(file, after=True)
            for module in sorted((before ^ after).intersection(mover.sources)):
                lost, places = module in before, [(module, at) for at in self._effects(module)]
                if not places or (not lost and file == to) or self._comes_with(file, module, after=lost):
                    continue
                change, step = (
                    ("no longer", f"Import it plainly in {file} first")
                    if lost
                    else ("come to", "Choose another module")
                )
                mover.refuse(f"{file} would {change} load {module}, which runs code as it loads. {step}", places)
