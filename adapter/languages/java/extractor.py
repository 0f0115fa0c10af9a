"""Checks a method that jdtls extracts. A local variable gets its value only once that method returns, and only if jdtls
sees a later use, which it does not look for in a handler."""

import re
from collections.abc import Iterator

from adapter.core.query import Query
from adapter.syntax import parser
from adapter.syntax.grammar import is_field
from adapter.syntax.language import language_named
from adapter.syntax.parser import Node
from adapter.tools.transform.extractor import Extractor
from adapter.tools.transform.hazards import is_assigned
from adapter.tools.transform.node_kinds import node_kinds_of
from adapter.tools.transform.selection import Selection, contains, found_in, precedes

_KINDS = node_kinds_of(language_named("java"))
_HOMES = ("lambda_expression", "class_body", "enum_body_declarations", "interface_body")
_DECLARATIONS = ("variable_declarator", "formal_parameter", "catch_formal_parameter", "enhanced_for_statement")
_MAY_THROW = ("method_invocation", "object_creation_expression", "array_creation_expression", "throw_statement",
              "assert_statement", "array_access", "field_access", "cast_expression", "enhanced_for_statement",
              "binary_expression", "assignment_expression")  # fmt: skip


def _throws_after(write: Node, selection: Selection) -> bool:
    step = write.ancestors()[0]
    for each in found_in(selection, _MAY_THROW):
        operator = each.field("operator")
        if (not operator or operator.text()[0] in "/%") and (
            precedes(step, each, selection) or (each != step and contains(each, step))
        ):
            return True
    return False


def _is_read(name: Node) -> bool:
    parent = name.ancestors()[0]
    if is_field(name, parent, "name") or is_field(name, parent, "field"):
        return False
    return not (is_assigned(name, _KINDS) and (parent.field("operator") or parent).text() == "=")


def _after_exception(around: list[Node], declaration: Node, reads: list[Node]) -> Iterator[Node]:
    """The reads that can run if the innermost of `around` throws."""
    first = around[0]
    for attempt in (each for each in around if each.kind().startswith("try_") and not contains(each, declaration)):
        clauses = [each for each in attempt.named_children() if parser.start(each) >= parser.end(first)]
        in_catch = any(each.kind() == "catch_clause" and contains(each, first) for each in attempt.children())
        catches = [each for each in clauses if each.kind() == "catch_clause" and not in_catch]
        handlers = catches + [each for each in clauses if each.kind() == "finally_clause"]
        yield from (read for read in reads if any(contains(each, read) for each in handlers))
        if not all(map(_ends_the_method, catches)):
            loops = [
                each for each in attempt.ancestors() if each.kind() in _KINDS.loops and not contains(each, declaration)
            ]
            again = parser.start(loops[-1]) if loops else parser.end(attempt)
            yield from (read for read in reads if parser.start(read) >= again)


def _ends_the_method(catch: Node) -> bool:
    statements = [each for each in catch.named_children()[-1].named_children() if "comment" not in each.kind()]
    return bool(statements) and statements[-1].kind() in ("return_statement", "throw_statement")


class JavaExtractor(Extractor):
    async def reviewed(self, content: str, name: str) -> tuple[str, str | None]:
        if self.kind == "function":
            return await _reviewed(self.query, self.selection, content, name)
        return content, None


async def _reviewed(query: Query, selection: Selection, new: str, name: str) -> tuple[str, str | None]:
    around = [selection.nodes[0]]
    for each in selection.nodes[0].ancestors():
        if each.kind() in _HOMES:
            break
        around.append(each)
    for write in (node for node in found_in(selection, ["identifier"]) if is_assigned(node, _KINDS)):
        word = write.text()
        spelt = parser.find_kinds(around[-1], ["identifier"], regex=f"^{re.escape(word)}$")
        declared = [
            each
            for each in spelt
            if parser.start(each) < parser.start(write)
            and (parent := each.ancestors()[0]).kind() in _DECLARATIONS
            and is_field(each, parent, "name")
        ]
        if not declared or selection.holds(declared[-1]):
            continue  # a field, or the new method's own
        if any(_after_exception(around, declared[-1], list(filter(_is_read, spelt)))):
            if _throws_after(write, selection):
                return new, f"after an exception, {word} would not have the value that it gave it"
            if not re.search(rf"(?<![\w$]){re.escape(word)}\s*=\s*{re.escape(name)}\(", new):
                return new, f"a value that it gives {word} would be lost"
    return new, None
