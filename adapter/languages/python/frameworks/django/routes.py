"""The names of routes, which a string declares and other strings use."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from adapter.core.uses import Key
from adapter.languages.python import nodes
from adapter.languages.python.frameworks.django.project import Project
from adapter.languages.python.frameworks.django.rules import ROUTES
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node

_APP_NAME = re.compile(r"""^app_name\s*=\s*["']([\w-]+)""", re.MULTILINE)
_NAME_ATTRIBUTES = ("url_name", "view_name")


class Route(NamedTuple):
    file: str
    at: int  # its name
    name: str
    namespace: str
    call: Node


class Routes:
    def __init__(self, project: Project) -> None:
        self._project, self._names = project, project.names

    def declared_by(self, file: str, string: Node) -> Route | None:
        name, given = nodes.string_of(string), string.parent()
        call = nodes.call_of(given) if given else None
        if not name or not call or not nodes.is_same(nodes.keyword(call, "name"), string):
            return None
        if self._names.django_name(file, call.field("function")) not in ROUTES["declaring"]:
            return None
        namespace = _APP_NAME.search(self._names.content(file))
        return Route(file, parser.start(nodes.parts(string)[1]), name, namespace[1] if namespace else "", call)

    def named(self, reference: str) -> list[Route]:
        """The routes that a name like "shop:order-detail" may reverse. Django tells them apart by their arguments."""
        *namespaces, name = reference.split(":")
        found = []
        if name:
            for file in self._names.holding("urlpatterns"):
                for spelt in re.finditer(rf"""(?<=["']){re.escape(name)}["']""", self._names.content(file)):
                    route = self.declared_by(file, self._names.node_at(file, spelt.start()).ancestors()[0])
                    if route and route.namespace == "".join(namespaces[-1:]):
                        found.append(route)
        return found

    def is_reference(self, file: str, string: Node) -> bool:
        """Whether Django reverses a string."""
        parent = string.ancestors()[0]
        if call := nodes.call_of(string):
            is_first = nodes.is_same(nodes.argument(call, 0), string)
            return is_first and self._names.django_name(file, call.field("function")) in ROUTES["using"]
        if parent.kind() == "keyword_argument":
            return nodes.text_of(parent.field("name")) in ROUTES["arguments"]
        if parent.kind() == "assignment":
            return nodes.text_of(parent.field("left")) in (*ROUTES["settings"], *ROUTES["arguments"])
        return False

    def is_compared(self, string: Node) -> bool:
        """Whether a string is compared with the name of the request's route."""
        comparison = nodes.enclosing(string, "comparison_operator")
        return comparison is not None and any(
            nodes.last_name(each) in _NAME_ATTRIBUTES for each in nodes.parts(comparison)
        )

    def passing(self, file: str, at: int) -> Iterator[Key]:
        """Where routes name the parameter of a view that is declared at an offset: in a pattern, or as an extra key."""
        parameter = self._names.node_at(file, at)
        listed = next((each for each in parameter.ancestors()[:2] if each.kind() == "parameters"), None)
        function = listed.parent() if listed else None
        view = self._names.declaration_of(file, function.field("name")) if function else None
        if not view:
            return
        if view.symbol.container:
            view = self._names.owner(view) if view.symbol.name in ROUTES["handlers"] else None
        if not view:
            return
        name = re.escape(parameter.text())
        spelt = re.compile(rf"""(?<=[<:]){name}(?=>)|(?<=["']){name}(?=["']\s*:)""")
        views = [view, *self._project.classes.descendants(view)] if view.symbol.kind == "class" else [view]
        for source in self._names.holding("urlpatterns"):
            for found in spelt.finditer(self._names.content(source)):
                call = nodes.enclosing(self._names.node_at(source, found.start()), "call")
                given = nodes.argument(call, 1, "view") if call else None
                if given and nodes.called(given) == "include":
                    is_passed = self._is_routed(views)  # an included route takes the outer one's values too
                else:
                    is_passed = given is not None and self._mentions(source, given, views)
                if is_passed:
                    yield source, found.start()

    def _is_routed(self, views: list[Declaration]) -> bool:
        names = self._names
        files = (
            file
            for file in names.holding("urlpatterns")
            if any(view.symbol.name in names.content(file) for view in views)
        )
        return any(
            self._mentions(file, given, views)
            for file in files
            for call in parser.find_kinds(names.tree(file), ["call"])
            if nodes.called(call) in ROUTES["declaring"] and (given := nodes.argument(call, 1, "view"))
        )

    def _mentions(self, file: str, expression: Node, views: list[Declaration]) -> bool:
        """A route's view may stand in a wrapper, as in `login_required(OrderView.as_view())`."""
        inner = [expression, *parser.find_kinds(expression, ["identifier", "attribute"])]
        return any(self._names.resolve(file, each) in views for each in inner)

    def view_of(self, file: str, address: Node | None) -> Declaration | None:
        """The view behind `reverse("name")`."""
        if address and address.kind() == "binary_operator":  # with a query
            address = address.field("left")
        if address and address.kind() == "identifier" and len(bound := self._names.bindings(file, address)) == 1:
            address = bound[0].ancestors()[0].field("right")
        given = nodes.argument(address, 0) if address and nodes.called(address) == "reverse" else None
        views = set()
        for route in self.named(nodes.string_of(given) or ""):
            view = nodes.argument(route.call, 1, "view")
            if view and nodes.called(view) == "as_view":
                view = nodes.receiver(view)
            views.add(self._names.resolve(route.file, view))
        found = views.pop() if len(views) == 1 else None
        return found if isinstance(found, Declaration) else None
