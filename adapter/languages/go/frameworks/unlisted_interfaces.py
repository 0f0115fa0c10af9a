"""Interfaces that the server relates to no method, as in `x.(interface{ Flush() })`, and those that a library hides."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from adapter.core.ledger import Entry, Ledger
from adapter.core.spelling import Spelling
from adapter.core.uses import Subject
from adapter.edits.dialect.lookup import dialect_of
from adapter.languages.go.interfaces.assertions import assertion_of
from adapter.languages.go.interfaces.imports import imported_folders, library_sources
from adapter.semantics.frameworks import Framework, likely
from adapter.semantics.lookup import place_of
from adapter.semantics.members import ancestry, members_of, owner_of
from adapter.semantics.word_search import sources_spelling
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node
from lsp_clients.base.errors import Failure

Shape = tuple[tuple[str, ...], tuple[str, ...]]  # the types of the parameters and of the results


class Demand(NamedTuple):
    """A method that an interface lists."""

    at: int
    shape: Shape
    interface: str  # empty where it has no name
    is_local: bool
    methods: frozenset[str]


def _types(listed: Node | None) -> tuple[str, ...]:
    """Without their packages, which each file names in its own way."""
    if listed is None:
        return ()
    written = [listed.text()]
    if listed.kind() == "parameter_list":
        typed = [(each, shape) for each in listed.named_children() if (shape := each.field("type"))]
        counts = (sum(name.is_named() for name in each.field_children("name")) for each, _ in typed)
        written = [shape.text() for (_, shape), count in zip(typed, counts, strict=True) for _ in range(count or 1)]
    return tuple(re.sub(r"\w+\.|\s", "", each).replace("interface{}", "any") for each in written)


def _shape(method: Node) -> Shape:
    return _types(method.field("parameters")), _types(method.field("result"))


def _name(node: Node) -> str:
    name = node.field("name")
    return name.text() if name else ""


def _shape_at(root: Node, at: int) -> Shape | None:
    methods = parser.find_kinds(root, ["method_declaration"])
    return next((_shape(each) for each in methods if parser.start(each.field("name") or each) == at), None)


def _demands(root: Node, name: str) -> list[Demand]:
    found = []
    for interface in parser.find_kinds(root, ["interface_type"]):
        methods = [each for each in interface.named_children() if each.kind() == "method_elem"]
        spec = interface.parent()
        named = _name(spec) if spec and spec.kind() in ("type_spec", "type_alias") else ""
        is_local = not named or any(each.kind() == "block" for each in interface.ancestors())
        names = frozenset(map(_name, methods))
        found += [
            Demand(parser.start(each), _shape(each), named, is_local, names) for each in methods if _name(each) == name
        ]
    return found


def _may_list(content: str, name: str) -> bool:
    return "interface" in content and bool(re.search(rf"(?:^|[{{;])[ \t]*{name}\(", content, re.MULTILINE))


class UnlistedInterfaces(Framework):
    async def entries(self, subject: Subject, ledger: Ledger) -> Iterable[Entry]:
        query, name, entries = self.query, subject.name, []
        methods = self._concrete(ledger)
        if methods:
            for file in sources_spelling(query, ledger.spec, name):
                if _may_list(query.view.text(file).content, name):
                    for demand in query.index.derived(query.view, file, _demands, name):
                        is_open = demand.is_local and (file, demand.at) not in ledger.uses.found
                        if is_open and await self._is_met(demand, methods):
                            entries.append(likely(file, demand.at, Spelling(name), "untyped", "read"))
        return entries

    async def check_rename(self, subject: Subject, ledger: Ledger, new_name: str) -> None:
        query, name = self.query, subject.name
        methods = self._concrete(ledger)
        if not methods or not name[:1].isupper():
            return
        for method in methods:
            if why := dialect_of(method.file).called_by_name(method.symbol):
                raise Failure(
                    "refused", f"{name} may be in use: {why}. Keep the name, or pass force.", [str(method.place)]
                )
        for folder, package in (await imported_folders(query, methods[0].file)).items():
            for path, content in library_sources([folder], f"{name}("):
                file = query.view.admit(path) if _may_list(content, name) else None
                if file:
                    for demand in query.index.derived(query.view, file, _demands, name):
                        if self._is_hidden_and_sought(demand, folder) and await self._is_met(demand, methods):
                            message = f"{package} asks the values that it is given for a method {name} of this shape."
                            place = str(place_of(query, file, demand.at))
                            raise Failure("refused", f"{message} Keep the name, or pass force.", [place])

    def _concrete(self, ledger: Ledger) -> list[Declaration]:
        own = (each for each in ledger.uses.family if self.query.snapshot.in_project(each.file))
        return [each for each in own if each.symbol.kind == "method" and each.symbol.signature.startswith("func")]

    def _is_hidden_and_sought(self, demand: Demand, folder: str) -> bool:
        if demand.is_local or demand.interface[:1].isupper():
            return demand.is_local
        pattern = assertion_of(demand.interface)
        return any(pattern.search(content) for _, content in library_sources([folder], demand.interface))

    async def _is_met(self, demand: Demand, methods: list[Declaration]) -> bool:
        query = self.query
        for method in methods:
            owner = await owner_of(query, method)
            if owner and query.index.derived(query.view, method.file, _shape_at, method.symbol.at) == demand.shape:
                holders = await ancestry(query, owner, note_gaps=False)
                if demand.methods <= {
                    each.symbol.name for holder in holders for each in await members_of(query, holder)
                }:
                    return True
        return False
