"""What a word in a string of Python code means."""

import re

from adapter.languages.python import nodes
from adapter.languages.python.frameworks.django.lookups import QUERYING, Lookups
from adapter.languages.python.frameworks.django.project import InFile, Project
from adapter.languages.python.frameworks.django.routes import Routes
from adapter.languages.python.frameworks.django.rules import (
    EXPRESSIONS,
    FIELD_LISTS,
    FORMS,
    MODELS,
    ROUTES,
    ROWS,
    TEMPLATES,
)
from adapter.languages.python.frameworks.django.values import (
    ANYTHING,
    NOT_OURS,
    UNKNOWN,
    Instance,
    Library,
    Meaning,
    Meanings,
    Model,
    Opaque,
    Rows,
    Values,
    declared,
    items_of,
    values_of,
)
from adapter.languages.python.frameworks.django.words import Word
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node

_DOTTED = re.compile(r"\w+(?:\.\w+)+")
_CONTAINERS = (*nodes.SEQUENCES, "parenthesized_expression", "binary_operator")
_REFLECTION = ("getattr", "setattr", "hasattr", "delattr", "object")  # the last is `patch.object`
_FOR_PEOPLE = ("verbose_name", "verbose_name_plural", "label", "short_description", "description", "help_text")


def _outermost(string: Node) -> tuple[Node, str]:
    """The list or the dictionary that a string stands in, and how: as an "item", a "key", or in a "fieldset"."""
    node, how = string, "item"
    while parent := node.parent():
        if parent.kind() in _CONTAINERS:
            node = parent
        elif parent.kind() == "pair" and how == "item":
            is_key = nodes.is_same(parent.field("key"), node)
            if not is_key and nodes.string_of(parent.field("key")) != "fields":
                return parent.ancestors()[0], "value"
            node, how = parent.ancestors()[0], "key" if is_key else "fieldset"
        else:
            break
    return node, how


