"""What a type hint says that a value is."""

from adapter.languages.python import nodes
from adapter.languages.python.frameworks.django.classes import Classes
from adapter.languages.python.frameworks.django.models import Models
from adapter.languages.python.frameworks.django.names import Names
from adapter.languages.python.frameworks.django.values import (
    FOREIGN,
    NOTHING,
    UNKNOWN,
    Instance,
    Library,
    Opaque,
    Rows,
    Values,
    many,
    union,
)
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node

_COLLECTIONS = ("list", "set", "frozenset", "sequence", "iterable", "iterator", "collection")
_PLAIN_TYPES = ("str", "int", "bool", "float", "bytes")


class Hints:
    def __init__(self, names: Names, classes: Classes, models: Models) -> None:
        self._names, self._classes, self._models = names, classes, models

    def instance(self, owner: Declaration) -> Values:
        if self._classes.role(owner) == "manager":
            return frozenset(map(Rows, self._models.managed_by(owner))) or frozenset({Rows(None)})
        return frozenset({Instance(owner)})

    def values(self, file: str, hint: Node | None) -> Values:
        if hint is None:
            return UNKNOWN
        parts = nodes.parts(hint)
        if hint.kind() in ("type", "binary_operator", "union_type", "type_parameter"):
            return union(self.values(file, each) for each in parts)
        if hint.kind() == "none":
            return NOTHING
        if hint.kind() in ("generic_type", "subscript"):
            outer, inner = nodes.last_name(parts[0]), union(self.values(file, each) for each in parts[1:])
            if outer in ("Optional", "Union"):
                return inner
            if outer.endswith(("QuerySet", "Manager")) and all(isinstance(each, Instance) for each in inner):
                return frozenset(Rows(each.of) for each in inner if isinstance(each, Instance))
            return many(inner) if outer.lower() in _COLLECTIONS else UNKNOWN
        if hint.text() in _PLAIN_TYPES:
            return FOREIGN
        found = self._names.resolve(file, hint)
        if isinstance(found, Declaration) and found.symbol.kind == "class":
            if "protocol" in found.symbol.flags:
                return UNKNOWN
            is_request = any(base.django_name == "HttpRequest" for base in self._classes.library_bases(found))
            return frozenset({Opaque.REQUEST}) if is_request else self.instance(found)
        name = found.django_name if isinstance(found, Library) else ""
        if name == "QuerySet":
            return frozenset({Rows(None)})
        if name.endswith("Request"):
            return frozenset({Opaque.REQUEST})
        return frozenset({Instance(found)}) if isinstance(found, Library) and found.is_model else UNKNOWN
