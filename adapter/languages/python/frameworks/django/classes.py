"""The project's classes: their bases, their members, and what Django takes them for."""

import re

from adapter.languages.python import nodes
from adapter.languages.python.frameworks.django.names import Names, is_migration
from adapter.languages.python.frameworks.django.rules import ROLES
from adapter.languages.python.frameworks.django.values import Library, Model
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node

_COLUMN = re.compile(r"\w+\b[^=]*= models\.(?:\w+Field|ForeignKey)\(")
UNRESOLVED = Library("")  # a base that syntax cannot tell


class Classes:
    def __init__(self, names: Names) -> None:
        self._names = names
        self._lineages: dict[Declaration, list[Model]] = {}
        self._roles: dict[Declaration, str] = {}
        self._descendants: dict[Declaration, list[Declaration]] = {}

    def lineage(self, own: Declaration) -> list[Model]:
        """A class and its ancestors, each before its bases."""
        if own not in self._lineages:
            self._lineages[own] = [own]  # a class may have the name of its base
            line: list[Model] = [own]
            for base in self._bases(own):
                above = self.lineage(base) if isinstance(base, Declaration) else [base]
                line = [each for each in line if each not in above] + above
            self._lineages[own] = line
        return self._lineages[own]

    def _bases(self, own: Declaration) -> list[Model]:
        bases: list[Model] = []
        for node in nodes.parts(self._names.statement_of(own).field("superclasses")):
            if node.kind() == "keyword_argument" or node.text() == "object":
                continue
            found = self._names.resolve(own.file, node.field("value") if node.kind() == "subscript" else node)
            if isinstance(found, Library) or (isinstance(found, Declaration) and found.symbol.kind == "class"):
                bases.append(found)
            else:
                bases.append(UNRESOLVED)
        return bases

    def own_lineage(self, own: Declaration) -> list[Declaration]:
        return [each for each in self.lineage(own) if isinstance(each, Declaration)]

    def library_bases(self, own: Declaration) -> list[Library]:
        return [each for each in self.lineage(own) if isinstance(each, Library)]

    def role(self, own: Declaration | None) -> str:
        """A key of `roles` in the rules; empty for any other class."""
        if not own or own.symbol.kind != "class" or not own.symbol.bases or is_migration(own.file):
            return ""
        if own not in self._roles:
            bases = [base.django_name for base in self.library_bases(own)]
            role = next((role for role, ends in ROLES.items() if any(base.endswith(ends) for base in bases)), "")
            # Another library's model is known by the fields that the project adds to it.
            if not role and bases and any(map(self._declares_a_column, self.own_lineage(own))):
                role = "model"
            self._roles[own] = role
        return self._roles[own]

    def _declares_a_column(self, own: Declaration) -> bool:
        if "django.db" not in self._names.content(own.file):
            return False
        members = (each for each in self._names.outline(own.file).symbols if each.container == own.symbol.path)
        return any(each.kind == "field" and _COLUMN.match(each.signature) for each in members)

    def member(self, own: Declaration, name: str) -> Declaration | None:
        found = [member for each in self.own_lineage(own) if (member := self._names.own_member(each, name))]
        # An assignment to `self` in a subclass declares nothing new.
        return next((each for each in found if "detached" not in each.symbol.flags), found[-1] if found else None)

    def option(self, own: Declaration, name: str) -> tuple[str, Node] | None:
        """What a class or else its Meta assigns to a name, with the file of that."""
        for holder in (self.member(own, "Meta"), own):
            member = holder and holder.symbol.kind == "class" and self.member(holder, name)
            if member and "detached" not in member.symbol.flags and (value := self._names.assigned(member)):
                return member.file, value
        return None

    def declared_in(self, files: list[str]) -> list[Declaration]:
        found = ((file, each) for file in files if not is_migration(file) for each in self._names.outline(file).symbols)
        return [Declaration(file, symbol) for file, symbol in found if symbol.kind == "class"]

    def descendants(self, own: Declaration) -> list[Declaration]:
        if own not in self._descendants:
            found = [own]
            for parent in found:
                for each in self.declared_in(self._names.holding(parent.symbol.name)):
                    if each.symbol.bases and each not in found and parent in self.lineage(each):
                        found.append(each)
            self._descendants[own] = found[1:]
        return self._descendants[own]
