"""What the names at the top of a Python module stand for, as far as the root's sources show it."""

import os
import re
import sys
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from adapter.core.query import Query
from adapter.languages.python.grammar import module_path
from adapter.model.symbols import CALLABLE_KINDS, Mention
from adapter.semantics.testing.finder import Outlines, closest
from adapter.semantics.word_search import readable
from adapter.syntax.declaration import Declaration

# The outlines of all test files come from workers, so reading imports from a tree would parse each file again.
_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import\b[ \t]*(\((?:#.*|[^)#])*\)|(?:\\\r?\n|[^\n;#])*)",
    re.MULTILINE,
)


class Foreign(NamedTuple):
    """Something that an import names and no source declares: a module, or a name in a library."""

    module: str  # with the dots of a relative import
    name: str
    origin: str  # the file with the import

    @property
    def is_standard(self) -> bool:
        return self.module.partition(".")[0] in sys.stdlib_module_names

    @property
    def dotted(self) -> str:
        if self.name and not self.module.endswith("."):
            return f"{self.module}.{self.name}"
        return self.module + self.name


Bound = Declaration | Foreign
VARIABLES = ("variable", "constant", "field")


class Bindings(Outlines):
    """Follows imports without a server, as the search for tests starts none."""

    def __init__(self, query: Query) -> None:
        super().__init__(query)
        self._bases: dict[tuple[Declaration, Mention], Bound | None] = {}
        self._files: dict[tuple[str, str], str | None] = {}
        self._known: dict[str, dict[str, Bound]] = {}

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        """The files, by the last names of their modules."""

        def compute() -> dict[str, list[str]]:
            found = defaultdict(list)
            for file in self.query.snapshot.ending_in((".py",)):
                found[os.path.basename(module_path(file))].append(file)
            return dict(found)

        return self.query.per_listing("python modules", compute)

    def _imports(self, file: str) -> list[tuple[int, str, Foreign]]:
        """Each with its offset and the name that it binds."""
        kept, key = self.query.index.by_snapshot, (self.query.view.entry(file).digest, ("imports", file))
        found: list[tuple[int, str, Foreign]] | None = kept.get(key)
        if found is None:
            found = self._read_imports(file)
            kept.put(key, found, len(found) + 4)
        return found

    def _read_imports(self, file: str) -> list[tuple[int, str, Foreign]]:
        functions = [each.symbol for each in self.declarations(file) if each.symbol.kind in CALLABLE_KINDS]
        found = []
        for statement in _IMPORT.finditer(self.query.view.text(file).content):
            at, module = statement.start(2), statement[1]
            if any(each.start <= at < each.end for each in functions):
                continue
            for name, alias in re.findall(r"([\w.]+|\*)(?:[\s\\]+as[\s\\]+(\w+))?", re.sub("#.*", "", statement[2])):
                whole = name if alias else name.partition(".")[0]
                found.append((at, alias or whole, Foreign(module, name, file) if module else Foreign(whole, "", file)))
        return found

    def file_of(self, module: str, origin: str) -> str | None:
        if (module, origin) not in self._files:
            self._files[module, origin] = self._find_file(module, origin)
        return self._files[module, origin]

    def _find_file(self, module: str, origin: str) -> str | None:
        path = module.lstrip(".").replace(".", "/")
        if dots := len(module) - len(path):
            path = os.path.normpath(os.path.join(os.path.dirname(origin), "../" * (dots - 1), path))
        fitting = [file for file in self._modules.get(os.path.basename(path), ()) if file != origin]
        if dots:
            fitting = [file for file in fitting if module_path(file) == path]
        else:
            # Any folder may be on the path, but a package is so only by a setting, and never hides the library.
            tops = {file: f"/{module_path(file)}".rpartition(f"/{path}") for file in fitting}
            fitting = [file for file, (_, found, rest) in tops.items() if found and not rest]
            plain = [file for file in fitting if not self.query.view.exists(f"{tops[file][0]}/__init__.py"[1:])]
            fitting = plain if plain or Foreign(module, "", origin).is_standard else fitting
        return next(iter(readable(self.query, closest(fitting, origin))), None)

    def of(self, file: str) -> dict[str, Bound]:
        """A star import from a library has a key that starts with `*`."""
        if file not in self._known:
            names = self._known[file] = {}  # a cycle of imports sees what is bound so far, as in Python
            declared = ((each.symbol.at, each.symbol.name, each) for each in self.members(file))
            bindings: list[tuple[int, str, Bound]] = [*self._imports(file), *declared]
            for _, name, bound in sorted(bindings, key=lambda each: each[0]):
                if isinstance(bound, Declaration):
                    names[name] = bound
                elif name == "*":
                    source = self.file_of(bound.module, file)
                    names.update(self.of(source) if source else {f"*{bound.module}": bound})
                else:
                    found = self._followed(bound)
                    # A library's name is often the other branch of a `try`, and must not hide the project's.
                    if isinstance(found, Declaration) or name not in names:
                        names[name] = found
        return self._known[file]

    def _followed(self, imported: Foreign) -> Bound:
        source = self.file_of(imported.module, imported.origin) if imported.name else None
        return self.of(source).get(imported.name, imported) if source else imported

    def resolve(self, dotted: str, user: Declaration) -> Bound | None:
        """What a name means in the head of a declaration."""
        first, *rest = dotted.split(".")
        siblings = self.members(user.file, user.symbol.container)
        earlier = [each for each in siblings if each.symbol.name == first and each.symbol.at < user.symbol.start]
        found = earlier[-1] if earlier else self.of(user.file).get(first)
        if found == user:  # `class A(A)` extends the one that it imported
            imported = (each for _, name, each in self._imports(user.file) if name == first)
            found = next(map(self._followed, imported), None)
        for name in rest:
            if isinstance(found, Foreign):
                found = self._followed(Foreign(found.dotted, name, found.origin))
            elif found:
                inner = self.members(found.file, found.symbol.path)
                found = next((each for each in inner if each.symbol.name == name), None)
        return found

    def base(self, user: Declaration, base: Mention) -> Bound | None:
        """What a base's name stands for, also through `Base = other.Base`."""
        if (user, base) not in self._bases:
            self._bases[user, base] = None  # ends a cycle
            before = self.query.view.text(user.file).content[user.symbol.at : base.at]
            found = self.resolve(re.split(r"[^\w.]", before)[-1] + base.name, user)
            if isinstance(found, Declaration) and found.symbol.kind in VARIABLES and found.symbol.bases:
                found = self.base(found, found.symbol.bases[0])
            self._bases[user, base] = found
        return self._bases[user, base]

    def lineage(self, declaration: Declaration) -> list[Declaration]:
        """A class, and its ancestors in the project."""
        found = [declaration]
        for each in found:
            for base in each.symbol.bases:
                above = self.base(each, base)
                if isinstance(above, Declaration) and above.symbol.kind == "class" and above not in found:
                    found.append(above)
        return found
