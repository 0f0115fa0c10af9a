"""What a word means as a lookup on rows, such as the label in `filter(customer__name=...)`."""

import re

from adapter.languages.python import nodes
from adapter.languages.python.frameworks.django.project import InFile
from adapter.languages.python.frameworks.django.rules import (
    EXPRESSIONS,
    MODELS,
    ROUTES,
    ROWS,
)
from adapter.languages.python.frameworks.django.values import (
    ANYTHING,
    NOT_OURS,
    NOTHING,
    UNKNOWN,
    Instance,
    Meaning,
    Meanings,
    Model,
    Opaque,
    Rows,
    Values,
    declared,
    union,
)
from adapter.languages.python.frameworks.django.words import Word
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node

QUERYING = (*ROWS["labels_read"], *ROWS["labels_write"], *ROWS["labels_alias"], *ROWS["strings"])
_OVERRIDES = ("override_settings", "modify_settings")


class Lookups(InFile):
    def lookup(self, roots: Values, word: Word, *, is_sure: bool) -> Meanings:
        """`is_sure` says that the word is a lookup even where nothing is known of its root."""
        found: Meanings = []
        for root in roots:
            if isinstance(root, Rows) and root.model:
                found.append(self._models.lookup(root.model, word.path[: word.index + 1]))
            elif isinstance(root, Rows) or (is_sure and root is Opaque.UNKNOWN):
                found += self._models.lookup_anywhere(word.path, word.index)
            else:
                found.append(ANYTHING)
        return found

    def in_method(self, call: Node, word: Word) -> Meanings:
        receiver = nodes.receiver(call)
        is_sure = nodes.called(call) in ROWS["telling"] or not word.is_plain or ".objects" in nodes.text_of(receiver)
        return self.lookup(self._of(receiver), word, is_sure=is_sure) if receiver else []

    def in_expression(self, call: Node, word: Word) -> Meanings:
        roots = UNKNOWN if self._django_name(call) == "OuterRef" else self._root_of(call)
        return self.lookup(roots or UNKNOWN, word, is_sure=True)

    def _root_of(self, expression: Node, followed: tuple[str, ...] = ()) -> Values:
        """The rows that an expression like `Q(...)` is applied to."""
        inner = expression
        for outer in expression.ancestors():
            if outer.kind() == "call" and inner.kind() != "attribute":
                if self._django_name(outer) in EXPRESSIONS["shortcuts"]:
                    return self._project.inference.as_rows(self._of(nodes.argument(outer, 0)))
                if not self._django_name(outer) and nodes.called(outer) in QUERYING:
                    return self._of(nodes.receiver(outer))
                if not self._django_name(outer) or self._django_name(outer) in MODELS["relations"]:
                    break
            elif outer.kind() in ("assignment", "augmented_assignment"):
                if (variable := outer.field("left")) and nodes.enclosing(outer, "function_definition"):
                    return self._roots_of_variable(variable, followed)
                owner = self.owner_of_option(outer)
                model = owner and (owner if self._models.is_model(owner) else self._project.inference.model_of(owner))
                return frozenset({Rows(model)}) if model else UNKNOWN
            inner = outer
        return UNKNOWN

    def _roots_of_variable(self, variable: Node, followed: tuple[str, ...]) -> Values:
        """The rows that a function's variable is applied to."""
        name, function = variable.text(), nodes.enclosing(variable, "function_definition")
        if name in followed:
            return NOTHING
        if variable.kind() != "identifier" or not function:
            return UNKNOWN
        bindings = self._names.bindings(self._file, variable)
        spelt = parser.find(function, {"kind": "identifier", "regex": f"^{name}$"})
        reads = (each for each in spelt if not any(nodes.is_same(each, binding) for binding in bindings))
        applied = (each for each in reads if each.ancestors()[0].kind() not in ("if_statement", "not_operator"))
        return union(self._root_of(each, (*followed, name)) for each in applied)

    def label(self, call: Node, word: Word) -> Meanings:
        name, method = self._django_name(call), nodes.called(call)
        if name in EXPRESSIONS["conditions"]:
            return [] if word.text == "then" else word.placed(self.in_expression(call, word))
        if name in EXPRESSIONS["shortcuts"]:
            roots = self._project.inference.as_rows(self._of(nodes.argument(call, 0)))
            return word.placed(self.lookup(roots, word, is_sure=True))
        if word.text.isupper() and (name in _OVERRIDES or nodes.text_of(call.field("function")) == "self.settings"):
            return word.placed(self._project.inference.attribute(frozenset({Opaque.SETTINGS}), word.text), "write")
        if name:
            return (
                word.placed([NOT_OURS]) if name.endswith(("Field", *MODELS["relations"], *ROUTES["declaring"])) else []
            )
        if word.text == "key" and method in ("sort", "sorted", "min", "max"):
            return word.placed([NOT_OURS])
        if method in ROWS["labels_read"]:
            return word.placed(self.in_method(call, word))
        if method in ROWS["labels_write"]:
            return word.placed(self.in_method(call, word), "write")
        if method == "as_view":
            return word.placed(self._project.inference.attribute(self._of(nodes.receiver(call)), word.text), "write")
        if method in ROWS["labels_alias"] and all(isinstance(each, Rows) for each in self._of(nodes.receiver(call))):
            return word.placed([NOT_OURS])
        return word.placed([self._given_to(each, word) for each in self._of(call.field("function"))], "write")

    def _given_to(self, callee: object, word: Word) -> Meaning:
        if not isinstance(callee, Declaration) or not self._models.is_model(callee):
            return ANYTHING
        constructor = self._classes.member(callee, "__init__")
        if constructor and re.search(rf"\b{word.text}\b", constructor.symbol.signature):
            return NOT_OURS
        return self.on_model(callee, word)

    def on_model(self, model: Model, word: Word) -> Meaning:
        """A lookup, or any member of the model."""
        member = self._classes.member(model, word.step) if word.is_plain and isinstance(model, Declaration) else None
        return declared(member) if member else self._models.lookup(model, word.path[: word.index + 1])

    def rows_of(self, node: Node | None) -> Values:
        """The rows of the model that an expression is, or is an instance of."""
        values = frozenset(each.of if isinstance(each, Instance) else each for each in self._of(node))
        return self._project.inference.as_rows(values)

    def owner_of_option(self, assignment: Node) -> Declaration | None:
        """The class that an assignment is an option of, by standing in its body or in that of its Meta."""
        option = self._names.declaration_of(self._file, assignment.field("left"))
        owner = self._names.owner(option) if option else None
        return self._names.owner(owner) if owner and owner.symbol.name == "Meta" else owner
