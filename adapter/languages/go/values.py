"""What Go's initializers, literals and lists of constants do without naming it."""

import os
import re
from collections.abc import Iterator

from adapter.core.query import Query
from adapter.semantics.conventions import Span
from adapter.semantics.word_search import readable
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node, span

_MAY_PANIC = frozenset({"call_expression", "index_expression", "slice_expression", "type_assertion_expression"})
_HARMLESS = re.compile(r"(?:errors\.New|fmt\.(?:Errorf|Sprint\w*)|make|new|len|string|u?int\d*|float\d+|\(\*\w+\))\(")
_POSITIONAL = {"kind": "literal_value", "has": {"kind": "literal_element"}}


def running(root: Node) -> list[Span]:
    def within(node: Node) -> Iterator[Span]:
        kind, operator = node.kind(), node.field("operator")
        risky = ("*", "<-") if kind == "unary_expression" else ("/", "%")
        if (kind in _MAY_PANIC and not _HARMLESS.match(node.text())) or (operator and operator.text() in risky):
            yield span(node)
        elif kind != "func_literal":
            for each in node.named_children():
                yield from within(each)

    return [part for each in root.named_children() if each.kind() == "var_declaration" for part in within(each)]


def _dependent_on_layout(query: Query, files: list[str]) -> set[str]:
    """The types that a literal fills by position, and as `.name` the fields that a conversion must find."""
    symbols = [each for file in files for each in query.index.outline(query.view, file).symbols]
    defined = {each.name: each.signature.partition(each.name)[2] for each in symbols if each.kind == "type"}
    structs, names, converted = {each.name for each in symbols if each.kind == "struct"}, set[str](), set[str]()

    def note(written: str, *, elided: bool) -> None:
        # Where the type is a list's, only the literals inside that have no type of their own are structs.
        if elided or not re.match(r"[\s=]*(?:\[|map\b)", written):
            for word in set(re.findall(r"\w+", written)) - names:
                names.add(word)
                note(defined.get(word, ""), elided=elided)

    literals = []
    for root in (query.index.tree(query.view, file) for file in files):
        for literal in parser.find(root, _POSITIONAL):
            around = literal.ancestors()
            typed = next((each.field("type") for each in around if each.kind() == "composite_literal"), None)
            if typed:
                literals.append((typed.text(), around[0].kind() != "composite_literal"))
        converted |= structs.intersection(re.findall(r"\b(\w+)\)?\(", root.text()))
    for written, elided in sorted(set(literals), key=lambda each: not each[1]):
        note(written, elided=elided)
    return names | {f".{each.name}" for each in symbols if each.kind == "field" and each.container in converted}


def is_positional(query: Query, field: Declaration) -> bool:
    """Whether a literal fills a field by position. Only its own package can, if it is not exported."""
    folder, symbol = os.path.dirname(field.file), field.symbol

    def compute() -> set[str]:
        sources = query.sources(query.spec(field.file))
        return _dependent_on_layout(
            query, readable(query, (each for each in sources if os.path.dirname(each) == folder))
        )

    names = query.memo(("laid out", folder), compute)
    # The literal of a struct that has no name repeats its fields.
    return (symbol.name if "." in symbol.container else symbol.container) in names or f".{symbol.name}" in names


def counted_from(query: Query, constant: Declaration) -> list[Declaration]:
    file, symbol = constant
    tops = query.index.tree(query.view, file).named_children()
    group = next(each for each in tops if parser.start(each) <= symbol.at < parser.end(each))
    specs = [each for each in group.named_children() if each.kind() == "const_spec" and parser.end(each) > symbol.at]
    counted, counts, repeats_it = set(), False, bool(specs and specs[0].field("value"))
    for spec in parser.find_kinds(group, ["const_spec"]):
        value, later = spec.field("value"), parser.start(spec) > symbol.at
        if value:
            counts, repeats_it = bool(re.search(r"\biota\b", value.text())), repeats_it and not later
        if later and (counts or repeats_it):
            counted.add(parser.start(spec))
    return [Declaration(file, each) for each in query.index.outline(query.view, file).symbols if each.start in counted]
