"""A word to which Spring or JPA gives a meaning, and the paths and class names that are made of such words."""

import re
from typing import Literal, NamedTuple

from adapter.languages.java.frameworks.spring.classes import Class, Classes, Type
from adapter.languages.java.frameworks.spring.syntax import Quoted

Access = Literal[
    "read",  # a property, through its getter
    "write",  # through its setter
    "bind",  # through both, as a form's field
    "error",  # as the field that a validation error is about
    "stored",  # as a persistent attribute
    "call",  # a method
    "type",  # the holder itself
    "attribute",  # an attribute of a view's model
    "parameter",  # a request's parameter that a handler takes by itself
    "nothing",  # a variable, an alias or a message's key
]
Types = frozenset[Type | None]  # what a value may be; None stands for anything
UNKNOWN: Types = frozenset([None])
_STEP = re.compile(r"\[[^\]]*\]|[A-Za-z_]\w*")


class Site(NamedTuple):
    """A place may have several, one for each type that it is used with."""

    word: Quoted
    access: Access
    holder: Type | None = None
    name: str = ""  # of the property, where the word spells it with a capital
    method: int = -1  # the offset of the method whose name holds the word


def element_of(types: Types) -> Types:
    return frozenset(holder and holder.element for holder in types)


class Sites:
    """Collects the sites of some files."""

    def __init__(self, classes: Classes) -> None:
        self.classes = classes
        self.found: list[Site] = []

    def add(self, word: Quoted, access: Access, holders: Types = UNKNOWN) -> None:
        self.found += [Site(word, access, holder) for holder in holders or UNKNOWN]

    def add_words(self, text: Quoted) -> None:
        """Adds a text in which no word is a symbol."""
        for word in re.finditer(r"\w+", text.text):
            self.add(text.group(word), "nothing")

    def step(self, word: Quoted, access: Access, holders: Types) -> Types:
        """Adds a property, and gives its types."""
        self.add(word, access, holders)
        return frozenset(self._type(holder, word.text) for holder in holders) or UNKNOWN

    def _type(self, holder: Type | None, name: str) -> Type | None:
        if holder and holder.is_container and name == "content":
            return holder
        return holder and self.classes.property(holder, name).type

    def path(self, path: Quoted, access: Access, holders: Types) -> Types:
        """Adds `a.b[0].c`. All but its last property are read. A query passes through collections."""
        steps = list(_STEP.finditer(path.text))
        last = next((step for step in reversed(steps) if step[0][0] != "["), None)
        for step in steps:
            if step[0][0] == "[":
                holders = element_of(holders)
                continue
            holders = self.step(path.group(step), access if step is last or access != "write" else "read", holders)
            if access == "stored":
                holders = frozenset(holder and (holder.element or holder) for holder in holders)
        return holders

    def class_name(self, name: Quoted) -> Class | None:
        """Adds the classes in a qualified name, of which a nested one has several."""
        found = None
        for word in re.finditer(r"\w+", name.text):
            if found := self.classes.qualified(name.text[: word.end()], name.file):
                self.add(name.group(word), "type", frozenset([Type.of(found)]))
        return found

    def class_type(self, name: Quoted) -> Types:
        found = self.class_name(name)
        return frozenset([Type.of(found)]) if found else UNKNOWN
