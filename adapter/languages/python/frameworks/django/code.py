"""What Django makes of a place in Python code: an attribute, an argument's label, or a word in a string."""

from adapter.languages.python import nodes
from adapter.languages.python.frameworks.django.lookups import Lookups
from adapter.languages.python.frameworks.django.project import InFile
from adapter.languages.python.frameworks.django.rules import (
    FORMS,
)
from adapter.languages.python.frameworks.django.strings import Strings
from adapter.languages.python.frameworks.django.values import (
    Meanings,
    declared,
)
from adapter.languages.python.frameworks.django.words import Word
from adapter.syntax import parser
from adapter.syntax.language import grammar_of
from adapter.syntax.parser import Node


class Code(InFile):
    def meanings(self, at: int) -> Meanings:
        """Empty where no rule applies."""
        node = self._names.node_at(self._file, at)
        if node.kind() == "string_content":
            string = node.ancestors()[0]
            text = nodes.string_of(string)
            return (
                Strings(self._project, self._file).meanings(string, Word(text, parser.start(node), at)) if text else []
            )
        if node.kind() != "identifier":
            return []
        parent, start = node.ancestors()[0], parser.start(node)
        kind, qualified = grammar_of(self._file).classify(node, parent)
        if parent.kind() == "keyword_argument" and qualified:
            call = nodes.call_of(parent)
            return Lookups(self._project, self._file).label(call, Word(node.text(), start, at)) if call else []
        if parent.kind() == "attribute" and qualified:
            found = self._project.inference.attribute(self._of(parent.field("object")), node.text())
        elif parent.kind() == "function_definition":
            found, kind = self._hook(node), "read"
        elif setting := self._project.settings.first_of(self._names.resolve(self._file, node)):
            found = [declared(setting)]
        else:
            return []
        return [meaning.moved(start)._replace(kind=kind) for meaning in found]

    def _hook(self, name: Node) -> Meanings:
        """`clean_email` and its like are found by their field's name."""
        form = self._names.class_around(self._file, name)
        prefix = next(filter(name.text().startswith, FORMS["hooks"]), "")
        field = self._models.field(self._classes.member(form, name.text().removeprefix("get_"))) if form else None
        if field and field.kind == "SerializerMethodField" and not nodes.argument(field.call, 0, "method_name"):
            prefix = "get_"
        if not prefix or not form or self._classes.role(form) not in ("form", "serializer"):
            return []
        return [each.moved(len(prefix)) for each in self._project.form_field(form, name.text().removeprefix(prefix))]
