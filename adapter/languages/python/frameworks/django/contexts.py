"""What the Python code that renders a template gives it."""

import re
from typing import Literal

from adapter.languages.python import nodes
from adapter.languages.python.frameworks.django.names import scope_of
from adapter.languages.python.frameworks.django.project import Project
from adapter.languages.python.frameworks.django.routes import Routes
from adapter.languages.python.frameworks.django.rules import TEMPLATES
from adapter.languages.python.frameworks.django.values import (
    NOTHING,
    UNKNOWN,
    FormOf,
    Instance,
    Model,
    Rows,
    Values,
    many,
    union,
)
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import grammar_of
from adapter.syntax.parser import Node

# Which variables count: all, those that a generic view names after its model, or the others.
Sources = Literal["all", "default", "explicit"]

_DEPTH = 6
_DEFAULT_NAME = re.compile(rf"(\w+)/([a-z0-9_]+?)_(?:{'|'.join(TEMPLATES['view_suffixes'])})\.html")
_SUFFIXES = {
    "ListView": "list", "DetailView": "detail", "CreateView": "form", "UpdateView": "form",
    "DeleteView": "confirm_delete", "ArchiveIndexView": "archive",
}  # fmt: skip


class Contexts:
    def __init__(self, project: Project, sources: Sources) -> None:
        self._sources = sources
        self._project, self._names, self._classes = project, project.names, project.classes

    def variable(self, template: str, name: str) -> Values:
        """What the code that names a template gives it under a name. Nothing, where it plainly gives none."""
        found = [self._of_view(view, name) for view in self.views_by_default(template)]
        for file, node in self._names.spelt(template):
            string = node.ancestors()[0] if node.parent() else node
            if nodes.string_of(string) == template and not grammar_of(file).is_test(file):
                found.append(self._given_with(file, string, name))
        return union(found)

    def of_response(self, file: str, response: Node, name: str) -> Values:
        """What a view gives its templates, where a test's client asks for it by the name of its route."""
        found = []
        if response.kind() == "identifier":
            for binding in self._names.bindings(file, response):
                call = binding.ancestors()[0].field("right")
                address = nodes.argument(call, 0) if call and nodes.called(call) in ("get", "post") else None
                view = Routes(self._project).view_of(file, address)
                found.append(self._of_any_view(view, name) if view else UNKNOWN)
        return union(found) or UNKNOWN

    def _of_any_view(self, view: Declaration, name: str) -> Values:
        if view.symbol.kind == "class":
            return self._of_view(view, name) or UNKNOWN
        calls = parser.find_kinds(self._names.statement_of(view), ["call"])
        templates = (nodes.argument(call, 1) for call in calls if nodes.called(call) in TEMPLATES["renderers"])
        return union(self._given_with(view.file, each, name) for each in templates if each) or UNKNOWN

    def views_by_default(self, template: str) -> list[Declaration]:
        """The generic views that take a template by their model's name."""
        named = _DEFAULT_NAME.fullmatch(template)
        model = self._project.models.named(f"{named[1]}.{named[2]}") if named else None
        if not isinstance(model, Declaration):
            return []
        return [view for view in self.views_of(model) if self.default_template(view, model) == template]

    def views_of(self, model: Declaration) -> list[Declaration]:
        classes = self._classes.declared_in(self._names.holding(model.symbol.name))
        views = (each for each in classes if self._classes.role(each) == "view")
        return [view for view in views if self._project.inference.model_of(view) == model]

    def default_template(self, view: Declaration, model: Declaration) -> str:
        suffixes = (_SUFFIXES.get(base.django_name) for base in self._classes.library_bases(view))
        suffix = next(filter(None, suffixes), "")
        if not suffix or self._classes.member(view, "template_name"):
            return ""
        return f"{self._project.models.label(model)}/{model.symbol.name.lower()}_{suffix}.html"

    def _given_with(self, file: str, string: Node, name: str) -> Values:
        parent = string.ancestors()[0]
        if parent.kind() == "assignment" and nodes.text_of(parent.field("left")) == "template_name":
            option = self._names.declaration_of(file, parent.field("left"))
            if view := option and self._names.owner(option):
                heirs = (
                    each
                    for each in self._classes.descendants(view)
                    if self._classes.member(each, "template_name") == option
                )
                return union(self._of_view(each, name) for each in (view, *heirs))
        call = nodes.call_of(parent if parent.kind() == "keyword_argument" else string)
        if not call:
            return UNKNOWN
        if nodes.called(call) == "inclusion_tag" and (decorator := nodes.enclosing(call, "decorator")):
            return self._returned(file, decorator.ancestors()[0].field("definition"), name, 0)
        if self._names.django_name(file, call.field("function")) not in TEMPLATES["renderers"]:
            return UNKNOWN
        index = next((n for n, each in enumerate(nodes.positional(call)) if nodes.is_same(each, string)), 99)
        context = nodes.argument(call, index + 1, "context")
        return self._entry(file, context, name, 0) if context else NOTHING

    def _of_view(self, view: Declaration, name: str) -> Values:
        found = []
        for each in self._classes.own_lineage(view):
            if method := self._names.own_member(each, "get_context_data"):
                found.append(self._returned(method.file, self._names.statement_of(method), name, 0))
        if extra := self._classes.option(view, "extra_context"):
            found.append(self._entry(*extra, name, 0))
        if name == "view":
            found.append(frozenset({Instance(view)}))
        if name == "form" and (form := self._classes.option(view, "form_class")):
            made = self._names.resolve(*form)
            found.append(frozenset({Instance(made)}) if isinstance(made, Declaration) else UNKNOWN)
        return union([*found, self._generic(view, self._project.inference.model_of(view), name)])

    def _generic(self, view: Declaration, model: Model | None, name: str) -> Values:
        """What Django's own views give."""
        is_list = any(re.search("List|Archive", base.django_name) for base in self._classes.library_bases(view))
        own = self._classes.option(view, "context_object_name")
        given = ["object_list", "page_obj"] if is_list else ["object"]
        if own and self._sources == "default":
            return NOTHING
        if own:
            given.append(nodes.string_of(own[1]) or name)
        elif isinstance(model, Declaration) and self._sources != "explicit":
            given.append(model.symbol.name.lower() + ("_list" if is_list else ""))
        if name == "form" and model and self._classes.option(view, "fields"):
            return frozenset({FormOf(view)})
        if name not in given:
            return NOTHING if model and name != "form" else self._unless_declared(view, name)
        if not model:
            return UNKNOWN
        if name == "page_obj":
            return many(frozenset({Instance(model)}))
        return frozenset({Rows(model) if is_list else Instance(model)})

    def _unless_declared(self, view: Declaration, name: str) -> Values:
        """A view without a model may still make a form, or name an object after what its methods give."""
        if name == "form":
            return NOTHING if self._classes.option(view, "form_class") else UNKNOWN
        finds_objects = self._classes.member(view, "get_queryset") or self._classes.member(view, "get_object")
        return UNKNOWN if finds_objects else NOTHING

    # Dictionaries

    def _returned(self, file: str, function: Node | None, key: str, depth: int) -> Values:
        return (
            union(self._entry(file, each, key, depth + 1) for each in nodes.returned(function)) if function else UNKNOWN
        )

    def _entry(self, file: str, mapping: Node | None, key: str, depth: int) -> Values:
        """What a dictionary may hold under a key."""
        if self._sources == "default":
            return NOTHING
        if mapping is None or depth > _DEPTH:
            return UNKNOWN
        if mapping.kind() in ("dictionary", "dictionary_splat", "parenthesized_expression", "binary_operator"):
            return union(self._entry(file, each, key, depth) for each in nodes.parts(mapping))
        if mapping.kind() in ("pair", "keyword_argument"):
            label = mapping.field("name")
            own = label.text() if label else nodes.string_of(mapping.field("key"))
            if own is None:
                return UNKNOWN
            return self._project.inference.of(file, mapping.field("value")) if own == key else NOTHING
        if mapping.kind() == "identifier":
            return self._in_variable(file, mapping, key, depth + 1)
        if mapping.kind() != "call":
            return UNKNOWN
        if nodes.called(mapping) == "dict":
            return self._in_arguments(file, mapping, key, depth)
        if nodes.called(mapping) == "get_context_data" and nodes.called(nodes.receiver(mapping)) == "super":
            return NOTHING  # each base is read by itself
        callees = self._project.inference.of(file, mapping.field("function")) or UNKNOWN
        return union(
            self._returned(each.file, self._names.statement_of(each), key, depth)
            if isinstance(each, Declaration) and each.symbol.kind in ("function", "method")
            else UNKNOWN
            for each in callees
        )

    def _in_arguments(self, file: str, call: Node, key: str, depth: int) -> Values:
        return union(self._entry(file, each, key, depth) for each in nodes.parts(call.field("arguments")))

    def _in_variable(self, file: str, name: Node, key: str, depth: int) -> Values:
        bindings = self._names.bindings(file, name)
        scope = scope_of(bindings[0]) if bindings else None
        if not scope:
            return UNKNOWN
        found = [self._entry(file, each.ancestors()[0].field("right"), key, depth) for each in bindings]
        for spelt in parser.find(scope, {"kind": "identifier", "regex": f"^{name.text()}$"}):
            parent, above, *_ = spelt.ancestors()
            if parent.kind() == "subscript" and nodes.is_same(above.field("left"), parent):
                own = nodes.string_of(parent.field("subscript"))
                if own in (key, None):
                    found.append(self._project.inference.of(file, above.field("right")) if own else UNKNOWN)
            elif nodes.last_name(parent) == "update" and above.kind() == "call":
                found.append(self._in_arguments(file, above, key, depth))
        return union(found)

    def processed(self, name: str) -> Values:
        """What the project's context processors give every template."""
        found = []
        for file in self._project.settings.files:
            for listed in re.findall(r"""context_processors["']\s*:\s*[\[(]([^\])]*)""", self._names.content(file)):
                for path in re.findall(r"""["']([\w.]+)["']""", listed):
                    if isinstance(own := self._names.by_path(path, file), Declaration):
                        found.append(self._returned(own.file, self._names.statement_of(own), name, 0))
        return union(found)
