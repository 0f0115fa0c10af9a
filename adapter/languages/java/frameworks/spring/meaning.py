"""What a site means for one declaration."""

from typing import Literal

from adapter.core.spelling import Spelling
from adapter.core.uses import Key
from adapter.languages.java.frameworks.spring.classes import (
    ACCESSOR,
    Class,
    Classes,
    Member,
    Property,
    Type,
    property_name,
)
from adapter.languages.java.frameworks.spring.database import has_property_access
from adapter.languages.java.frameworks.spring.sites import Site
from adapter.semantics.ledger.naming import capital

# "shared": it is the declaration, but also another one, which a rename would leave as it is.
Verdict = Literal["use", "other", "shared", "unknown"]
# No class of the project stands behind a value of these types.
_CLOSED = frozenset(
    [
        "String",
        "Integer",
        "Long",
        "Double",
        "Boolean",
        "BigDecimal",
        "LocalDate",
        "LocalDateTime",
        "LocalTime",
        "Instant",
        "Date",
        "UUID",
        "Optional",
        "Page",
        "IterationStatus",
        "int",
        "long",
        "double",
        "boolean",
    ]
)
_EXPOSING = frozenset({"Data", "Value", "Getter", "Setter"})  # Lombok's
_ROLES = {"write": ("setter", "field"), "stored": ("field", "getter")}


def declaration_of(classes: Classes, site: Site) -> Class | Member | None:
    holder, name = site.holder, site.name or site.word.text
    if not holder or site.access == "nothing":
        return None
    if site.access == "type":
        return holder.declared
    if site.access == "call" and (methods := classes.methods(holder, name)):
        return methods[0][0]
    found = classes.property(holder, property_name(name) if site.access == "call" else name)
    roles = _ROLES.get(site.access, ("field",) if site.access in ("bind", "error") else ("getter", "field"))
    return next((member for role in roles for member in found.having(role)), next(iter(found.members), None))


def words_of_field(name: str) -> set[str]:
    """Lombok's getter of `isOpen` is `isOpen`, so that field's property is `open`."""
    return {name, property_name(name), *(prefix + capital(name) for prefix in ("get", "set", "is"))}


class Meaning:
    """For a field or a method. A field is renamed with the accessors of its own class."""

    def __init__(self, classes: Classes, member: Member, family: set[Key]) -> None:
        self._classes, self._member, self._family = classes, member, family | {member.key}
        self.words = {member.name, member.property_name}
        if member.role == "field":
            self.words |= words_of_field(member.name)

    def spelling(self, site: Site) -> tuple[int, Spelling]:
        """The part of a site that stands for the member."""
        _, at, word = site.word
        if site.name:
            return at, Spelling(word, respelt=lambda name: capital(self._as_property(name)))
        if word == self._member.name:
            return at, Spelling(word)
        if self._member.role == "field" and (accessor := ACCESSOR.fullmatch(word)):
            return at + accessor.start(2), Spelling(accessor[2], respelt=capital)
        return at, Spelling(word, respelt=property_name)

    def _as_property(self, name: str) -> str:
        return name if self._member.role == "field" else property_name(name)

    def verdict(self, site: Site) -> Verdict:
        holder, name = site.holder, site.name or site.word.text
        if site.access == "attribute" and site.word.file.endswith(".java"):
            return self._untyped(site)  # an annotation's expression has no model
        if site.access in ("nothing", "attribute", "type"):
            return "other"
        if not holder or not holder.declared:
            return "other" if holder and holder.name in _CLOSED else self._untyped(site)
        if site.access == "call":
            return self._called(site, holder)
        found = self._classes.property(holder, name)
        if not found.members:
            is_method = any(method.key in self._family for method, _ in self._classes.methods(holder, name))
            return "shared" if is_method else self._untyped(site)
        if self._member.role == "field":
            return self._of_field(site, holder, found)
        return self._of_accessor(site, holder, found)

    def _untyped(self, site: Site) -> Verdict:
        """Whether a site can mean the member on some object."""
        member, marks = self._member, self._member.owner.annotations.keys() | self._member.annotations.keys()
        if site.access == "call" and member.is_method:
            return "unknown" if site.word.text == member.name else "other"
        if member.role == "field":
            is_hidden = "private" in member.node.text().split() and not marks & _EXPOSING
            has_accessor = len(self._classes.property(Type.of(member.owner), member.name).members) > 1
            return "other" if is_hidden and not has_accessor and site.access != "stored" else "unknown"
        skips = {"getter": ("write",), "setter": ("read", "error", "stored"), "method": ("write", "stored", "bind")}
        return "other" if site.access in skips[member.role] else "unknown"

    def _called(self, site: Site, holder: Type) -> Verdict:
        name = site.word.text
        methods = [method for method, _ in self._classes.methods(holder, name)]
        if self._member.role == "field":
            found = self._classes.property(holder, property_name(name))
            if methods and not any(method.role in ("getter", "setter") for method in methods):
                return "other"
            return self._of_field(site, holder, found) if found.members else self._untyped(site)
        ours = [method.key in self._family for method in methods]
        if not methods:
            return "other" if self._classes.property(holder, property_name(name)).members else self._untyped(site)
        if not any(ours):
            return "other"
        is_overloaded = len({(method.owner, method.name) for method in methods}) < len(methods)
        return "shared" if is_overloaded else "use"

    def _of_field(self, site: Site, holder: Type, found: Property) -> Verdict:
        owner = self._member.owner
        if self._member not in found.members:
            inherited = [base.declared for base in self._classes.ancestry(Type.of(owner))]
            return "shared" if holder.declared in inherited and not found.having("field") else "other"
        if site.access == "stored" and not has_property_access(self._classes, holder.declared or owner):
            return "use"
        goes_along = all(member.owner is owner and "Override" not in member.annotations for member in found.members)
        return "use" if goes_along and len(found.having("setter")) < 2 else "shared"

    def _of_accessor(self, site: Site, holder: Type, found: Property) -> Verdict:
        role = self._member.role
        if not any(member.key in self._family for member in found.members):
            return "other"
        if site.access == "stored":
            is_field = found.having("field") and not has_property_access(
                self._classes, holder.declared or self._member.owner
            )
            return "other" if is_field else "shared"
        if site.access == "read":
            return "use" if role == "getter" else "other"
        if site.access == "write":
            if role == "setter":
                return "use" if all(setter.key in self._family for setter in found.having("setter")) else "shared"
            return "other" if found.having("setter") else "shared"
        return "other" if (site.access, role) == ("error", "setter") else "shared"
