"""What a parameter holds, by the calls of its function."""

from collections.abc import Callable

from adapter.languages.python import nodes
from adapter.languages.python.frameworks.django.names import Names
from adapter.languages.python.frameworks.django.values import (
    UNKNOWN,
    Opaque,
    Values,
    union,
)
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node

_CALLS_FOLLOWED = 200


class Arguments:
    def __init__(self, names: Names, of: Callable[[str, Node | None], Values]) -> None:
        """`of` gives what an expression in a file may hold."""
        self._names, self._of = names, of

    def passed(self, function: Declaration, definition: Node, parameter: Node) -> Values:
        """What the project's calls give a parameter. Unknown unless each use of the function is a plain call."""
        marks = {nodes.last_name(each) for each in nodes.decorators(definition)}
        listed = nodes.parts(definition.field("parameters"))
        index = next(n for n, each in enumerate(listed) if parser.end(each) > parser.start(parameter))
        if function.symbol.kind not in ("function", "method") or marks - {"staticmethod", "classmethod"}:
            return UNKNOWN
        if any("splat" in each.kind() for each in listed[:index]):
            index = len(listed) + _CALLS_FOLLOWED  # only a keyword reaches it
        elif function.symbol.kind == "method" and "staticmethod" not in marks:
            index -= 1
        calls = self._calls_of(function)
        default = parameter.ancestors()[0].field("value")
        found = [self._of(function.file, default)] if default else []
        for file, call in calls:
            given = nodes.keyword(call, parameter.text()) or nodes.argument(call, index)
            if any("splat" in each.kind() for each in nodes.parts(call.field("arguments"))):
                return UNKNOWN
            if given:
                found.append(self._of(file, given))
        return union(found) if calls else UNKNOWN

    def _calls_of(self, function: Declaration) -> list[tuple[str, Node]]:
        """Empty if it may have others."""
        names, name, found = self._names, function.symbol.name, []
        spelt = [
            (file, each)
            for file in names.holding(name)
            for each in names.query.index.occurrences(names.query.view, file, name)
            if each.kind not in ("declaration", "import", "string")
        ]
        if len(spelt) > _CALLS_FOLLOWED:
            return []
        for file, each in spelt:
            node = names.node_at(file, each.at)
            if node.ancestors()[0].kind() == "keyword_argument" and each.qualified:
                continue
            callee = node.ancestors()[0] if each.qualified else node
            values = self._of(file, callee)
            if function in values and callee.ancestors()[0].kind() == "call":
                found.append((file, callee.ancestors()[0]))
            elif function in values or (Opaque.UNKNOWN in values and (each.qualified or not function.symbol.container)):
                return []
        return found
