"""What Django makes of a place in Python code: an attribute, an argument's label, or a word in a string."""

import re

from adapter.languages.python import nodes
from adapter.languages.python.frameworks.django.inference import items_of, union
from adapter.languages.python.frameworks.django.project import Project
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
    NOTHING,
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
    values_of,
)
from adapter.model.kinds import OccurrenceKind
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import grammar_of
from adapter.syntax.parser import Node

_PATH = re.compile(r"([-^=@$]?)(\w+)")
_DOTTED = re.compile(r"\w+(?:\.\w+)+")
_CONTAINERS = (*nodes.SEQUENCES, "parenthesized_expression", "binary_operator")
_QUERYING = (*ROWS["labels_read"], *ROWS["labels_write"], *ROWS["labels_alias"], *ROWS["strings"])
_REFLECTION = ("getattr", "setattr", "hasattr", "delattr", "object")  # the last is `patch.object`
_FOR_PEOPLE = ("verbose_name", "verbose_name_plural", "label", "short_description", "description", "help_text")
_OVERRIDES = ("override_settings", "modify_settings")


class Word:
    """A label or a string, which may be a path like `-customer__name`, and the step of it that holds an offset."""

    def __init__(self, text: str, start: int, at: int) -> None:
        found = _PATH.fullmatch(text)
        self.text_start, self.at = start, at
        self.path = found[2].split("__") if found else [text]
        self.start, self.index = start + (len(found[1]) if found else 0), 0
        while self.index + 1 < len(self.path) and at >= self.start + len(self.path[self.index]) + 2:
            self.start += len(self.path[self.index]) + 2
            self.index += 1
        self.text, self.step, self.is_plain = text, self.path[self.index], len(self.path) == 1

    def placed(self, meanings: Meanings, kind: OccurrenceKind = "read") -> Meanings:
        return [meaning.moved(self.start)._replace(kind=kind) for meaning in meanings]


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


