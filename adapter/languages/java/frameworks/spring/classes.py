"""The project's classes and their bean properties, from syntax alone. A library's type is only a name."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from adapter.core.query import Query
from adapter.languages.java.frameworks.spring.syntax import annotations, children, name_of, parameters
from adapter.semantics.ledger.naming import small
from adapter.syntax import parser
from adapter.syntax.parser import Node

CLASSES = ("class_declaration", "interface_declaration", "enum_declaration", "record_declaration")
ACCESSOR = re.compile(r"(get|set|is)([A-Z]\w*)")
_CONTAINERS = re.compile(r"\w*(?:List|Set)|Collection|Iterable|Queue|Deque|Stream|Streamable|Page|Slice|Flux")


def decapitalized(name: str) -> str:
    """As JavaBeans has it: `Town` is `town`, and `URL` stays."""
    return name if name[:2].isupper() and len(name) > 1 else small(name)


def property_name(accessor: str) -> str:
    found = ACCESSOR.fullmatch(accessor)
    return decapitalized(found[2]) if found else accessor


@dataclass(eq=False)
class Member:
    owner: "Class"
    node: Node
    name: str
    at: int

    @property
    def key(self) -> tuple[str, int]:
        return self.owner.file, self.at

    @property
    def is_method(self) -> bool:
        return self.node.kind() == "method_declaration"

    @cached_property
    def annotations(self) -> dict[str, Node]:
        return annotations(self.node)

    @cached_property
    def role(self) -> str:
        """`field`, `getter`, `setter` or `method`."""
        if not self.is_method:
            return "field"
        accessor, count = ACCESSOR.fullmatch(self.name), len(parameters(self.node))
        if accessor and accessor[1] == "set":
            return "setter" if count == 1 else "method"
        return "getter" if accessor and not count else "method"

    @property
    def property_name(self) -> str:
        return property_name(self.name) if self.role in ("getter", "setter") else self.name


@dataclass(eq=False)
class Class:
    file: str
    node: Node
    name: str
    at: int
    qualified: str

    @cached_property
    def annotations(self) -> dict[str, Node]:
        return annotations(self.node)

    @cached_property
    def variables(self) -> list[str]:
        declared = (child.find(kind="type_identifier") for child in children(self.node.field("type_parameters")))
        return [variable.text() for variable in declared if variable]

    @cached_property
    def members(self) -> list[Member]:
        nodes = [*parameters(self.node), *children(self.node.field("body"))]
        nodes += [inner for node in nodes if node.kind() == "enum_body_declarations" for inner in children(node)]
        found = []
        for node in nodes:
            if node.kind() in (*CLASSES, "constructor_declaration", "compact_constructor_declaration"):
                continue
            for part in node.field_children("declarator") or [node]:
                if name := part.field("name"):
                    found.append(Member(self, node, name.text(), parser.start(name)))
        return found

    @property
    def bases(self) -> list[Node]:
        clauses = [
            children(child)[0]
            for child in children(self.node)
            if child.kind() in ("superclass", "super_interfaces", "extends_interfaces") and children(child)
        ]
        return [base for clause in clauses for base in (children(clause) if clause.kind() == "type_list" else [clause])]


class Type(NamedTuple):
    name: str
    arguments: tuple["Type | None", ...] = ()
    declared: Class | None = None

    @classmethod
    def of(cls, declared: Class) -> "Type":
        return cls(declared.name, (), declared)

    @property
    def is_container(self) -> bool:
        return not self.declared and bool(_CONTAINERS.fullmatch(self.name))

    @property
    def is_map(self) -> bool:
        return not self.declared and self.name.endswith("Map")

    @property
    def element(self) -> "Type | None":
        """What a container, a map or an Optional holds."""
        holds = self.is_container or self.is_map or (self.name == "Optional" and not self.declared)
        return self.arguments[-1] if holds and self.arguments else None


class Property(NamedTuple):
    members: list[Member]  # its fields, getters and setters, the nearest first
    type: Type | None

    def having(self, role: str) -> list[Member]:
        return [member for member in self.members if member.role == role]


class _Unit(NamedTuple):
    package: str
    imports: list[str]
    classes: list[Class]


class Classes:
    def __init__(self, query: Query) -> None:
        self.query = query
        self._units: dict[str, _Unit] = {}
        self._ancestries: dict[Type, list[Type]] = {}

    def tree(self, file: str) -> Node:
        return self.query.index.tree(self.query.view, file)

    def _unit(self, file: str) -> _Unit:
        if file not in self._units:
            self._units[file] = _Unit("", [], []) if self.query.view.entry(file).skipped else self._read(file)
        return self._units[file]

    def _read(self, file: str) -> _Unit:
        root, package, imports, classes = self.tree(file), "", [], []
        for node in children(root):
            if node.kind() == "package_declaration":
                package = children(node)[-1].text()
            elif node.kind() == "import_declaration":
                imports.append(node.text().rstrip("; ").split()[-1])
        for node in parser.find_kinds(root, CLASSES):
            if name := node.field("name"):
                outer = [name_of(outer) for outer in node.ancestors() if outer.kind() in CLASSES]
                qualified = ".".join(filter(None, [package, *reversed(outer), name.text()]))
                classes.append(Class(file, node, name.text(), parser.start(name), qualified))
        return _Unit(package, imports, classes)

    def in_file(self, file: str) -> list[Class]:
        return self._unit(file).classes

    def enclosing(self, file: str, node: Node) -> list[Class]:
        """The innermost first."""
        at = parser.start(node)
        return [own for own in reversed(self.in_file(file)) if parser.start(own.node) <= at < parser.end(own.node)]

    def declared_at(self, file: str, at: int) -> Class | Member | None:
        for own in self.in_file(file):
            if own.at == at:
                return own
            if member := next((member for member in own.members if member.at == at), None):
                return member
        return None

    def _files(self, stem: str) -> list[str]:
        def by_stem() -> dict[str, list[str]]:
            found = defaultdict(list)
            for file in self.query.snapshot.ending_in((".java",)):
                found[file.rpartition("/")[2].removesuffix(".java")].append(file)
            return found

        return self.query.per_listing("java files by stem", by_stem).get(stem, [])

    def called(self, name: str) -> list[Class]:
        """The top-level classes of a simple name."""
        return [own for file in self._files(name) for own in self.in_file(file) if own.name == name]

    def qualified(self, name: str, near: str) -> Class | None:
        """Of several modules that declare a name, the nearest to a file counts."""
        name = name.replace("$", ".")
        files = (file for part in name.split(".") for file in self._files(part))
        found = [own for file in files for own in self.in_file(file) if own.qualified == name]
        return max(found, key=lambda own: len(posixpath.commonpath([own.file, near])), default=None)

    def named(self, name: str, file: str) -> Class | None:
        """The class that a name means in a source."""
        unit, (first, dot, rest) = self._unit(file), name.partition(".")
        own = [own for own in unit.classes if own.name == first]
        if own:
            meant = own[0].qualified + dot + rest
            return next((inner for inner in unit.classes if inner.qualified == meant and len(own) == 1), None)
        if imported := next((path for path in unit.imports if path.endswith(f".{first}")), None):
            return self.qualified(imported + dot + rest, file)
        prefixes = [f"{unit.package}.".lstrip("."), *(path[:-1] for path in unit.imports if path.endswith("*")), ""]
        return next(filter(None, (self.qualified(prefix + name, file) for prefix in prefixes)), None)

    def written(self, file: str, node: Node | None, within: Type | None = None) -> Type | None:
        """The type that a node spells. `within` gives the type variables of its class."""
        if node is None:
            return None
        kind, parts = node.kind(), children(node)
        if kind == "array_type":
            return Type("List", (self.written(file, parts[0], within),))
        if kind in ("wildcard", "annotated_type"):
            return self.written(file, parts[-1], within) if parts and " super " not in node.text() else None
        if kind == "generic_type":
            raw = self.written(file, parts[0], within)
            return raw and raw._replace(
                arguments=tuple(self.written(file, part, within) for part in children(parts[1]))
            )
        name = node.text()
        variables = within.declared.variables if within and within.declared else []
        if within and name in variables:
            return dict(zip(variables, within.arguments, strict=False)).get(name)
        declared = self.named(name, file)
        return Type.of(declared) if declared else Type(name.rpartition(".")[2])

    def ancestry(self, start: Type) -> list[Type]:
        """A type and its supertypes, as far as the first ones from libraries."""
        if start not in self._ancestries:
            found = [start]
            for current in found:
                if declared := current.declared:
                    bases = (self.written(declared.file, base, current) for base in declared.bases)
                    seen = {known.declared for known in found if known.declared}
                    found += [base for base in bases if base and base.declared not in seen]
            self._ancestries[start] = found
        return self._ancestries[start]

    def members(self, holder: Type) -> Iterator[tuple[Member, Type]]:
        """With the supertype that declares each."""
        for ancestor in self.ancestry(holder):
            if ancestor.declared:
                for member in ancestor.declared.members:
                    yield member, ancestor

    def type_of(self, member: Member, within: Type | None = None) -> Type | None:
        if member.node.kind() == "enum_constant":
            return Type.of(member.owner)
        return self.written(member.owner.file, member.node.field("type"), within or Type.of(member.owner))

    def property(self, holder: Type, name: str) -> Property:
        found = [pair for pair in self.members(holder) if pair[0].role != "method" and pair[0].property_name == name]
        typed = [pair for role in ("getter", "field") for pair in found if pair[0].role == role]
        return Property([member for member, _ in found], self.type_of(*typed[0]) if typed else None)

    def methods(self, holder: Type, name: str) -> list[tuple[Member, Type]]:
        return [pair for pair in self.members(holder) if pair[0].is_method and pair[0].name == name]
