"""Changes one file's paths and imports for the definitions that move."""

import re

from adapter.edits.refusals import refusal_at
from adapter.languages.scala.dialect import SCALA, import_paths
from adapter.languages.scala.index.symbols import symbols_at
from adapter.languages.scala.index.unrecorded import IMPLICIT
from adapter.languages.scala.move.plan import Member, Relocation, is_within, member_of, opened
from adapter.languages.scala.semanticdb import names
from adapter.model.symbols import Occurrence
from adapter.semantics.lookup import place_of
from adapter.syntax import parser
from adapter.syntax.parser import span
from lsp_clients.base.errors import Failure

_WILDCARD = re.compile(r"\.\s*(?:[_*]|given\b|\{[^}]*(?:[_*]|given)\s*\})")


class User:
    def __init__(self, relocation: Relocation, file: str) -> None:
        self.plan, self.mover, self.file = relocation, relocation.mover, file
        self.source, self.opened = self.mover.source(file), opened(self.mover, file)
        self.imports = SCALA.imports(self.source)
        self.needed: set[tuple[str, str]] = set()  # files, each with an import

    def update(self) -> set[tuple[str, str]]:
        plan, query, source = self.plan, self.mover.query, self.source
        header, gives = SCALA.header_end(source), self.file in plan.files
        words = {name for _, name in plan.homes} | {old.rpartition(".")[2] for old in plan.emptied}
        for spelt in source.occurrences:
            if spelt.at < header or spelt.kind == "declaration" or not (gives or spelt.name in words):
                continue
            symbols = symbols_at(query, plan.compiled, place_of(query, self.file, spelt.at))
            if not self.mover.force:
                plan.refuse_parting(self.file, spelt, symbols)
                self._refuse_capture(spelt, symbols)
            members = map(member_of, symbols) if symbols else self._by_spelling(spelt)
            if found := next((each for each in members if each and each[1] == spelt.name), None):
                self._follow(spelt, found)
        if not gives:
            return self.needed
        for symbol in plan.compiled.homes:
            # They serve the code of their package without being named.
            package, name = (plan.compiled.has(symbol, IMPLICIT) and member_of(symbol)) or ("", "")
            if package and package in self.opened and package not in plan.moving.values():
                self.needed.add((plan.to or self.file, f"import {self._path(package)}.{name}"))
        return self.needed

    def _refuse_capture(self, spelt: Occurrence, symbols: list[str]) -> None:
        """A package's own member hides those of outer packages and of Predef, and rivals a wildcard's."""
        plan, name, package = self.plan, spelt.name, self.plan.package_at(self.file, spelt.at)
        if spelt.qualified or spelt.kind == "import" or any(each.name == name for each in self.imports):
            return
        visible = self.opened if package is None else [package]
        arrives = any(
            own == name and new in visible and old not in self.opened for (old, own), new in plan.homes.items()
        )
        if not arrives and (package in self.opened or (package, name) not in plan.staying):
            return
        for symbol in symbols:
            member = member_of(symbol)
            if member:
                # _follow imports what the code saw through its old package.
                kept = member in plan.homes or member[0] in visible[-1:] or (package and member[0] in self.opened)
                hidden = member[1] == name and not kept
            else:
                of_object = names.name(symbol) == name != "apply" and names.owner(symbol).endswith(".")
                hidden = of_object and all(home.file != self.file for home, _ in plan.compiled.places(symbol))
            if hidden:
                message = f"{name} would come to mean something else. Rename one of them first"
                self.mover.refuse(message, [(self.file, spelt.at)])

    def _by_spelling(self, spelt: Occurrence) -> list[Member | None]:
        """The members that a name may mean which the compiler left no record of."""
        qualifier = self._qualifier(spelt)
        if qualifier:
            return [each for each in self.plan.homes if self._spells(qualifier, each[0])]
        return [*self.plan.homes, *(each for each in self.plan.staying if each[0] in self.opened)]

    def _spells(self, extent: tuple[int, int], package: str) -> bool:
        return f".{package}".endswith(f".{self.source.content[slice(*extent)].removeprefix('_root_.')}")

    def _follow(self, spelt: Occurrence, found: Member) -> None:
        plan, qualifier, end = self.plan, self._qualifier(spelt), spelt.at + len(spelt.name)
        home, whole = plan.homes.get(found, found[0]), ".".join(filter(None, found))
        imported = any(
            each.name == spelt.name and not self.source.indent_at(parser.start(each.statement)) for each in self.imports
        )
        if whole in plan.emptied:
            # Any other path is changed at the member that it leads to.
            if spelt.kind == "import" and _WILDCARD.match(self.source.content, end):
                self._put(qualifier[0] if qualifier else spelt.at, end, self._path(plan.emptied[whole]))
        elif qualifier and home != found[0]:
            self._retarget(spelt, qualifier, found[0], self._path(home))
        elif imported or (qualifier and self._spells(qualifier, home)):
            return  # with any other qualifier it is an extension method, which needs its import
        elif found in plan.homes or home in self.opened:
            self._keep_visible(spelt, home)
        elif (plan.package_at(self.file, spelt.at), spelt.name) in plan.staying and not self.mover.force:
            message = f"{spelt.name} would come to mean something else. Rename one of them first."
            raise refusal_at(self.mover.query, message, [(self.file, spelt.at)])

    def _put(self, start: int, end: int, text: str) -> None:
        self.mover.draft.replace(self.file, start, end, text)

    def _keep_visible(self, spelt: Occurrence, home: str) -> None:
        plan, package = self.plan, self.plan.package_at(self.file, spelt.at)
        readers = [(self.file, self.opened)] if package is None else [(plan.to or self.file, [package])]
        if package is None and plan.to and spelt.kind == "import" and self.file in plan.files:
            readers.append((plan.to, list(plan.moving.values())))  # the import is carried along
        for reader in (file for file, visible in readers if home not in visible):
            if home:
                name = self.source.nodes_around(spelt.at, spelt.at + 1)[0].text()
                self.needed.add((reader, f"import {self._path(home)}.{name}"))
            elif ("", spelt.name) in plan.staying | plan.homes.keys():
                raise Failure("unsupported", f"{spelt.name} is in no package, so it cannot be imported. Give it one.")

    def _path(self, package: str) -> str:
        """From the root, where a nearer name would hide its first part."""
        first, new = package.partition(".")[0], set(self.plan.moving.values())
        packages = {each for each, _ in self.plan.staying} | new
        hidden = any(is_within(each, f"{near}.{first}") for near in {*self.opened, *new} for each in packages)
        declared = any(each.name == first and each.kind == "declaration" for each in self.source.occurrences)
        return f"_root_.{package}" if hidden or declared else package

    def _qualifier(self, spelt: Occurrence) -> tuple[int, int] | None:
        around = self.source.nodes_around(spelt.at, spelt.at + 1)
        statement = next((each for each in around if each.kind() in ("import_declaration", "export_declaration")), None)
        if statement:
            path = next(each for each in import_paths(statement) if spelt.at < parser.end(each[-1]))
            before = [each for each in path if parser.end(each) <= spelt.at]
            return (parser.start(before[0]), parser.end(before[-1])) if before else None
        return span(around[1].named_children()[0]) if spelt.qualified else None

    def _retarget(self, spelt: Occurrence, qualifier: tuple[int, int], old: str, package: str) -> None:
        source = self.source
        imported = next((each for each in self.imports if span(each.item)[0] <= spelt.at < span(each.item)[1]), None)
        listed = imported.item.parent() if imported else None
        items = source.items(listed) if listed and listed.kind() == "namespace_selectors" else []
        leaving = [each for each in items if (old, (each.field("name") or each).text().strip("`")) in self.plan.homes]
        if not imported or not listed or len(leaving) == len(items) or old in self.plan.emptied:
            self._put(*qualifier, package)
        elif parser.start(leaving[0]) == parser.start(imported.item):
            start, moved = parser.start(imported.statement), ", ".join(each.text() for each in leaving)
            staying = ", ".join(each.text() for each in items if span(each) not in map(span, leaving))
            self._put(*span(listed), _selectors(staying))
            self._put(start, start, f"import {package}.{_selectors(moved)}\n{source.indent_at(start)}")


def _selectors(listed: str) -> str:
    return listed if listed.isidentifier() else f"{{{listed}}}"