class Strings(InFile):
    def __init__(self, project: Project, file: str) -> None:
        super().__init__(project, file)
        self._lookups = Lookups(project, file)

    def meanings(self, string: Node, word: Word) -> Meanings:
        given, how = _outermost(string)
        parent, found = given.ancestors()[0], list[Meaning]()
        if parent.kind() == "subscript" and given is string:
            found = word.placed(self._keyed(parent.field("value"), word))
        elif parent.kind() == "assignment":
            found = self._in_option(parent, word, how)
        elif parent.kind() == "dictionary_splat" and how == "key" and (call := nodes.call_of(parent)):
            found = self._lookups.label(call, word)
        elif parent.kind() == "keyword_argument" and how != "value" and (call := nodes.call_of(parent)):
            found = self._in_keyword(call, nodes.text_of(parent.field("name")), word, how)
        elif how != "value" and (call := nodes.call_of(parent if parent.kind() == "list_splat" else given)):
            index = next((n for n, each in enumerate(nodes.positional(call)) if nodes.is_same(each, given)), 0)
            found = (
                self._as_key_of_argument(call, index, word) if how == "key" else self._in_argument(call, index, word)
            )
        return found or self._dotted(string, word)

    def _dotted(self, string: Node, word: Word) -> Meanings:
        """A path to import, or an app's label with a model's name."""
        parent = string.ancestors()[0]
        if not _DOTTED.fullmatch(word.text) or nodes.text_of(parent.field("name")) == "name":
            return []  # a name that something is registered under need not follow the code
        end = word.text.find(".", word.at - word.start)
        path = word.text if end < 0 else word.text[:end]
        step = path.rpartition(".")[2]
        found = self._names.by_path(path, self._file)
        if not isinstance(found, Declaration) and path == word.text and path.count(".") == 1:
            return self._model_named(word, None) if step[0].isupper() else []
        if isinstance(found, Declaration) and found.symbol.name == step:
            return word.placed([declared(found, at=len(path) - len(step))])
        return word.placed([NOT_OURS]) if isinstance(found, Library) and found.django_name else []

    def _model_named(self, word: Word, near: Declaration | None, label: str = "") -> Meanings:
        model = self._models.named(f"{label}.{word.text}".lstrip("."), near)
        name = word.text.rpartition(".")[2]
        if not isinstance(model, Declaration) or name not in (model.symbol.name, model.symbol.name.lower()):
            return []
        return word.placed([Meaning(model, UNKNOWN, len(word.text) - len(name), name)], "type")

    def _forms(self, node: Node | None, word: Word) -> Meanings:
        """A field of the form or the serializer that an expression is, or makes."""
        found: Meanings = []
        for value in self._of(node):
            form = self._project.form_of(value)
            found += self._project.form_field(form, word.text) if form else [ANYTHING]
        return found if any(each != ANYTHING for each in found) else []

    def _keyed(self, holder: Node | None, word: Word) -> Meanings:
        """A key of `form`, of `form.cleaned_data` and the like, or of a variable that holds those."""
        if holder and holder.kind() == "identifier" and len(bound := self._names.bindings(self._file, holder)) == 1:
            value = bound[0].ancestors()[0].field("right")
            if value and value.text() == "super().clean()" and (form := self._names.class_around(self._file, holder)):
                return self._project.form_field(form, word.text) if self._classes.role(form) == "form" else []
            if value and nodes.last_name(value) in FORMS["keyed"]:
                holder = value
        if holder and holder.kind() == "attribute" and nodes.last_name(holder) in FORMS["keyed"]:
            holder = holder.field("object")
        return self._forms(holder, word)

    def _in_argument(self, call: Node, index: int, word: Word) -> Meanings:
        name, method, receiver = self._django_name(call), nodes.called(call), nodes.receiver(call)
        if name in EXPRESSIONS["all_strings"] or (name in EXPRESSIONS["first_string"] and not index):
            return word.placed(self._lookups.in_expression(call, word))
        if name in MODELS["relations"] and not index:
            return self._model_named(word, self._names.class_around(self._file, call))
        if name == "prefetch_related_objects" and index:
            rows = (
                Rows(each.of) if isinstance(each, Instance) else each
                for each in items_of(self._of(nodes.argument(call, 0)))
            )
            return word.placed(self._lookups.lookup(frozenset(rows), word, is_sure=True))
        if name == "SerializerMethodField":
            owner = self._names.class_around(self._file, call)
            method_given = self._classes.member(owner, word.text) if owner else None
            return word.placed([declared(method_given)]) if method_given else []
        if name == "Value" or (name.endswith("Field") and not index):  # a constant, or a label for people
            return word.placed([NOT_OURS])
        if method == "get_model":
            label = nodes.string_of(nodes.argument(call, 0)) if index else ""
            return [] if label is None else self._model_named(word, None, label)
        if method in _REFLECTION and index == 1:
            return word.placed(self._project.inference.attribute(self._of(nodes.argument(call, 0)), word.text))
        if method == "get_field" and receiver and nodes.last_name(receiver) == "_meta":
            return word.placed(
                self._lookups.lookup(self._lookups.rows_of(receiver.field("object")), word, is_sure=False)
            )
        if method in ROWS["strings"] or (method in ROWS["first_string"] and not index):
            return word.placed(self._lookups.in_method(call, word))
        if method in ("get", "pop", *FORMS["methods"]) and not index:
            return word.placed(self._keyed(receiver, word))
        if method == "assertFormError" and index == 1:
            return word.placed(self._forms(nodes.argument(call, 0), word))
        return []

    def _as_key_of_argument(self, call: Node, index: int, word: Word) -> Meanings:
        if nodes.called(call) == "post" and index == 1:
            return word.placed(self._posted(call, word))
        return word.placed(self._forms(call.field("function"), word)) if not index else []

    def _posted(self, call: Node, word: Word) -> Meanings:
        """A key of what a test's client posts to a view that has one form."""
        view = Routes(self._project).view_of(self._file, nodes.argument(call, 0))
        if not view:
            return []
        if self._classes.role(view) == "view" and self._classes.option(view, "fields"):
            return self._project.form_field(view, word.text)
        named = (
            self._names.resolve(view.file, each) for each in self._names.statement_of(view).find_all(kind="identifier")
        )
        forms = {each for each in named if isinstance(each, Declaration) and self._classes.role(each) == "form"}
        return self._project.form_field(forms.pop(), word.text) if len(forms) == 1 else []

    def _in_keyword(self, call: Node, keyword: str, word: Word, how: str) -> Meanings:
        name, method = self._django_name(call), nodes.called(call)
        if name in MODELS["relations"] and keyword in ("to", "through"):
            return self._model_named(word, self._names.class_around(self._file, call))
        if keyword == "name" and method in (*TEMPLATES["tags"], "filter") and nodes.enclosing(call, "decorator"):
            return word.placed([NOT_OURS])
        if name in ROUTES["declaring"] or keyword in ("related_name", "related_query_name", *_FOR_PEOPLE):
            return word.placed([NOT_OURS]) if name else []
        if name and keyword in EXPRESSIONS["field_arguments"] and not name.endswith("_factory"):
            return word.placed(self._lookups.in_expression(call, word))
        if how == "key" and keyword in FORMS["data_arguments"]:
            found = self._posted(call, word) if method == "post" else self._forms(call.field("function"), word)
            return word.placed(found)
        if keyword in ROWS["field_arguments"] and method in (*ROWS["instance_methods"], *QUERYING, "bulk_create"):
            receiver = nodes.receiver(call)
            owner = self._names.class_around(self._file, call) if nodes.called(receiver) == "super" else None
            roots = self._project.inference.as_rows(frozenset({owner})) if owner else self._lookups.rows_of(receiver)
            return word.placed(self._lookups.lookup(roots, word, is_sure=keyword == "update_fields"), "write")
        owner = self._names.class_around(self._file, call)
        model = self._project.inference.model_of(owner) if owner else None
        if model and owner and keyword == "source" and self._classes.role(owner) == "serializer":
            return self._attributes(model, word)
        if model and (name, keyword) == ("display", "ordering"):
            return word.placed([self._lookups.on_model(model, word)])
        return []

    def _attributes(self, model: Model, word: Word) -> Meanings:
        """A step of a path like "buyer.town"."""
        values: Values = frozenset({Instance(model)})
        *before, step = word.text[: word.at - word.text_start].split(".")
        for each in before:
            values = values_of(self._project.inference.attribute(values, each))
        start = word.at - len(step)
        name = word.text[start - word.text_start :].partition(".")[0]
        return [each.moved(start) for each in self._project.inference.attribute(values or UNKNOWN, name)]

    def _in_option(self, assignment: Node, word: Word, how: str) -> Meanings:
        owner, option = self._lookups.owner_of_option(assignment), nodes.text_of(assignment.field("left"))
        role = self._classes.role(owner)
        if nodes.last_name(assignment.field("left")) in ("verbose_name", "verbose_name_plural", "short_description"):
            return word.placed([NOT_OURS])
        if not owner or option not in FIELD_LISTS.get(role, ()) or option.endswith("fieldsets") != (how == "fieldset"):
            return []
        if how == "value" and option != "prepopulated_fields":
            return []
        model = owner if role == "model" else self._project.inference.model_of(owner)
        found = [self._lookups.on_model(model, word)] if model and option != "actions" else []
        own = self._classes.member(owner, word.text) if role not in ("model", "view") else None
        if own and (self._models.field(own) or role == "admin") and word.text not in FIELD_LISTS[role]:
            found = [declared(own), *(each for each in found if isinstance(each.target, Declaration))]
        elif found and found[0].target is Opaque.FOREIGN and role == "admin":
            return []  # perhaps a field of its form
        return word.placed(found)
