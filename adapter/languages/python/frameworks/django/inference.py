"""What an expression may hold. A type checker loses track at `objects`, at a relation and in a template.

A variable holds all that is ever assigned to it, so the order of statements plays no part.
"""

from collections.abc import Callable

from adapter.languages.python import nodes
from adapter.languages.python.frameworks.django.arguments import Arguments
from adapter.languages.python.frameworks.django.classes import UNRESOLVED, Classes
from adapter.languages.python.frameworks.django.fixpoint import Fixpoint
from adapter.languages.python.frameworks.django.hints import Hints
from adapter.languages.python.frameworks.django.models import Models
from adapter.languages.python.frameworks.django.names import Names, import_of, scope_of
from adapter.languages.python.frameworks.django.rules import EXPRESSIONS, ROWS
from adapter.languages.python.frameworks.django.settings import Settings
from adapter.languages.python.frameworks.django.values import (
    ANYTHING,
    FOREIGN,
    NOT_OURS,
    NOTHING,
    UNKNOWN,
    Instance,
    Library,
    Many,
    Meaning,
    Meanings,
    Model,
    Module,
    Opaque,
    Rows,
    Static,
    Value,
    Values,
    declared,
    is_vague,
    items_of,
    many,
    union,
    values_of,
)
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import grammar_of
from adapter.syntax.parser import Node

_LITERALS = ("string", "concatenated_string", "integer", "float", "true", "false", "comparison_operator")
_PARAMETERS = ("parameters", "typed_parameter", "default_parameter", "typed_default_parameter")
_KEEPS_ITEMS = ("list", "sorted", "reversed", "set", "tuple")
_HANDED_ROWS = ("admin", "serializer", "view")  # Django calls their methods with their model's rows
_CONTEXTS = ("context", "context_data")
_ADDING = ("append", "add", "insert", "extend", "update")


