"""The modules of settings. A name that several of them assign is one setting."""

import re
from functools import cached_property

from adapter.languages.python.frameworks.django.names import Names
from adapter.languages.python.frameworks.django.values import Module
from adapter.syntax.declaration import Declaration

_TELLING = ("INSTALLED_APPS", "ROOT_URLCONF", "DATABASES")
_STAR_IMPORT = re.compile(r"^\s*from ([\w.]+) import \*", re.MULTILINE)


class Settings:
    def __init__(self, names: Names) -> None:
        self._names = names

    @cached_property
    def files(self) -> list[str]:
        """Those that assign a setting which every project has, and those joined to them by `import *`."""
        names = self._names
        found = sorted({file for word in _TELLING for file in names.holding(word) if self._assignment(file, word)})
        joins = []
        for file in names.holding("import *"):
            for source in _STAR_IMPORT.findall(names.content(file)):
                module = names.module(source, file)
                if isinstance(module, Module) and (imported := names.file_of(module)):
                    joins += [(file, imported), (imported, file)]
        for file in found:
            found += sorted({other for one, other in joins if one == file}.difference(found))
        return found

    def _assignment(self, file: str, name: str) -> Declaration | None:
        named = self._names.outline(file).named(name)
        return next((Declaration(file, each) for each in named if each.kind == "constant" and not each.container), None)

    def named(self, name: str) -> Declaration | None:
        """The first declaration of a setting, which stands for all."""
        if not name.isupper():
            return None
        return next(filter(None, (self._assignment(file, name) for file in self.files)), None)

    def first_of(self, declaration: object) -> Declaration | None:
        """The same, given any of its declarations."""
        if isinstance(declaration, Declaration) and declaration.symbol.kind == "constant":
            return self.named(declaration.symbol.name) if declaration.file in self.files else None
        return None
