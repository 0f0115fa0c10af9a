"""The project's own tags and filters."""

import os
import re
from functools import cached_property
from typing import NamedTuple

from adapter.languages.python import nodes
from adapter.languages.python.frameworks.django.project import Project
from adapter.languages.python.frameworks.django.rules import TEMPLATES
from adapter.languages.python.frameworks.django.values import ANYTHING, NOT_OURS, UNKNOWN, Meaning, Meanings
from adapter.languages.python.grammar import module_path
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node


class Registered(NamedTuple):
    function: Declaration
    file: str  # of its library
    name: str
    how: str  # the method of `Library`
    is_named: bool  # by a string, so that its function's name is free


class Tags:
    def __init__(self, project: Project) -> None:
        self._project, self._names = project, project.names

    @cached_property
    def all(self) -> list[Registered]:
        found = []
        for file in self._names.holding("Library("):
            for node in parser.find_kinds(self._names.tree(file), ["attribute"]):
                if nodes.last_name(node) in ("filter", *TEMPLATES["tags"]) and self._is_library(file, node):
                    found += self._registered(file, node)
        return found

    def _is_library(self, file: str, method: Node) -> bool:
        holder = self._names.resolve(file, method.field("object"))
        made = self._names.assigned(holder) if isinstance(holder, Declaration) else None
        return nodes.called(made) == "Library"

    def _registered(self, file: str, method: Node) -> list[Registered]:
        how, parent = nodes.last_name(method), method.ancestors()[0]
        call = parent if parent.kind() == "call" else None
        given = nodes.keyword(call, "name") if call else None
        if call and not given and how in ("filter", "tag") and nodes.string_of(nodes.argument(call, 0)):
            given = nodes.argument(call, 0)
        function: object = None
        if decorated := nodes.enclosing(method, "decorator"):
            definition = decorated.ancestors()[0].field("definition")
            function = self._names.declaration_of(file, definition.field("name") if definition else None)
        elif call:
            outer = call.ancestors()[0]  # as in `register.inclusion_tag("a.html")(show)`
            arguments = nodes.positional(outer if outer.kind() == "call" else call)
            function = self._names.resolve(file, arguments[-1] if arguments else None)
        if not isinstance(function, Declaration) or (given and not nodes.string_of(given)):
            return []
        return [Registered(function, file, nodes.string_of(given) or function.symbol.name, how, bool(given))]

    def of(self, function: Declaration) -> list[Registered]:
        return [each for each in self.all if each.function == function]

    def meanings(self, name: str, content: str, *, kind: str) -> Meanings:
        """What a "tag", a "filter" or a name to "load" means in a template's text."""
        found = []
        for each in self.all:
            prefix = "end" if each.how == "simple_block_tag" and name == f"end{each.name}" else ""
            if name == prefix + each.name and kind in ("load", "filter" if each.how == "filter" else "tag"):
                found.append((each, Meaning(each.function, UNKNOWN, len(prefix), each.name, "call")))
        loaded = [meaning for each, meaning in found if self._is_loaded(each.file, content)]
        if loaded or not found:
            return loaded or [NOT_OURS]
        return [ANYTHING, *(meaning for _, meaning in found)]

    def _is_loaded(self, library: str, content: str) -> bool:
        name = os.path.basename(module_path(library))
        if re.search(rf"\{{%\s*load\b[^%]*\b{re.escape(name)}\b", content):
            return True
        path = ".".join(module_path(library).split("/")[-2:])
        builtins = re.compile(rf"""builtins["']\s*:\s*[\[(][^\])]*\b{re.escape(path)}["']""")
        return any(builtins.search(self._names.content(file)) for file in self._project.settings.files)
