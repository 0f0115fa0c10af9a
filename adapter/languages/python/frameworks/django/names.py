"""Follows names through scopes and imports by syntax alone, as the rules ask far too often for a server."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from adapter.core.query import Query
from adapter.languages.python import nodes
from adapter.languages.python.frameworks.django.values import Library, Module, Static
from adapter.languages.python.grammar import module_path
from adapter.model.symbols import Outline
from adapter.semantics.word_search import sources_holding
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node
from lsp_clients.config.rows import ServerSpec

_SCOPES = ("function_definition", "lambda", "class_definition", "module", *nodes.COMPREHENSIONS)
_IMPORTS = ("import_statement", "import_from_statement")


def is_migration(file: str) -> bool:
    return os.path.basename(os.path.dirname(file)) == "migrations"


def scope_of(name: Node) -> Node | None:
    """The scope in which a name is bound."""
    around = name.ancestors()
    if around and around[0].kind() in ("function_definition", "class_definition"):
        around = around[1:]
    return next((each for each in around if each.kind() in _SCOPES), None)


def import_of(name: Node) -> Node | None:
    return next((each for each in name.ancestors()[:4] if each.kind() in _IMPORTS), None)


def _binds(name: Node) -> bool:
    """Of the names in an import, whether this is one that it gives."""
    parent, statement = name.parent(), import_of(name)
    if not parent or not statement or parent.kind() == "aliased_import":
        return True
    is_listed = nodes.is_same(parent.parent(), statement) and not nodes.is_same(statement.field("module_name"), parent)
    return is_listed and parser.start(parent) == parser.start(name)


class Names:
    def __init__(self, query: Query, spec: ServerSpec) -> None:
        self.query, self.spec = query, spec
        self._bound: dict[tuple[str, tuple[int, int], str, str], list[Node]] = {}
        self._exported: dict[tuple[Module, str], Static | None] = {}

    # Files

    def content(self, file: str) -> str:
        return self.query.view.text(file).content

    def outline(self, file: str) -> Outline:
        return self.query.index.outline(self.query.view, file)

    def tree(self, file: str) -> Node:
        return self.query.index.tree(self.query.view, file)

    def node_at(self, file: str, at: int) -> Node:
        return nodes.at(self.tree(file), at)

    def holding(self, text: str) -> list[str]:
        """The readable sources that have a text."""
        files = sources_holding(self.query, self.spec, text)
        return [file for file in files if not self.query.view.entry(file).skipped]

    def spelt(self, text: str) -> Iterator[tuple[str, Node]]:
        """The innermost node at each place that has a text, outside migrations."""
        for file in self.holding(text):
            content = self.content(file)
            at = -1 if is_migration(file) else content.find(text)
            while at >= 0:
                yield file, self.node_at(file, at)
                at = content.find(text, at + 1)

    def statement_of(self, declaration: Declaration) -> Node:
        """Its definition or assignment."""
        name = self.node_at(declaration.file, declaration.symbol.at)
        kinds = ("assignment", "function_definition", "class_definition")
        return next((each for each in name.ancestors() if each.kind() in kinds), name)

    def assigned(self, declaration: Declaration) -> Node | None:
        return self.statement_of(declaration).field("right")

    def declaration_of(self, file: str, name: Node | None) -> Declaration | None:
        symbol = self.outline(file).symbol_at(parser.start(name)) if name else None
        return Declaration(file, symbol) if symbol else None

    def class_around(self, file: str, node: Node) -> Declaration | None:
        definition = nodes.enclosing(node, "class_definition")
        return self.declaration_of(file, definition.field("name")) if definition else None

    def own_member(self, owner: Declaration, name: str) -> Declaration | None:
        named = self.outline(owner.file).named(name)
        return next((Declaration(owner.file, each) for each in named if each.container == owner.symbol.path), None)

    def owner(self, member: Declaration) -> Declaration | None:
        around = self.outline(member.file).around(member.symbol.at)
        holders = (each for each in around if each.path == member.symbol.container and each.kind == "class")
        return next((Declaration(member.file, each) for each in holders), None)

    # Modules

    @cached_property
    def _paths(self) -> dict[str, set[str]]:
        """The modules and packages, by their last names."""

        def compute() -> dict[str, set[str]]:
            paths: dict[str, set[str]] = defaultdict(set)
            for path in map(module_path, self.query.sources(self.spec)):
                while path and path not in paths[os.path.basename(path)]:
                    paths[os.path.basename(path)].add(path)
                    path = os.path.dirname(path)
            return dict(paths)

        return self.query.per_listing(("module paths", self.spec.digest), compute)

    def file_of(self, module: Module) -> str | None:
        for file in (f"{module.path}/__init__.py", f"{module.path}.py"):
            if self.query.snapshot.in_project(file) and not self.query.view.entry(file).skipped:
                return file
        return None

    def module(self, dotted: str, importer: str) -> Module | Library:
        if dotted.startswith("."):
            path, rest = importer, dotted.lstrip(".")
            for _ in range(len(dotted) - len(rest)):
                path = os.path.dirname(path)
            return Module(os.path.join(path, *rest.split(".")).rstrip("/"))
        tail, found = dotted.replace(".", "/"), []
        for path in self._paths.get(dotted.rpartition(".")[2], ()):
            top = path.removesuffix(tail)
            if f"/{path}".endswith(f"/{tail}") and not (top and self.query.snapshot.in_project(f"{top}__init__.py")):
                found.append(path)
        # A folder of templates or of scripts may have a library's name.
        found = [path for path in found if self.file_of(Module(path)) or not Library(dotted).django_name]
        if not found:
            return Library(dotted)
        return Module(max(sorted(found), key=lambda path: len(os.path.commonpath([path, importer]))))

    def by_path(self, dotted: str, importer: str) -> Static | None:
        """What `import_string` would give."""
        first, *rest = dotted.split(".")
        found: Static | None = self.module(first, importer)
        for name in rest:
            found = self.member(found, name)
        return found

    def member(self, holder: Static | None, name: str) -> Static | None:
        if isinstance(holder, Library):
            return Library(f"{holder.name}.{name}")
        if isinstance(holder, Declaration):
            return self.own_member(holder, name)
        if holder is None:
            return None
        if (holder, name) not in self._exported:
            self._exported[holder, name] = None  # imports may run in a circle
            file, below = self.file_of(holder), os.path.join(holder.path, name)
            found = self._global(file, name) if file else None
            if not found and below in self._paths.get(name, ()):
                found = Module(below)
            self._exported[holder, name] = found
        return self._exported[holder, name]

    def _global(self, file: str, name: str) -> Static | None:
        if bindings := self.bound_in(file, self.tree(file), name):
            return self._static(file, bindings)
        if "import *" not in self.content(file):
            return None
        for star in reversed(parser.find_kinds(self.tree(file), ["wildcard_import"])):
            source = self.module(nodes.text_of(star.ancestors()[0].field("module_name")), file)
            if isinstance(source, Module) and (found := self.member(source, name)):
                return found
        return None

    # Scopes

    def bound_in(self, file: str, scope: Node, name: str) -> list[Node]:
        start, end = span = parser.span(scope)
        key = (file, span, scope.kind(), name)
        if key not in self._bound:
            found = [
                self.node_at(file, each.at)
                for each in self.query.index.occurrences(self.query.view, file, name)
                if start <= each.at < end and not each.qualified and each.kind in ("import", "write", "declaration")
            ]
            self._bound[key] = [each for each in found if nodes.is_same(scope_of(each), scope) and _binds(each)]
        return self._bound[key]

    def bindings(self, file: str, name: Node) -> list[Node]:
        """The places that bind an identifier, in the nearest scope that has any."""
        scopes = [each for each in name.ancestors() if each.kind() in _SCOPES]
        for index, scope in enumerate(scopes):
            found = self.bound_in(file, scope, name.text())
            if scope.kind() == "class_definition":
                # A class's body runs in order, and the functions in it do not see its names.
                found = [each for each in found if not index and parser.end(each.ancestors()[0]) <= parser.start(name)]
            if found:
                return found
        return []

    def imported(self, file: str, name: Node) -> Static | None:
        statement, parent = import_of(name), name.parent()
        if not statement or not parent:
            return None
        original = nodes.text_of(parent.field("name")) if parent.kind() == "aliased_import" else name.text()
        if source := statement.field("module_name"):
            return self.member(self.module(source.text(), file), original)
        return self.module(original, file)

    def _static(self, file: str, bindings: list[Node]) -> Static | None:
        found = {self.imported(file, each) or self.declaration_of(file, each) for each in bindings} - {None}
        return found.pop() if len(found) == 1 else None

    def resolve(self, file: str, node: Node | None) -> Static | None:
        """What a name or a dotted name is."""
        if node is None:
            return None
        if node.kind() == "attribute":
            return self.member(self.resolve(file, node.field("object")), nodes.last_name(node))
        if node.kind() != "identifier":
            return None
        bindings = self.bindings(file, node)
        return self._static(file, bindings) if bindings else self._global(file, node.text())

    def django_name(self, file: str, node: Node | None) -> str:
        """The last part of a name, if that is Django's."""
        found = self.resolve(file, node)
        return found.django_name if isinstance(found, Library) else ""
