"""The code that may make Django run a view. A request whose address is not understood may be for any."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from adapter.core.uses import Key
from adapter.languages.python import nodes
from adapter.languages.python.frameworks.django.names import import_of
from adapter.languages.python.frameworks.django.project import Project
from adapter.languages.python.frameworks.django.rules import REQUESTS, ROUTES
from adapter.languages.python.frameworks.django.values import Library
from adapter.semantics.frameworks import Runner
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import grammar_of
from adapter.syntax.parser import Node

_CLIENT = re.compile(r"[cC]lient\w*|CLIENT\w*|assertRedirects")
_IMPORTS_FOR_TESTS = re.compile(r"\b(?:django|rest_framework)\.test\b|import .*\btest\b|\bpytest\b")
_RESOLVING = re.compile(r"(?<![\w.])resolve\(|\burls\.resolve\(|\bget_resolver\(")
_OTHER_WAY = re.compile("|".join((_RESOLVING.pattern, *REQUESTS["other_ways"])))
_STATIC_START = re.compile(r"\^?([\w/-]*)(?![?*{])")


class Address(NamedTuple):
    """With neither part, it may be any."""

    route: str = ""  # the name that is reversed
    path: str = ""


class Requests:
    def __init__(self, project: Project) -> None:
        self._query, self._names = project.query, project.names

    def for_view(self, view: Declaration, file: str, at: int) -> list[Runner] | None:
        """The requests that may run a view, if its use at an offset only routes it."""
        call = self._routing_call(view, file, at)
        if not call or not self._senders:
            return None
        name, found = nodes.string_of(nodes.keyword(call, "name")), []
        basename = nodes.string_of(nodes.keyword(call, "basename"))
        for address, senders in self._senders.items():
            if self._may_lead(address, call):
                asked = address.route.rpartition(":")[2]
                is_sure = asked == name or asked.startswith(f"{basename}-")
                found += [Runner(*sender, is_sure) for sender in senders]
        return found

    def for_any_view(self) -> list[Runner]:
        """Also the requests that a test makes up, to call a view itself."""
        made_up = ((file, parser.start(node)) for file, node in self._names.spelt("RequestFactory"))
        places = [key for own in self._senders.values() for key in own]
        places += [key for key in made_up if not self._is_import(*key)]
        return [Runner(*key, is_sure=False) for key in places]

    def _routing_call(self, view: Declaration, file: str, at: int) -> Node | None:
        """`path("a/", wrapper(view))` or `router.register("a", View)`, in the code of a module itself."""
        names = self._names
        name = names.node_at(file, at)
        if view.symbol.container or view.symbol.kind not in ("function", "class") or name.kind() != "identifier":
            return None
        if nodes.enclosing(name, "function_definition") or nodes.enclosing(name, "class_definition"):
            return None
        for call in (each for each in name.ancestors() if each.kind() == "call"):
            function, given = call.field("function"), nodes.argument(call, 1, "view")
            if view.symbol.kind == "function" and function and at < parser.end(function):
                return None  # it runs when the module is loaded
            if not given or not parser.start(given) <= at < parser.end(given):
                continue
            if names.django_name(file, function) in ROUTES["declaring"]:
                return None if nodes.called(given) == "include" else call
            if nodes.called(call) == "register" and self._is_router(file, nodes.receiver(call)):
                return call
        return None

    def _is_router(self, file: str, receiver: Node | None) -> bool:
        router = self._names.resolve(file, receiver)
        made = self._names.assigned(router) if isinstance(router, Declaration) else None
        if not isinstance(router, Declaration) or not made or made.kind() != "call":
            return False
        return self._names.django_name(router.file, made.field("function")) in REQUESTS["routers"]

    def _may_lead(self, address: Address, call: Node) -> bool:
        is_routers = nodes.called(call) == "register"
        if address.path:
            pattern = nodes.string_of(nodes.argument(call, 0)) or ""
            start = _STATIC_START.match(pattern) if "|" not in pattern else None
            return not start or start[1].strip("/") in address.path
        if not address.route:
            return True
        name = address.route.rpartition(":")[2]
        if name not in self._own_routes:
            # A router makes up its names, and so may a library, whose view may look at all the others.
            return is_routers or not (name.endswith(REQUESTS["made_up"]) or address.route.startswith("admin:"))
        given = nodes.keyword(call, "name")
        return given is not None and nodes.string_of(given) in (name, None) and not is_routers

    @cached_property
    def _own_routes(self) -> set[str]:
        """The names of the routes whose view is the project's or Django's own."""
        names, found = self._names, set()
        for file in names.holding("urlpatterns"):
            for call in parser.find_kinds(names.tree(file), ["call"]):
                name, given = nodes.string_of(nodes.keyword(call, "name")), nodes.argument(call, 1, "view")
                if name and given and names.django_name(file, call.field("function")) in ROUTES["declaring"]:
                    inner = [given, *parser.find_kinds(given, ["identifier", "attribute"])]
                    if any(self._is_known(file, each) for each in inner):
                        found.add(name)
        return found

    def _is_known(self, file: str, node: Node) -> bool:
        meant = self._names.resolve(file, node)
        if isinstance(meant, Library):
            return meant.name.startswith(("django.views.", "django.contrib.auth.views."))
        return isinstance(meant, Declaration)

    @cached_property
    def _senders(self) -> dict[Address, list[Key]]:
        query, found = self._query, defaultdict(list)
        for file in self._names.holding(""):
            content = self._names.content(file)
            is_for_tests = grammar_of(file).is_test(file) or _IMPORTS_FOR_TESTS.search(content)
            pattern = _OTHER_WAY if is_for_tests else _RESOLVING
            for spelt in pattern.finditer(content):
                if (
                    not self._is_import(file, spelt.start())
                    and query.index.stretch_at(query.view, file, spelt.start()) != "comments"
                ):
                    found[Address()].append((file, spelt.start()))
            if is_for_tests:
                for spelt in _CLIENT.finditer(content):
                    for address in self._addresses(file, spelt.start()):
                        found[address].append((file, spelt.start()))
        return found

    def _is_import(self, file: str, at: int) -> bool:
        return import_of(self._names.node_at(file, at)) is not None

    def _addresses(self, file: str, at: int) -> Iterator[Address]:
        """What is asked for at a word that may stand for a client."""
        name = self._names.node_at(file, at)
        if name.kind() != "identifier" or self._is_import(file, at):
            return
        parent = name.ancestors()[0]
        client = parent if parent.kind() == "attribute" and nodes.is_same(parent.field("attribute"), name) else name
        user, *above = client.ancestors()
        if name.text() == "assertRedirects" and user.kind() == "call":
            if nodes.text_of(nodes.keyword(user, "fetch_redirect_response")) != "False":
                yield self._address(file, nodes.argument(user, 1, "expected_url"))
        elif user.kind() == "attribute" and nodes.last_name(user) in ROUTES["handlers"] and above[0].kind() == "call":
            call = above[0]
            may_follow = nodes.text_of(nodes.keyword(call, "follow")) not in ("", "False") or any(
                each.kind() in ("dictionary_splat", "list_splat") for each in nodes.parts(call.field("arguments"))
            )
            is_plain = not may_follow and len(nodes.positional(call)) <= 2
            yield self._address(file, nodes.argument(call, 0, "path")) if is_plain else Address()
        elif not _sends_nothing(client, user):
            yield Address()

    def _address(self, file: str, given: Node | None) -> Address:
        if given is None:
            return Address()
        if given.kind() == "identifier":
            bound = self._names.bindings(file, given)
            statement = bound[0].ancestors()[0] if len(bound) == 1 else None
            is_local = statement and nodes.enclosing(statement, "function_definition")
            if (
                statement
                and is_local
                and statement.kind() == "assignment"
                and parser.end(statement) <= parser.start(given)
            ):
                return self._address(file, statement.field("right"))
        elif given.kind() == "binary_operator":
            if re.match(r"""f?["']\?""", nodes.text_of(given.field("right"))):
                return self._address(file, given.field("left"))
        elif given.kind() == "call":
            if self._names.django_name(file, given.field("function")) in ("reverse", "reverse_lazy"):
                return Address(route=nodes.string_of(nodes.argument(given, 0, "viewname")) or "")
        elif path := nodes.string_of(given):
            return Address(path=path) if "%" not in path.partition("?")[0] else Address()
        return Address()


def _sends_nothing(client: Node, user: Node) -> bool:
    """Whether a client is only made, named or set up there."""
    if user.kind() == "attribute":
        return nodes.last_name(user) in REQUESTS["setting_up"]
    if user.kind() == "call":
        statement = user.ancestors()[0]
        is_made = nodes.last_name(client)[:1].isupper() and statement.kind() == "assignment"
        return is_made and "client" in nodes.last_name(statement.field("left"))
    if user.kind() == "assignment":
        return nodes.is_same(user.field("left"), client)
    return user.kind() in ("parameters", "typed_parameter", "type", "function_definition", "class_definition")
