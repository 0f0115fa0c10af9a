"""The code of a Python module that may fail or have an effect when it is imported."""

import builtins
import re

from adapter.languages.python.guards import is_guard
from adapter.languages.python.naming import FIXTURE
from adapter.semantics.conventions import Span
from adapter.syntax import parser
from adapter.syntax.parser import Node, span

_BUILT_IN = frozenset({*dir(builtins), "__file__", "__path__"})
_PLAIN_BASES = _BUILT_IN | {"ABC", "Generic", "Protocol"}
_ATOMS = frozenset({"integer", "float", "true", "false", "none", "ellipsis", "identifier", "lambda", "comment"})
_CONTAINERS = frozenset({
    "list", "tuple", "set", "dictionary", "pair", "expression_list", "parenthesized_expression", "concatenated_string",
})  # fmt: skip
_ARITHMETIC = re.compile(r"[\d_.\s()*+<-]+")
_PLAIN_FIXTURE = re.compile(rf"{FIXTURE.pattern}(?!.*\b(?:autouse|name) *=)", re.DOTALL)


class CodeRunOnImport:
    """A name that nothing above binds is a span of its own, so the spans differ when an import goes."""

    def __init__(self, root: Node, inert_decorators: frozenset[str]) -> None:
        self.spans: list[Span] = []
        self._inert, self._bound = inert_decorators, set(_BUILT_IN)
        futures = (each.text() for each in root.named_children() if each.kind() == "future_import_statement")
        self._lazy_annotations = any("annotations" in each for each in futures)
        self._statement(root, shaped=False)

    def _statement(self, node: Node, *, shaped: bool) -> None:
        """`shaped`: it is in a class whose base or decorator reads the fields."""
        kind = node.kind()
        if kind in ("import_statement", "import_from_statement"):
            names = (each.field("alias") or each for each in node.field_children("name"))
            self._bound |= {each.text().partition(".")[0] for each in names}
        elif kind in ("decorated_definition", "function_definition", "class_definition"):
            self._definition(node)
        elif kind == "assignment":
            self._assignment(node, shaped=shaped)
        elif is_guard(node):
            for each in node.field_children("alternative"):
                self._statement(each, shaped=shaped)
        elif kind in ("module", "block") or kind.endswith(("_statement", "_clause")):
            for each in node.named_children():
                self._statement(each, shaped=shaped)
        else:
            self._value(node)

    def _assignment(self, node: Node, *, shaped: bool) -> None:
        left, right = node.field("left"), node.field("right")
        if shaped or (left and left.kind() != "identifier"):  # unpacking may fail
            self.spans.append(span(node))
        self._annotation(node.field("type"))
        if right:
            self._statement(right, shaped=False)
        self._bound |= set(re.findall(r"\w+", left.text() if left else ""))

    def _definition(self, whole: Node) -> None:
        node = whole.field("definition") or whole
        name, body, outer = node.field("name"), node.field("body"), set(self._bound)
        if not name or not body:
            return
        variables, listed = node.field("type_parameters"), node.field("superclasses") or node.field("parameters")
        self._bound |= set(re.findall(r"\w+", variables.text() if variables else ""))
        decorators = [each for each in whole.named_children() if each.kind() == "decorator"]
        parts = [each for each in listed.named_children() if each.kind() != "comment"] if listed else []
        is_class = node.kind() == "class_definition"
        if is_class:
            bases = {each.text().partition("[")[0].rpartition(".")[2] for each in parts}
            runs = bool(decorators) or not bases <= _PLAIN_BASES
        else:
            runs = not all(map(self._is_inert, decorators))
        # A changed test is selected anyway, and loads its file.
        runs &= not re.match(r"test_|Test[A-Z_]", name.text())
        if runs:
            self.spans.append((parser.start(whole), parser.start(body)))
        for each in decorators + parts if is_class else decorators:
            self._note_unbound_names(each)
        if is_class:
            self._statement(body, shaped=runs)
        else:
            self._annotation(node.field("return_type"))
            for each in parts:
                self._annotation(each.field("type"))
                if default := each.field("value"):
                    self._value(default)
        self._bound = outer | {name.text()}

    def _is_inert(self, decorator: Node) -> bool:
        name = decorator.text().partition("(")[0].rpartition(".")[2].strip("@ \r\n")
        return name in self._inert or bool(_PLAIN_FIXTURE.match(decorator.text()))

    def _annotation(self, node: Node | None) -> None:
        if node and not self._lazy_annotations:
            self.spans += map(span, parser.find_kinds(node, ["call"]))
            self._note_unbound_names(node)

    def _value(self, node: Node) -> None:
        kind = node.kind()
        if kind in _CONTAINERS:
            for each in node.named_children():
                self._value(each)
            return
        plain = kind in _ATOMS or (kind == "string" and not node.find(kind="interpolation"))
        if not plain and not _ARITHMETIC.fullmatch(node.text()):
            self.spans.append(span(node))
        self._note_unbound_names(node)

    def _note_unbound_names(self, node: Node) -> None:
        kind = node.kind()
        if kind == "identifier":
            if node.text() not in self._bound:
                self.spans.append(span(node))
        elif kind != "lambda":
            children = node.named_children()
            named = {"attribute": children[:1], "member_type": children[:1], "keyword_argument": children[1:]}
            for each in named.get(kind, children):
                self._note_unbound_names(each)
