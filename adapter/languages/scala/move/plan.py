"""Which definitions go to which package, and the ties that forbid it."""

import re
from functools import cached_property
from itertools import accumulate

from adapter.edits.refusals import refusal_at
from adapter.languages.jvm.packages import PackageMover
from adapter.languages.scala.semanticdb import names
from adapter.languages.scala.semanticdb.project import Compiled
from adapter.model.symbols import Occurrence
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node
from lsp_clients.base.errors import Failure

Member = tuple[str, str]  # a package, and a name in it
_UNNAMED = re.compile(r"\b(?:given|implicit|opaque|extension)\b")
_ACCESS = re.compile(r"\b(?:private|protected)\s*\[\s*(\w+)\s*\]")


def member_of(symbol: str) -> Member | None:
    """The package and name of a top-level symbol, or the constructor of one."""
    symbol = names.owner(symbol) if names.name(symbol) == "<init>" else symbol
    inner = [each.name for each in names.parts(symbol)[:-1] if each.mark != "/"]
    if not names.parts(symbol) or len(inner) > 1 or any(not each.endswith("package") for each in inner):
        return None
    return names.dotted(names.owner(symbol)), names.name(symbol)


def is_within(package: str, outer: str) -> bool:
    return f"{package}.".startswith(f"{outer}.")


def _enclosing(package: str, last: str) -> str:
    """What `private[last]` means in a package, if it means one."""
    return next(
        (each for each in accumulate(package.split("."), "{}.{}".format) if f".{each}".endswith(f".{last}")), ""
    )


def clauses(mover: PackageMover, file: str) -> list[Node]:
    return [each for each in mover.source(file).root.children() if each.kind() == "package_clause"]


def opened(mover: PackageMover, file: str) -> list[str]:
    """The packages whose members a file sees."""
    parts = ((each.field("name") or each).text() for each in clauses(mover, file))
    return list(accumulate(parts, "{}.{}".format)) or [""]


class Relocation:
    def __init__(self, mover: PackageMover, compiled: Compiled, moving: dict[Declaration, str], to: str | None) -> None:
        """`to` is the file that the definitions go to, unless their own files move."""
        self.mover, self.compiled, self.moving, self.to = mover, compiled, moving, to
        self.files = sorted({each.file for each in moving} | set(mover.new_packages))
        self.homes = {(mover.package(file), symbol.name): package for (file, symbol), package in moving.items()}
        self.staying = {found for each in compiled.homes if (found := member_of(each))} - self.homes.keys()

    @cached_property
    def emptied(self) -> dict[str, str]:
        """The packages that lose their last member, and where that goes."""
        held = {package for package, _ in self.staying}
        return {old: new for (old, _), new in self.homes.items() if old and old != new and old not in held}

    def package_at(self, file: str, at: int) -> str | None:
        """The new one of the code at an offset, if that moves."""
        held = (package for (own, each), package in self.moving.items() if own == file and each.start <= at < each.end)
        return self.mover.new_packages.get(file) or next(held, None)

    def refuse_ties(self) -> None:
        mover = self.mover
        for file in [*self.files, *[each for each in [self.to] if each in mover.sources and each]]:
            nested = any(each.field("body") for each in clauses(mover, file))
            if nested or mover.source(file).root.find(kind="package_object"):
                raise Failure("unsupported", f"{file} has a package object or a package with a body. Move it by hand.")
        for (file, symbol), package in self.moving.items():
            source, old = mover.source(file), mover.package(file)
            top = source.nodes_around(symbol.at, symbol.at + 1)[-2]
            if _UNNAMED.search(source.content, parser.start(top), symbol.at + len("given")):
                raise Failure("unsupported", f"{symbol.name} takes effect where nothing names it. Move it by hand.")
            if (package, symbol.name) in self.staying and package != old:
                raise Failure("refused", f"{package} already has a {symbol.name}. Rename one of them first.")
            if package != old:
                mover.note_other_languages(symbol.name)
            for found in _ACCESS.finditer(source.content, symbol.start, symbol.end):
                scope = _enclosing(old, found[1])
                if scope and not is_within(package, scope):
                    mover.refuse(f"{found[0]} ties the code to its package. Change it first", [(file, found.start())])

    def refuse_parting(self, file: str, spelt: Occurrence, symbols: list[str]) -> None:
        """Refuses to part a use from a declaration that only its own file or package may use."""
        mover, here = self.mover, self.package_at(file, spelt.at)
        for home, mark in (each for symbol in symbols for each in self.compiled.places(symbol)):
            there = self.package_at(home.file, mark.start)
            declared = mover.source(home.file).outline.symbol_at(mark.start) if there != here else None
            if not declared:
                continue
            head, package = home.text.content[declared.start : declared.at], there or mover.package(home.file)
            access = _ACCESS.search(head)
            scope = _enclosing(package, access[1]) if access else ""
            scope = package if not declared.container and "private" in declared.flags else scope
            sealed = self.to and file == home.file and spelt.kind == "inheritance" and "sealed" in head.split()
            if sealed or (scope and not is_within(here or mover.package(file), scope)):
                message = f"{spelt.name} is sealed or private, so it must stay with its use. Change that first."
                raise refusal_at(mover.query, message, [(file, spelt.at)])
