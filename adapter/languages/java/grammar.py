"""Java's syntax."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator

from adapter.model.kinds import OccurrenceKind, SymbolFlag, SymbolKind
from adapter.model.symbols import Mention, Occurrence, Outline, Symbol
from adapter.syntax import parser
from adapter.syntax.grammar import Grammar, erased, head, is_field, mention
from adapter.syntax.parser import Node
from lsp_clients.base.positions import Text

_TYPES: dict[str, SymbolKind] = {
    "class_declaration": "class", "interface_declaration": "interface", "enum_declaration": "enum",
    "record_declaration": "record", "annotation_type_declaration": "annotation",
}  # fmt: skip
_CALLABLES: dict[str, SymbolKind] = {
    "method_declaration": "method", "annotation_type_element_declaration": "method",
    "constructor_declaration": "constructor", "compact_constructor_declaration": "constructor",
}  # fmt: skip
_NAMED: dict[str, SymbolKind] = {**_TYPES, **_CALLABLES, "enum_constant": "enum_member"}
_FIELDS = ("field_declaration", "constant_declaration")
_DECLARING = (*_NAMED, *_FIELDS, "object_creation_expression", "package_declaration")
_BINDS = frozenset(
    {*_NAMED, "variable_declarator", "formal_parameter", "catch_formal_parameter", "enhanced_for_statement"}
)
_SUPERTYPES = ("superclass", "super_interfaces", "extends_interfaces")
_QUALIFIERS = frozenset({"field_access", "scoped_identifier", "scoped_type_identifier", "method_reference"})
_KEYWORDS = """abstract assert boolean break byte case catch char class const continue default do double else enum
extends final finally float for goto if implements import instanceof int interface long native new package private
protected public return short static strictfp super switch synchronized this throw throws transient try void volatile
while true false null _"""


def _type_name(node: Node | None) -> Node | None:
    while node is not None and node.kind() in ("generic_type", "scoped_type_identifier", "annotated_type"):
        node = node.named_children()[0 if node.kind() == "generic_type" else -1]
    return node if node is not None and node.kind() == "type_identifier" else None


def _type_variables(node: Node) -> set[str]:
    lists = filter(None, (each.field("type_parameters") for each in (node, *node.ancestors())))
    variables = (each.find(kind="type_identifier") for listed in lists for each in listed.named_children())
    return {variable.text() for variable in variables if variable}


def _parameters(node: Node) -> tuple[str, ...]:
    listed = node.field("parameters")
    types = []
    if not listed:
        return ()
    for each in listed.named_children():
        if each.kind() == "spread_parameter":
            types.append(next(part for part in each.named_children() if part.kind() != "modifiers").text() + "[]")
        elif each.kind() == "formal_parameter":
            types.append("".join(part.text() for part in (each.field("type"), each.field("dimensions")) if part))
    names = list(map(erased, types))
    variables = _type_variables(node) if names else set()
    return tuple(f"*{name}" if name.rstrip("[]") in variables else name for name in names)


def _modifiers(node: Node) -> tuple[list[str], Node]:
    """The keywords before a declaration, and the first node that is no modifier or annotation."""
    first, *rest = node.children()
    if first.kind() != "modifiers" or not rest:
        return [], first
    return [each.kind() for each in first.children() if not each.is_named()], rest[0]


class JavaGrammar(Grammar):
    name = "java"
    identifiers = ("identifier", "type_identifier")
    comments = ("line_comment", "block_comment")
    private_mark = re.compile("(?!)")  # the outline has a flag for it
    public_mark = re.compile(r"\b(?:public|protected)\b")
    strings = ("string_literal",)
    keywords = frozenset(_KEYWORDS.split())
    neighbours = (".scala",)
    root_type = ("java.lang.Object", frozenset({"toString", "equals", "hashCode", "clone", "finalize"}))

    def outline(self, root: Node, text: Text) -> Outline:
        symbols: list[Symbol] = []
        around: list[Symbol] = []
        package = ""
        numbers = itertools.count(1)
        for node in parser.find_kinds(root, _DECLARING):
            kind, start = node.kind(), parser.start(node)
            while around and around[-1].end <= start:
                around.pop()
            owner = around[-1] if around else None
            if kind == "package_declaration":
                package = node.named_children()[-1].text()
            else:
                found = list(self._declared(node, owner, text, numbers))
                symbols += found
                around += found[:1]
        repeated = Counter(symbol.path for symbol in symbols if symbol.kind in _CALLABLES.values())
        marked = (
            each._replace(flags=(*each.flags, "overloaded"))
            if each.kind in _CALLABLES.values() and repeated[each.path] > 1
            else each
            for each in symbols
        )
        return Outline(tuple(sorted(marked, key=lambda each: each.start)), package)

    def _declared(self, node: Node, owner: Symbol | None, text: Text, numbers: Iterator[int]) -> Iterator[Symbol]:
        kind, container = node.kind(), owner.path if owner else ""
        local = owner is not None and ("local" in owner.flags or owner.kind not in _TYPES.values())
        flags: list[SymbolFlag] = ["local"] if local else []
        if kind == "object_creation_expression":
            body, base = node.named_children()[-1], _type_name(node.field("type"))
            if body.kind() == "class_body" and base:
                anonymous = self.symbol(text, body.children()[0], "class", container, body, f"new {base.text()}()")
                yield anonymous._replace(name=f"${next(numbers)}", bases=(mention(base),), flags=("local",))
            return
        words, first = _modifiers(node)
        if "private" in words:
            flags.append("private")
        if "private" in words or "static" in words or "constructor" in kind:
            flags.append("sealed")
        signature = " ".join([*words, head(text, node, node.field("body"), parser.start(first))]).rstrip("; \r")
        parts = node.field_children("declarator") if kind in _FIELDS else [node]
        for part in parts:
            if name := part.field("name"):
                whole = node if len(parts) == 1 else part
                yield self.symbol(text, name, _NAMED.get(kind, "field"), container, whole, signature)._replace(
                    flags=tuple(flags),
                    bases=self._bases(node, owner),
                    parameters=_parameters(node) if kind in _CALLABLES else None,
                )
        components, record = node.field("parameters"), node.field("name")
        if kind == "record_declaration" and components and record:
            inner = f"{container}.{record.text()}".lstrip(".")
            for each in components.named_children():
                if name := each.field("name"):
                    component = self.symbol(text, name, "field", inner, each, each.text())
                    yield component._replace(parameters=(), flags=("accessor",))

    def _bases(self, node: Node, owner: Symbol | None) -> tuple[Mention, ...]:
        if node.kind() == "enum_constant":
            return (Mention(owner.name, owner.at),) if owner and node.field("body") else ()
        clauses = [
            each.named_children()[0]
            for each in node.named_children()
            if each.kind() in _SUPERTYPES and each.named_children()
        ]
        types = (each for one in clauses for each in (one.named_children() if one.kind() == "type_list" else [one]))
        return tuple(mention(name) for name in map(_type_name, types) if name)

    def classify(self, node: Node, parent: Node) -> tuple[OccurrenceKind, bool]:
        is_type, kind = node.kind() == "type_identifier", parent.kind()
        if kind == "method_invocation" and is_field(node, parent, "name"):
            return "call", parent.field("object") is not None
        if kind in _BINDS and is_field(node, parent, "name"):
            return "declaration", False
        qualified = kind in _QUALIFIERS and parser.start(parent) != parser.start(node)
        if kind == "method_reference":
            return "call" if qualified or parent.text().endswith("new") else "type", qualified
        if kind in ("scoped_identifier", "import_declaration"):
            imported = any(each.kind() in ("import_declaration", "package_declaration") for each in node.ancestors())
            return "import" if imported else "type", qualified
        if qualified:
            node, parent = parent, parent.parent() or parent
        if parent.kind() == "generic_type":
            node, parent = parent, parent.parent() or parent
        kind = parent.kind()
        if kind == "object_creation_expression" and is_type:
            return "call", qualified
        if kind == "superclass" or (kind == "type_list" and (parent.parent() or parent).kind() in _SUPERTYPES):
            return "inheritance", qualified
        if is_type or kind in ("annotation", "marker_annotation"):
            return "type", qualified
        written = kind == "update_expression" or (kind == "assignment_expression" and is_field(node, parent, "left"))
        return "write" if written else "read", qualified

    def module(self, file: str, package: str, exists: Callable[[str], bool]) -> str:
        return package

    def is_test(self, file: str) -> bool:
        return bool(re.search(r"(?:^|/)src/\w*[tT]est\w*/|^tests?/|Tests?\.java$", file)) and "src/main/" not in file

    def may_mean(self, spelt: Occurrence, symbol: Symbol) -> bool:
        """A field is never called."""
        return spelt.kind != "call" or symbol.kind != "field"
