"""What an expression may hold, and what a word may mean, as far as Django's rules need to know."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from adapter.languages.python.frameworks.django.rules import PACKAGES
from adapter.model.kinds import OccurrenceKind
from adapter.syntax.declaration import Declaration


class Opaque(Enum):
    UNKNOWN = auto()
    FOREIGN = auto()  # nothing that the project declares
    VARIABLE = auto()  # of a template, from a context that may be made of some object's members
    REQUEST = auto()
    SETTINGS = auto()


@dataclass(frozen=True)
class Library:
    """A name that an import takes from outside the project. A library's model is one too."""

    name: str

    @property
    def django_name(self) -> str:
        """Its last part, if it is Django's."""
        return self.name.rpartition(".")[2] if self.name.partition(".")[0] in PACKAGES else ""

    @property
    def is_model(self) -> bool:
        """Whether it is one of Django's own, as `User` is."""
        module, _, name = self.name.rpartition(".")
        is_class = self.django_name[:1].isupper() and not name.endswith("Manager")
        return is_class and module.endswith(".models") and not module.startswith(("django.db", "django.forms"))


@dataclass(frozen=True)
class Module:
    path: str  # without an ending


Model = Declaration | Library
USER = Library("django.contrib.auth.models.User")


@dataclass(frozen=True)
class Instance:
    of: Model


@dataclass(frozen=True)
class Rows:
    """A queryset or a manager."""

    model: Model | None
    plain: bool = False  # its rows are dictionaries or tuples


@dataclass(frozen=True)
class FormOf:
    """The form that a generic view makes of its model."""

    view: Declaration


@dataclass(frozen=True)
class Many:
    items: "Values"


Static = Declaration | Library | Module  # what a name is by the imports alone
Value = Static | Instance | Rows | FormOf | Many | Opaque
Values = frozenset[Value]
UNKNOWN: Values = frozenset({Opaque.UNKNOWN})
FOREIGN: Values = frozenset({Opaque.FOREIGN})
NOTHING: Values = frozenset()


class Meaning(NamedTuple):
    """One reading of a name. A place means a declaration beyond doubt if all of its readings do."""

    target: Declaration | Opaque
    values: Values = UNKNOWN
    at: int = 0  # where the part that stands for the target starts: in the name, or once placed in the file
    word: str = ""  # that part
    kind: OccurrenceKind = "read"

    def moved(self, by: int) -> "Meaning":
        return self._replace(at=self.at + by)


Meanings = list[Meaning]
ANYTHING = Meaning(Opaque.UNKNOWN)
NOT_OURS = Meaning(Opaque.FOREIGN)


def declared(declaration: Declaration, values: Values = UNKNOWN, at: int = 0) -> Meaning:
    return Meaning(declaration, values, at, declaration.symbol.name)


def values_of(meanings: Meanings) -> Values:
    return frozenset(value for meaning in meanings for value in meaning.values)


def union(alternatives: Iterable[Values]) -> Values:
    return frozenset(value for values in alternatives for value in values)


def many(items: Values) -> Values:
    return frozenset({Many(items)})


def items_of(values: Values) -> Values:
    found: set[Value] = set()
    for value in values:
        if isinstance(value, Many):
            found |= value.items
        elif isinstance(value, Rows) and value.model and not value.plain:
            found.add(Instance(value.model))
        else:
            found.add(Opaque.UNKNOWN)
    return frozenset(found)


def is_vague(values: Values) -> bool:
    return Opaque.UNKNOWN in values or Rows(None) in values