class Inference:
    def __init__(self, names: Names, classes: Classes, models: Models, settings: Settings) -> None:
        self._names, self._classes, self._models, self._settings = names, classes, models, settings
        # What `response.context[key]` holds, given a file, the response and the key. It rests on inference in turn.
        self.in_context: Callable[[str, Node, str], Values] = lambda *_: UNKNOWN
        self._settled = Fixpoint().settled
        self._hints, self._arguments = Hints(names, classes, models), Arguments(names, self.of)

    # Expressions

    def of(self, file: str, node: Node | None) -> Values:
        if node is None:
            return UNKNOWN
        match node.kind():
            case "identifier":
                return self._name(file, node)
            case "attribute":
                return values_of(self.attribute(self.of(file, node.field("object")), nodes.last_name(node)))
            case "call":
                return self._call(file, node)
            case "subscript":
                return self._indexed(file, node)
            case "parenthesized_expression" | "await" | "boolean_operator":
                return union(self.of(file, each) for each in nodes.parts(node))
            case "conditional_expression":
                return union(self.of(file, each) for each in nodes.parts(node)[::2])
            case "binary_operator":
                both = union(self.of(file, each) for each in nodes.parts(node))
                return both if all(isinstance(each, (Rows, Many)) for each in both) else UNKNOWN
            case "list" | "tuple" | "set":
                return many(union(self.of(file, each) for each in nodes.parts(node)))
            case "list_comprehension" | "set_comprehension" | "generator_expression":
                return many(self.of(file, node.field("body")))
            case "none":
                return NOTHING
        return FOREIGN if node.kind() in _LITERALS else UNKNOWN

    def _indexed(self, file: str, subscript: Node) -> Values:
        holder, index = subscript.field("value"), nodes.parts(subscript)[-1]
        response = holder.field("object") if holder and nodes.last_name(holder) in _CONTEXTS else None
        if response and (key := nodes.string_of(index)):
            return self._settled((file, parser.span(subscript)), lambda: self.in_context(file, response, key))
        if holder and nodes.called(holder) in ROWS["to_pair"] and index.text() == "0":
            return items_of(self.of(file, nodes.receiver(holder)))
        held = self.of(file, holder)
        return held if index.kind() == "slice" else items_of(held)

    def _name(self, file: str, name: Node) -> Values:
        bindings = self._names.bindings(file, name)
        return self._variable(file, bindings) if bindings else self._static(self._names.resolve(file, name))

    def _variable(self, file: str, bindings: list[Node]) -> Values:
        key = (file, parser.start(bindings[0]), len(bindings))
        return self._settled(key, lambda: union(self._bound(file, each) for each in bindings))

    def _static(self, found: Static | None) -> Values:
        if isinstance(found, Declaration) and found.symbol.kind in ("variable", "constant"):
            tree = self._names.tree(found.file)
            bindings = self._names.bound_in(found.file, tree, found.symbol.name)
            return (bindings and self._variable(found.file, bindings)) or UNKNOWN
        if found == Library("django.conf.settings"):
            return frozenset({Opaque.SETTINGS})
        return frozenset({found}) if found else UNKNOWN

    def _bound(self, file: str, name: Node) -> Values:
        """What one binding gives a name, or an attribute."""
        parent = name.ancestors()[0]
        if import_of(name):
            return self._static(self._names.imported(file, name))
        if parent.kind() in ("function_definition", "class_definition"):
            return self._static(self._names.declaration_of(file, name))
        if parent.kind() in _PARAMETERS:
            return self._parameter(file, name)
        if parent.kind() in ("for_statement", "for_in_clause"):
            return items_of(self.of(file, parent.field("right")))
        if parent.kind() == "assignment":
            hinted = self._hints.values(file, parent.field("type"))
            return (
                self._with_additions(file, name, self.of(file, parent.field("right"))) if is_vague(hinted) else hinted
            )
        if parent.kind() in ("augmented_assignment", "named_expression"):
            return self.of(file, nodes.parts(parent)[-1])
        if parent.kind() in ("pattern_list", "tuple_pattern") and nodes.is_same(nodes.parts(parent)[0], name):
            call = parent.ancestors()[0].field("right")
            if call and nodes.called(call) in ROWS["to_pair"]:
                return items_of(self.of(file, nodes.receiver(call)))
        return UNKNOWN

    def _with_additions(self, file: str, target: Node, values: Values) -> Values:
        """A list also holds what is put into it. Only a function's own variable shows all of that."""
        if not any(isinstance(each, Many) for each in values):
            return values
        function = nodes.enclosing(target, "function_definition") if target.kind() == "identifier" else None
        if not function:
            return values | UNKNOWN if Many(NOTHING) in values else values
        for call in parser.find_kinds(function, ["call"]):
            if nodes.called(call) in _ADDING and nodes.text_of(nodes.receiver(call)) == target.text():
                added = union(self.of(file, each) for each in nodes.positional(call)[-1:])
                values |= many(items_of(added) if nodes.called(call) in ("extend", "update") else added)
        return values

    def _parameter(self, file: str, name: Node) -> Values:
        parent, function = name.ancestors()[0], nodes.enclosing(name, "function_definition")
        hinted = self._hints.values(file, parent.field("type"))
        if not is_vague(hinted) or not function or not nodes.is_same(scope_of(name), function):
            return hinted
        method = self._names.declaration_of(file, function.field("name"))
        owner = method and self._names.owner(method)
        if owner and name.text() == "self":
            return self._hints.instance(owner)
        if owner and name.text() == "cls":
            return frozenset({owner})
        in_tests = grammar_of(file).is_test(file)
        if name.text() == "settings" and in_tests:  # pytest-django's fixture
            return frozenset({Opaque.SETTINGS})
        if name.text() == "request" and not in_tests:
            return frozenset({Opaque.REQUEST})
        is_handed = name.text() in ("obj", "queryset", "instance") and self._classes.role(owner) in _HANDED_ROWS
        if owner and is_handed and (model := self.model_of(owner)):
            return frozenset({Rows(model) if name.text() == "queryset" else Instance(model)})
        passed = self._arguments.passed(method, function, name) if method else UNKNOWN
        return hinted if Opaque.UNKNOWN in passed else passed

    # Calls

    def _call(self, file: str, call: Node) -> Values:
        function, name = call.field("function"), nodes.called(call)
        if function and function.kind() == "identifier" and name in _KEEPS_ITEMS:
            return many(items_of(self.of(file, nodes.argument(call, 0))))
        if not (receiver := nodes.receiver(call)):
            return union(self._result(file, call, each) for each in self.of(file, function))
        if nodes.called(receiver) == "super":
            owner = self._names.class_around(file, call)
            return self._inherited_call(owner, name) if owner else UNKNOWN
        found = []
        for value in self.of(file, receiver):
            if (known := self.method_result(value, name)) is not None:
                found.append(known)
            else:
                called = values_of(self.attribute(frozenset({value}), name))
                found += [self._result(file, call, each) for each in called]
        return union(found)

    def _inherited_call(self, owner: Declaration, name: str) -> Values:
        for base in self._classes.own_lineage(owner)[1:]:
            if method := self._names.own_member(base, name):
                return self.returned(method)
        if self._classes.role(owner) == "manager" and name in ROWS["to_rows"]:
            return self._hints.instance(owner)
        return self._of_library_method(owner, name) or UNKNOWN

    def _of_library_method(self, owner: Declaration, name: str) -> Values | None:
        model = self.model_of(owner) if name in ("get_queryset", "get_object", "save") else None
        if not model:
            return None
        return frozenset({Rows(model) if name == "get_queryset" else Instance(model)})

    def method_result(self, value: Value, name: str) -> Values | None:
        """The result of a method of Django's own."""
        if isinstance(value, Rows) and name in ROWS["to_rows"]:
            return frozenset({value})
        if isinstance(value, Rows) and name in ROWS["to_one"]:
            return items_of(frozenset({value}))
        if isinstance(value, Rows) and name in ("values", "values_list"):
            return frozenset({Rows(value.model, plain=True)})
        if isinstance(value, Many) and name in ("page", "get_page"):
            return frozenset({value})
        if isinstance(value, Instance) and isinstance(value.of, Declaration):
            return None if self._classes.member(value.of, name) else self._of_library_method(value.of, name)
        return None

    def _result(self, file: str, call: Node, callee: Value) -> Values:
        if isinstance(callee, Declaration):
            return self._hints.instance(callee) if callee.symbol.kind == "class" else self.returned(callee)
        if isinstance(callee, Library) and callee.is_model:
            return frozenset({Instance(callee)})
        name = callee.django_name if isinstance(callee, Library) else ""
        if name == "get_user_model":
            return frozenset({self._models.user})
        if name == "Paginator":
            return many(items_of(self.of(file, nodes.argument(call, 0, "object_list"))))
        if name in EXPRESSIONS["shortcuts"]:
            items = items_of(self.as_rows(self.of(file, nodes.argument(call, 0, "klass"))))
            return many(items) if "list" in name else items
        return UNKNOWN

    def as_rows(self, values: Values) -> Values:
        """Where a model may stand for all of its rows."""
        return frozenset(
            Rows(each) if isinstance(each, (Declaration, Library)) and self._models.is_model(each) else each
            for each in values
        )

    def returned(self, function: Declaration) -> Values:
        def compute() -> Values:
            definition = self._names.statement_of(function)
            hinted = self._hints.values(function.file, definition.field("return_type"))
            if not is_vague(hinted) or definition.find(kind="yield"):
                return hinted
            results = list(nodes.returned(definition))
            found = union(self.of(function.file, each) for each in results) if results else UNKNOWN
            return hinted if Opaque.UNKNOWN in found else found

        return self._settled(function, compute) if function.symbol.kind != "field" else UNKNOWN

    # Attributes

    def attribute(self, holders: Values, name: str) -> Meanings:
        return [self._attribute(holder, name) for holder in holders]

    def _attribute(self, holder: Value, name: str) -> Meaning:
        if isinstance(holder, Instance):
            return self._member(holder.of, name)
        if isinstance(holder, Declaration):
            return self._member(holder, name) if holder.symbol.kind == "class" else ANYTHING
        if isinstance(holder, Rows):
            return self._of_rows(holder, name)
        if isinstance(holder, Library) and holder.is_model:
            return self._member(holder, name)
        if isinstance(holder, (Library, Module)):
            found = self._names.member(holder, name)
            if isinstance(found, Declaration):
                return declared(found, self._static(found))
            # Any other library may be the project's own code, on a path that syntax does not show.
            is_known = isinstance(found, Module) or (isinstance(found, Library) and found.django_name)
            return Meaning(Opaque.FOREIGN if is_known else Opaque.UNKNOWN, self._static(found))
        if holder is Opaque.SETTINGS:
            setting = self._settings.named(name)
            return declared(setting) if setting else NOT_OURS
        if isinstance(holder, Many):
            return NOT_OURS._replace(values=frozenset({holder}) if name == "object_list" else UNKNOWN)
        if holder is Opaque.REQUEST:
            own = self._classes.declared_in(self._names.holding("Request"))
            typed = (each for each in own if any(base.name.endswith("Request") for base in each.symbol.bases))
            is_declared = any(self._classes.member(each, name) for each in typed)
            return Meaning(Opaque.UNKNOWN if is_declared else Opaque.FOREIGN, self._of_request(name))
        return NOT_OURS._replace(values=FOREIGN) if holder is Opaque.FOREIGN else ANYTHING

    def _of_rows(self, rows: Rows, name: str) -> Meaning:
        if not rows.model:
            return ANYTHING
        made_of = self._models.managers(rows.model).values() if isinstance(rows.model, Declaration) else []
        members = {member for own in made_of for each in own if (member := self._classes.member(each, name))}
        if len(members) == 1:
            member = members.pop()
            return declared(member, self._held(member))
        if name == "model":
            return NOT_OURS._replace(values=frozenset({rows.model}))
        return ANYTHING

    def _of_request(self, name: str) -> Values:
        if name == "user":
            return frozenset({Instance(self._models.user)})

        def assigned() -> Values:
            """By a middleware."""
            found = []
            for file, node in self._names.spelt(f"request.{name} = "):
                statement = nodes.enclosing(node, "assignment")
                if statement and not grammar_of(file).is_test(file):
                    found.append(self.of(file, statement.field("right")))
            return union(found) or UNKNOWN

        return self._settled(("request", name), assigned)

    def _member(self, owner: Model, name: str) -> Meaning:
        has_rows = self._models.is_model(owner) or isinstance(owner, Library)
        if has_rows and (made := self._models.attribute(owner, name)):
            return made
        if isinstance(owner, Library):
            return NOT_OURS if owner.django_name else ANYTHING
        if member := self._classes.member(owner, name):
            if self._models.is_model(owner) and member in self._models.managers(owner):
                return declared(member, frozenset({Rows(owner)}))
            return declared(member, self._held(member, owner))
        if name == "request" and self._classes.role(owner) == "view":
            return NOT_OURS._replace(values=frozenset({Opaque.REQUEST}))
        if name in ("object", "instance") and (model := self.model_of(owner)):
            return NOT_OURS._replace(values=frozenset({Instance(model)}))
        is_open = UNRESOLVED in self._classes.lineage(owner) or self._classes.member(owner, "__getattr__")
        if is_open or any(self._classes.member(each, name) for each in self._classes.descendants(owner)):
            return ANYTHING
        return NOT_OURS._replace(values=self._assigned_within(owner, name) or UNKNOWN)

    def _held(self, member: Declaration, owner: Declaration | None = None) -> Values:
        if member.symbol.kind == "property":
            return self.returned(member)
        if member.symbol.kind != "field" or not owner:
            return frozenset({member})
        own = self._names.node_at(member.file, member.symbol.at)
        in_class = NOTHING
        if "detached" not in member.symbol.flags:
            in_class = self._variable(member.file, [own])
        return in_class | self._assigned_within(owner, member.symbol.name)

    def _assigned_within(self, owner: Declaration, name: str) -> Values:
        """What the methods of a class, of its bases and of its subclasses assign to an attribute."""

        def compute() -> Values:
            found = []
            for file, symbol in (*self._classes.own_lineage(owner), *self._classes.descendants(owner)):
                for each in self._names.query.index.occurrences(self._names.query.view, file, name):
                    if each.kind == "write" and each.qualified and symbol.start <= each.at < symbol.end:
                        target = self._names.node_at(file, each.at).ancestors()[0]
                        if nodes.text_of(target.field("object")) in ("self", "cls"):
                            found.append(self._bound(file, target))
            return union(found)

        return self._settled((owner, name), compute)

    def model_of(self, owner: Declaration) -> Model | None:
        """The model that a form, a serializer, a view or an admin class is about."""
        role = self._classes.role(owner)
        if role in ("", "model", "manager"):
            return None
        given = self._classes.option(owner, "model") or self._classes.option(owner, "queryset")
        if given:
            values = self._settled(("model", owner), lambda: self.as_rows(self.of(*given)))
        else:
            values = self._registered_for(owner) if role == "admin" else NOTHING
        value = next(iter(values)) if len(values) == 1 else None
        return value.model if isinstance(value, Rows) else None

    def _registered_for(self, admin: Declaration) -> Values:
        found = []
        for decorator in nodes.decorators(self._names.statement_of(admin)):
            if nodes.called(decorator) == "register":
                found += [self.of(admin.file, each) for each in nodes.positional(decorator)]
        for file, node in self._names.spelt(admin.symbol.name):
            call = nodes.call_of(node)
            if call and nodes.called(call) == "register" and self._names.resolve(file, node) == admin:
                found.append(self.of(file, nodes.argument(call, 0)))
        return self.as_rows(union(found))
