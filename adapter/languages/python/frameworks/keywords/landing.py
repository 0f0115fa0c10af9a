"""Follows a keyword from a call, through any `**kwargs` that pass it on, to the parameter or field that takes it."""

from typing import NamedTuple

from adapter.core.query import Query
from adapter.core.uses import Key
from adapter.languages.python import nodes
from adapter.languages.python.expressions import (
    class_around,
    classes_made_by,
    classes_of,
    copied_by,
    definition_of,
    library_name,
    member_of,
    named_by,
)
from adapter.languages.python.frameworks.keywords import records
from adapter.languages.python.variables import parameter_uses
from adapter.model.symbols import Mention
from adapter.semantics import overrides
from adapter.semantics.members import ancestry, members_of
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import mention
from adapter.syntax.parser import Node

Landings = frozenset[Key] | None  # the declarations that may take a keyword; None where that is not known

_PARTIALS = ("functools.partial", "functools.partialmethod")
_KEY_METHODS = ("get", "pop", "setdefault")
_HOPS = 8


class Passing(NamedTuple):
    """What a function does with one keyword in its `**kwargs`."""

    calls: list[Node]  # to which it hands them all
    keys: list[Mention]  # the strings by which it reads or sets that one
    is_plain: bool  # it does nothing else with them that could concern that one


def passing_in(query: Query, function: Declaration, keyword: str) -> Passing | None:
    """None for a function without `**kwargs`."""
    root = query.index.tree(query.view, function.file)
    last = nodes.parts(definition_of(query, function).field("parameters"))[-1:]
    name = nodes.parameter_name(last[0]) if last and last[0].text().startswith("**") else None
    if not name:
        return None
    calls, keys, is_plain = [], [], True
    for at in query.index.derived(query.view, function.file, parameter_uses, name.text()).get(parser.start(name), ()):
        parent = nodes.at(root, at).ancestors()[0]
        if parent.kind() == "dictionary_splat" and (call := nodes.call_of(parent)):
            calls.append(call)
        elif key := nodes.string_at(_key_in(parent)):
            if key.name == keyword:
                keys.append(key)
                is_plain &= nodes.last_name(parent) != "pop" and parent.ancestors()[0].kind() != "delete_statement"
        else:
            is_plain = False
    return Passing(calls, keys, is_plain)


def _key_in(use: Node) -> Node | None:
    """`"a"` of `kw["a"]`, `kw.get("a")` and `"a" in kw`."""
    if use.kind() == "subscript":
        return use.field("subscript")
    if use.kind() == "comparison_operator":
        return nodes.parts(use)[0]
    return nodes.argument(use.ancestors()[0], 0) if nodes.last_name(use) in _KEY_METHODS else None


def _joined(all_landings: list[Landings]) -> Landings:
    if not all_landings or None in all_landings:
        return None
    return frozenset(key for landings in all_landings for key in landings or ())


class Follower:
    def __init__(self, query: Query, keyword: str) -> None:
        self._query, self._keyword = query, keyword

    async def from_call(self, file: str, call: Node, made: Declaration | None = None, hops: int = _HOPS) -> Landings:
        """`made` is the class of `self` at the call, which decides what `super()` means."""
        query, callee = self._query, call.field("function")
        if not hops or not callee:
            return None
        if copied := await copied_by(query, file, call):
            return _joined([await self._field_of(each) for each in await classes_of(query, file, copied)])
        if await library_name(query, file, callee) in _PARTIALS:
            callee = nodes.argument(call, 0)
        return await self._into_callee(file, callee, made, hops - 1) if callee else None

    async def into_given(self, file: str, given: Node) -> Landings:
        """For an argument that names a function or a class."""
        named = await named_by(self._query, file, given)
        is_called = any(each.symbol.kind in ("function", "method", "class") for each in named)
        return await self._into_callee(file, given, None, _HOPS) if is_called else None

    async def _into_callee(self, file: str, callee: Node, made: Declaration | None, hops: int) -> Landings:
        query, name = self._query, nodes.last_name(callee)
        if nodes.called(callee.field("object")) == "super":
            owner = class_around(query, file, parser.start(callee))
            if not owner:
                return None
            made = made if made and owner in await ancestry(query, made, note_gaps=False) else owner
            if name == "__init__":
                return await self._into_class(made, hops, after=owner)
            method = await member_of(query, made, name, after=owner)
            return await self.into_function(method, made, hops) if method else None
        named = await named_by(query, file, callee)
        functions = [each for each in named if each.symbol.kind in ("function", "method")]
        if name == "__init__":
            return _joined([await self.into_function(each, made, hops) for each in named])
        if not functions:
            classes = await classes_made_by(query, file, callee)
            return _joined([await self._into_class(each, hops) for each in classes])
        for method in [each for each in functions if query.snapshot.in_project(each.file)]:
            functions += await overrides.overriding(query, method)
        return _joined([await self.into_function(each, None, hops) for each in functions])

    async def _into_class(self, made: Declaration, hops: int, after: Declaration | None = None) -> Landings:
        query = self._query
        order = await ancestry(query, made, note_gaps=False)
        for holder in order[order.index(after) + 1 :] if after in order else order:
            for member in await members_of(query, holder):
                if member.symbol.name in ("__init__", "__new__"):
                    return await self.into_function(member, made, hops)
            if await records.is_record(query, holder):
                return await self._field_of(holder)
        return None

    async def _field_of(self, record: Declaration) -> Landings:
        field = await records.field_for(self._query, record, self._keyword)
        return frozenset([(field.file, field.symbol.at)]) if field else None

    async def into_function(
        self, function: Declaration, made: Declaration | None = None, hops: int = _HOPS
    ) -> Landings:
        query = self._query
        parameters = nodes.parts(definition_of(query, function).field("parameters"))
        for parameter in reversed(parameters):
            name = nodes.parameter_name(parameter)
            if parameter.kind() == "positional_separator":
                break
            if name and name.text() == self._keyword and not parameter.text().startswith("*"):
                return frozenset([(function.file, mention(name).at)])
        passing = passing_in(query, function, self._keyword) if query.snapshot.in_project(function.file) else None
        if not passing or not passing.is_plain:
            return None
        return await self.onward(function, passing, made, hops)

    async def onward(
        self, function: Declaration, passing: Passing, made: Declaration | None = None, hops: int = _HOPS
    ) -> Landings:
        return _joined([await self.from_call(function.file, call, made, hops) for call in passing.calls])