class Code:
    def __init__(self, project: Project, file: str) -> None:
        self._project, self._file = project, file
        self._names, self._classes, self._models = project.names, project.classes, project.models

    def _of(self, node: Node | None) -> Values:
        return self._project.inference.of(self._file, node) or UNKNOWN

    def _django_name(self, call: Node) -> str:
        return self._names.django_name(self._file, call.field("function"))

    def meanings(self, at: int) -> Meanings:
        """Empty where no rule applies."""
        node = self._names.node_at(self._file, at)
        if node.kind() == "string_content":
            string = node.ancestors()[0]
            text = nodes.string_of(string)
            return self._in_string(string, Word(text, parser.start(node), at)) if text else []
        if node.kind() != "identifier":
            return []
        parent, start = node.ancestors()[0], parser.start(node)
        kind, qualified = grammar_of(self._file).classify(node, parent)
        if parent.kind() == "keyword_argument" and qualified:
            call = nodes.call_of(parent)
            return self._label(call, Word(node.text(), start, at)) if call else []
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

    # Lookups

    def _lookup(self, roots: Values, word: Word, *, is_sure: bool) -> Meanings:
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

    def _in_method(self, call: Node, word: Word) -> Meanings:
        receiver = nodes.receiver(call)
        is_sure = nodes.called(call) in ROWS["telling"] or not word.is_plain or ".objects" in nodes.text_of(receiver)
        return self._lookup(self._of(receiver), word, is_sure=is_sure) if receiver else []

    def _in_expression(self, call: Node, word: Word) -> Meanings:
        roots = UNKNOWN if self._django_name(call) == "OuterRef" else self._root_of(call)
        return self._lookup(roots or UNKNOWN, word, is_sure=True)

    def _root_of(self, expression: Node, followed: tuple[str, ...] = ()) -> Values:
        """The rows that an expression like `Q(...)` is applied to."""
        inner = expression
        for outer in expression.ancestors():
            if outer.kind() == "call" and inner.kind() != "attribute":
                if self._django_name(outer) in EXPRESSIONS["shortcuts"]:
                    return self._project.inference.as_rows(self._of(nodes.argument(outer, 0)))
                if not self._django_name(outer) and nodes.called(outer) in _QUERYING:
                    return self._of(nodes.receiver(outer))
                if not self._django_name(outer) or self._django_name(outer) in MODELS["relations"]:
                    break
            elif outer.kind() in ("assignment", "augmented_assignment"):
                if (variable := outer.field("left")) and nodes.enclosing(outer, "function_definition"):
                    return self._roots_of_variable(variable, followed)
                owner = self._owner_of_option(outer)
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

    def _label(self, call: Node, word: Word) -> Meanings:
        name, method = self._django_name(call), nodes.called(call)
        if name in EXPRESSIONS["conditions"]:
            return [] if word.text == "then" else word.placed(self._in_expression(call, word))
        if name in EXPRESSIONS["shortcuts"]:
            roots = self._project.inference.as_rows(self._of(nodes.argument(call, 0)))
            return word.placed(self._lookup(roots, word, is_sure=True))
        if word.text.isupper() and (name in _OVERRIDES or nodes.text_of(call.field("function")) == "self.settings"):
            return word.placed(self._project.inference.attribute(frozenset({Opaque.SETTINGS}), word.text), "write")
        if name:
            return (
                word.placed([NOT_OURS]) if name.endswith(("Field", *MODELS["relations"], *ROUTES["declaring"])) else []
            )
        if word.text == "key" and method in ("sort", "sorted", "min", "max"):
            return word.placed([NOT_OURS])
        if method in ROWS["labels_read"]:
            return word.placed(self._in_method(call, word))
        if method in ROWS["labels_write"]:
            return word.placed(self._in_method(call, word), "write")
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
        return self._on_model(callee, word)

    def _on_model(self, model: Model, word: Word) -> Meaning:
        """A lookup, or any member of the model."""
        member = self._classes.member(model, word.step) if word.is_plain and isinstance(model, Declaration) else None
        return declared(member) if member else self._models.lookup(model, word.path[: word.index + 1])

    # Strings

    def _in_string(self, string: Node, word: Word) -> Meanings:
        given, how = _outermost(string)
        parent, found = given.ancestors()[0], list[Meaning]()
        if parent.kind() == "subscript" and given is string:
            found = word.placed(self._keyed(parent.field("value"), word))
        elif parent.kind() == "assignment":
            found = self._in_option(parent, word, how)
        elif parent.kind() == "dictionary_splat" and how == "key" and (call := nodes.call_of(parent)):
            found = self._label(call, word)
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
            return word.placed(self._in_expression(call, word))
        if name in MODELS["relations"] and not index:
            return self._model_named(word, self._names.class_around(self._file, call))
        if name == "prefetch_related_objects" and index:
            rows = (
                Rows(each.of) if isinstance(each, Instance) else each
                for each in items_of(self._of(nodes.argument(call, 0)))
            )
            return word.placed(self._lookup(frozenset(rows), word, is_sure=True))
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
            return word.placed(self._lookup(self._rows_of(receiver.field("object")), word, is_sure=False))
        if method in ROWS["strings"] or (method in ROWS["first_string"] and not index):
            return word.placed(self._in_method(call, word))
        if method in ("get", "pop", *FORMS["methods"]) and not index:
            return word.placed(self._keyed(receiver, word))
        if method == "assertFormError" and index == 1:
            return word.placed(self._forms(nodes.argument(call, 0), word))
        return []

    def _rows_of(self, node: Node | None) -> Values:
        """The rows of the model that an expression is, or is an instance of."""
        values = frozenset(each.of if isinstance(each, Instance) else each for each in self._of(node))
        return self._project.inference.as_rows(values)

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
            return word.placed(self._in_expression(call, word))
        if how == "key" and keyword in FORMS["data_arguments"]:
            found = self._posted(call, word) if method == "post" else self._forms(call.field("function"), word)
            return word.placed(found)
        if keyword in ROWS["field_arguments"] and method in (*ROWS["instance_methods"], *_QUERYING, "bulk_create"):
            receiver = nodes.receiver(call)
            owner = self._names.class_around(self._file, call) if nodes.called(receiver) == "super" else None
            roots = self._project.inference.as_rows(frozenset({owner})) if owner else self._rows_of(receiver)
            return word.placed(self._lookup(roots, word, is_sure=keyword == "update_fields"), "write")
        owner = self._names.class_around(self._file, call)
        model = self._project.inference.model_of(owner) if owner else None
        if model and owner and keyword == "source" and self._classes.role(owner) == "serializer":
            return self._attributes(model, word)
        if model and (name, keyword) == ("display", "ordering"):
            return word.placed([self._on_model(model, word)])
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

    def _owner_of_option(self, assignment: Node) -> Declaration | None:
        """The class that an assignment is an option of, by standing in its body or in that of its Meta."""
        option = self._names.declaration_of(self._file, assignment.field("left"))
        owner = self._names.owner(option) if option else None
        return self._names.owner(owner) if owner and owner.symbol.name == "Meta" else owner

    def _in_option(self, assignment: Node, word: Word, how: str) -> Meanings:
        owner, option = self._owner_of_option(assignment), nodes.text_of(assignment.field("left"))
        role = self._classes.role(owner)
        if nodes.last_name(assignment.field("left")) in ("verbose_name", "verbose_name_plural", "short_description"):
            return word.placed([NOT_OURS])
        if not owner or option not in FIELD_LISTS.get(role, ()) or option.endswith("fieldsets") != (how == "fieldset"):
            return []
        if how == "value" and option != "prepopulated_fields":
            return []
        model = owner if role == "model" else self._project.inference.model_of(owner)
        found = [self._on_model(model, word)] if model and option != "actions" else []
        own = self._classes.member(owner, word.text) if role not in ("model", "view") else None
        if own and (self._models.field(own) or role == "admin") and word.text not in FIELD_LISTS[role]:
            found = [declared(own), *(each for each in found if isinstance(each.target, Declaration))]
        elif found and found[0].target is Opaque.FOREIGN and role == "admin":
            return []  # perhaps a field of its form
        return word.placed(found)
