"""For one name: what provides it, what requests it, and which of those pytest may join."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from adapter.core.spelling import Spelling
from adapter.core.uses import Key
from adapter.languages.python.conventions import PythonConventions
from adapter.languages.python.frameworks.pytest.layout import Home, Layout, Scope, encloses, scope_of_folder
from adapter.languages.python.pytest_settings import pytest_options
from adapter.model.symbols import CALLABLE_KINDS, Mention
from adapter.semantics.declarations import head_of
from adapter.syntax.declaration import Declaration

Region = tuple[str, int, int]  # a file, a start and an end

_HOOK = "pytest_generate_tests"
_STEP = re.compile(r"@(?:\w+\.)?(?:given|when|then|step)\(")
_USEFIXTURES = re.compile(r"(?m)^[\w.]*\busefixtures\s*=\s*(\[[^\]]*|.*(?:\n[ \t]+\S.*)*)")


@dataclass(eq=False)
class Provider:
    """A fixture under one name, or a name that `parametrize` gives values to."""

    file: str
    at: int  # where that name is spelt
    fixture: Declaration | None
    scopes: list[Scope]  # where it is offered; a mark has none, as it belongs to its tests
    is_sure: bool = True  # that pytest loads it

    @property
    def key(self) -> Key:
        return self.file, self.at


@dataclass(eq=False)
class Request:
    file: str
    at: int
    function: Declaration | None  # whose parameter it is; None for a string
    providers: list[Provider] = field(default_factory=list)  # all that may answer it, the nearest first
    is_sure: bool = True  # that pytest fills it

    @property
    def key(self) -> Key:
        return self.file, self.at


class Wirings:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._known: dict[str, Wiring] = {}

    def of(self, name: str) -> "Wiring":
        if name not in self._known:
            self._known[name] = Wiring(self, name)
        return self._known[name]

    def names_of(self, fixture: Declaration) -> list[str]:
        """By which tests request it."""
        if named := self.layout.facts(fixture.file).fixtures[fixture.symbol.at].named:
            return [named.name]
        return list(dict.fromkeys([fixture.symbol.name, *(home.name for home in self.layout.homes(fixture))]))

    def is_fixture(self, declaration: Declaration) -> bool:
        file, symbol = declaration
        return "fixture" in self.layout.content(file) and symbol.at in self.layout.facts(file).fixtures

    def owner_at(self, file: str, at: int) -> Declaration | None:
        """The innermost declaration around an offset that is no part of a function."""
        query = self.layout.query
        around = query.index.outline(query.view, file).around(at)
        own = [each for each in around if not each.is_in_body]
        return Declaration(file, own[-1]) if own else None

    def marks_of(self, test: Declaration, home: Home) -> list[Region]:
        """Where the marks of a test stand, also those that a variable or a helper holds."""
        return self.layout.query.memo(("marks", test.place, home.scope), lambda: self._marks_of(test, home))

    def _marks_of(self, test: Declaration, home: Home) -> list[Region]:
        bindings = self.layout.bindings
        found = [(each, each.symbol.at) for each in (test, *home.classes)]
        holders = [bindings.of(home.file).get("pytestmark")]
        holders += [member for each in home.classes for member in bindings.members(each.file, each.symbol.path)]
        found += [
            (each, each.symbol.end)
            for each in holders
            if isinstance(each, Declaration) and each.symbol.name == "pytestmark"
        ]
        for user, end in found:
            text = self.layout.content(user.file)[user.symbol.start : end]
            for dotted in dict.fromkeys(re.findall(r"(?<![\w.\"'])[^\W\d][\w.]*", text)):
                holder = bindings.resolve(dotted, user)
                if (
                    isinstance(holder, Declaration)
                    and self._holds_marks(holder)
                    and (holder, holder.symbol.end) not in found
                ):
                    found.append((holder, holder.symbol.end))
        return [(user.file, user.symbol.start, end) for user, end in found]

    def _holds_marks(self, declaration: Declaration) -> bool:
        file, symbol = declaration
        if symbol.kind == "class" or "parametrize" not in self.layout.content(file):
            return False
        if symbol.kind not in CALLABLE_KINDS:
            return True
        return "parametrize" in self.layout.content(file)[symbol.at : symbol.end]

    def requested_by(self, test: Declaration, home: Home) -> set[Declaration]:
        """The fixtures that may run for a test."""

        def compute() -> set[Declaration]:
            regions = [*self.marks_of(test, home), (test.file, test.symbol.start, test.symbol.end)]
            names, found = [*self._automatic, *self._names_in(regions)], set()
            for name in names:
                for provider in self.of(name).offered:
                    fixture = provider.fixture
                    if fixture and fixture not in found and any(encloses(each, home.scope) for each in provider.scopes):
                        found.add(fixture)
                        names += self._names_in([(fixture.file, fixture.symbol.start, fixture.symbol.end)])
            return found

        return self.layout.query.memo(("requested", test.place, home.scope), compute)

    def _names_in(self, regions: list[Region]) -> Iterator[str]:
        for file, start, end in regions:
            facts = self.layout.facts(file)
            asked = (*facts.lookups, *(each for own in facts.parameters.values() for each in own))
            yield from (each.name for each in asked if start <= each.at < end)

    @cached_property
    def _automatic(self) -> list[str]:
        layout, names = self.layout, list[str]()
        for file in layout.holding("autouse"):
            for at, fixture in layout.facts(file).fixtures.items():
                if fixture.autouse and (owner := self.owner_at(file, at)) and owner.symbol.at == at:
                    names += self.names_of(owner)
        for file in layout.configuration:
            names += pytest_options(layout.query, os.path.dirname(file)).words("usefixtures")
        return names


class Wiring:
    def __init__(self, wirings: Wirings, name: str) -> None:
        self.name = name
        self._wirings, self._layout, self._query = wirings, wirings.layout, wirings.layout.query
        self._files = [file for file in self._layout.holding(name) if Spelling(name).is_in(self._layout.content(file))]

    def _named(self, mentions: Iterable[Mention]) -> list[int]:
        return [each.at for each in mentions if each.name == self.name]

    # Providers

    @cached_property
    def offered(self) -> list[Provider]:
        """The fixtures, and what `pytest_generate_tests` gives."""
        layout, found = self._layout, list[Provider]()
        for file in self._files:
            if "fixture" in layout.content(file):
                found += self._fixtures_in(file)
            found += self._aliases_in(file)
        for provider in self._given:
            hook = self._wirings.owner_at(*provider.key)
            if hook and hook.symbol.name == _HOOK:
                provider.scopes = [home.scope for home in layout.homes(hook)] or [()]
                found.append(provider)
        return found

    def _fixtures_in(self, file: str) -> Iterator[Provider]:
        layout, outline = self._layout, self._query.index.outline(self._query.view, file)
        for at, (named, _) in layout.facts(file).fixtures.items():
            symbol = outline.symbol_at(at)
            if not symbol or (named or symbol).name != self.name:
                continue
            fixture = Declaration(file, symbol)
            homes = layout.homes(fixture)
            scopes = [home.scope for home in homes if named or home.name == self.name]
            if layout.has_computed_plugins and not symbol.container and layout.is_helper(file):
                scopes.append(())
            if homes or scopes or layout.is_in_a_suite(fixture):
                yield Provider(file, (named or symbol).at, fixture, scopes)
            else:  # a plugin that the command line names, or a fixture that a function makes
                yield Provider(file, (named or symbol).at, fixture, [()], is_sure=False)

    def _aliases_in(self, file: str) -> Iterator[Provider]:
        if not re.search(rf"\bas\s+{re.escape(self.name)}\b", self._layout.content(file)):
            return
        fixture = self._layout.bindings.of(file).get(self.name)
        if not isinstance(fixture, Declaration) or not self._wirings.is_fixture(fixture):
            return
        if fixture.symbol.name != self.name and self.name in self._wirings.names_of(fixture):
            scopes = [home.scope for home in self._layout.homes(fixture) if home.name == self.name]
            for at in self._named(each.alias for each in self._query.index.outline(self._query.view, file).aliases):
                yield Provider(file, at, fixture, scopes)

    @cached_property
    def _given(self) -> list[Provider]:
        files = (file for file in self._files if re.search("parametrize|given", self._layout.content(file)))
        return [Provider(file, at, None, []) for file in files for at in self._named(self._layout.facts(file).given)]

    @property
    def providers(self) -> list[Provider]:
        return list(dict.fromkeys([*self.offered, *self._given]))

    def _nearest(self, scope: Scope, but: Declaration | None = None) -> list[Provider]:
        depths = {
            provider: max((len(each) for each in provider.scopes if encloses(each, scope)), default=-1)
            for provider in self.offered
            if not but or provider.fixture != but
        }
        deepest = max(depths.values(), default=0)
        # The hook may pass over any test, and then a fixture answers.
        hooks = [each for each, depth in depths.items() if depth >= 0 and not each.fixture]
        if hooks:
            deepest = max((depth for each, depth in depths.items() if each.fixture), default=0)
        return hooks + [each for each, depth in depths.items() if each.fixture and depth == deepest >= 0]

    # Requests

    @cached_property
    def requests(self) -> list[Request]:
        layout, found = self._layout, list[Request]()
        for file in filter(layout.is_about_tests, self._files):
            facts, outline = layout.facts(file), self._query.index.outline(self._query.view, file)
            for at in self._named(facts.lookups):
                found.append(self._lookup(file, at))
            for at, parameters in facts.parameters.items():
                if (own := self._named(parameters)) and (symbol := outline.symbol_at(at)):
                    found += self._parameter(Declaration(file, symbol), own[0])
        for file in layout.configuration:
            listed = [each.span(1) for each in _USEFIXTURES.finditer(layout.content(file))]
            for at in Spelling(self.name).places(layout.content(file)):
                if any(start <= at < end for start, end in listed):
                    found.append(Request(file, at, None, self._around(scope_of_folder(os.path.dirname(file)))))
        return found

    def _parameter(self, function: Declaration, at: int) -> Iterator[Request]:
        file = function.file
        if self._wirings.is_fixture(function):
            yield Request(file, at, function, self._for_fixture(function))
        elif homes := self._layout.test_homes(function):
            is_open = any(self._has_open_mark(function, home) for home in homes)
            yield Request(file, at, function, self._for_test(function, homes), not is_open)
        elif _STEP.search(head_of(self._query, function)):
            yield Request(file, at, function, self._for_fixture(function), is_sure=False)
        elif self._may_be_handed_to_pytest(function):
            scope = scope_of_folder(file) if self._layout.is_test_module(file) else ()
            yield Request(file, at, function, self._around(scope), is_sure=False)

    def _may_be_handed_to_pytest(self, function: Declaration) -> bool:
        """Whether a decorator or a call may make a fixture or a test of a function that its file does not call."""
        query, (file, symbol) = self._query, function
        if any(each.kind == "call" for each in query.index.occurrences(query.view, file, symbol.name)):
            return False
        if symbol.name.startswith("test"):
            return True
        if re.search(rf"fixture(?:\([^()]*\))?\({re.escape(symbol.name)}\b", self._layout.content(file)):
            return True
        is_wrapped = symbol.at in self._layout.facts(file).wrapped and "local" not in symbol.flags
        return is_wrapped and PythonConventions().is_registered(query, function)

    def _has_open_mark(self, test: Declaration, home: Home) -> bool:
        regions = self._wirings.marks_of(test, home)
        return any(start <= at < end for file, start, end in regions for at in self._layout.facts(file).open_marks)

    def _lookup(self, file: str, at: int) -> Request:
        layout, owner = self._layout, self._wirings.owner_at(file, at)
        if owner and (self._wirings.is_fixture(owner) or owner.symbol.name == _HOOK):
            return Request(file, at, None, self._for_fixture(owner))
        if owner and (homes := layout.test_homes(owner)):
            return Request(file, at, None, self._for_test(owner, homes))
        if not layout.is_test_module(file):
            return Request(file, at, None, self._around(()))
        if not owner or (owner.symbol.kind != "class" and owner.symbol.name != "pytestmark"):
            return Request(file, at, None, self._around(scope_of_folder(file)))
        # A mark of a class or of a module.
        path = owner.symbol.path if owner.symbol.kind == "class" else owner.symbol.container
        members = layout.bindings.members(file, path) if path else []
        scopes = [home.scope for each in members for home in layout.homes(each)]
        scopes.append((*scope_of_folder(file), *filter(None, path.split("."))))
        found = (provider for scope in dict.fromkeys(scopes) for provider in self._around(scope))
        return Request(file, at, None, list(dict.fromkeys(found)))

    def _for_test(self, test: Declaration, homes: list[Home]) -> list[Provider]:
        found = (each for home in homes for each in self._given_to(test, home) or self._nearest(home.scope))
        return list(dict.fromkeys(found))

    def _given_to(self, test: Declaration, home: Home) -> list[Provider]:
        regions = self._wirings.marks_of(test, home) if self._given else []
        return [
            provider
            for provider in self._given
            if any(file == provider.file and start <= provider.at < end for file, start, end in regions)
        ]

    def _for_fixture(self, fixture: Declaration) -> list[Provider]:
        """A fixture gets what the test that it runs for would get. Under its own name, it gets what it overrides."""
        scopes = [home.scope for home in self._layout.homes(fixture)] or [()]
        if any(provider.fixture == fixture for provider in self.offered):
            found = [each for scope in scopes for each in self._nearest(scope, but=fixture)]
        else:
            found = [each for scope in scopes for each in self._around(scope)]
            found += [each for test, home in self._parametrized for each in self._overriding(fixture, test, home)]
        return list(dict.fromkeys(found))

    def _overriding(self, fixture: Declaration, test: Declaration, home: Home) -> list[Provider]:
        return self._given_to(test, home) if fixture in self._wirings.requested_by(test, home) else []

    @cached_property
    def _parametrized(self) -> list[tuple[Declaration, Home]]:
        """The tests to which a mark gives the name."""
        layout, files = self._layout, set[str]()
        for provider in self._given:
            holder = self._wirings.owner_at(*provider.key)
            files.add(provider.file)
            if holder and not layout.is_test_module(provider.file):
                files.update(layout.holding(holder.symbol.name))
        functions = (each for file in sorted(files) for each in layout.bindings.declarations(file))
        tests = ((each, home) for each in functions for home in layout.test_homes(each))
        return [(test, home) for test, home in tests if self._given_to(test, home)]

    def _around(self, scope: Scope) -> list[Provider]:
        """What any test within a scope may get."""
        within = (each for each in self.offered if any(encloses(scope, own) for own in each.scopes))
        return list(dict.fromkeys([*self._nearest(scope), *within]))

    def taken_within(self, scopes: list[Scope]) -> Key | None:
        """A provider or a request that a new fixture of this name would meet."""
        for provider in self.offered:
            if overlap(provider.scopes, scopes):
                return provider.key
        for request in self.requests:
            if request.function and not request.providers and overlap([scope_of_folder(request.file)], scopes):
                return request.key
        return None

    # Families

    def family(self, providers: Iterable[Provider]) -> list[Provider]:
        """With all that must keep the same name: what overrides them, what they override, and their alternatives."""
        found = list(dict.fromkeys(providers))
        alternatives = {frozenset(request.providers) for request in self.requests}
        for provider in found:
            related = {other for group in alternatives if provider in group for other in group}
            found += [
                other
                for other in self.providers
                if other not in found and (other in related or overlap(provider.scopes, other.scopes))
            ]
        return found


def overlap(some: list[Scope], others: list[Scope]) -> bool:
    return any(encloses(one, other) or encloses(other, one) for one in some for other in others)
