"""What php-lsp leaves out: variables, the other side of a promoted property, and the names in doc comments."""

import re

from adapter.core.uses import Key, Subject, Use, Uses
from adapter.languages.php.namespaces import qualified_types
from adapter.languages.php.variables import GLOBAL, scopes
from adapter.model.symbols import TYPE_KINDS
from adapter.semantics import parameters
from adapter.semantics.declarations import outline_of
from adapter.semantics.lookup import offset_of, place_of
from adapter.semantics.server.semantics import ServerSemantics
from adapter.semantics.word_search import sources_spelling
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import WORD
from lsp_clients.base.positions import Place

# A tag and its type, which has spaces only within brackets or around a bar.
_TYPE_IN_TAG = re.compile(
    r"@(?:\w+-)?(?:param|return|var|throws|extends|implements|use|mixin|see|covers|property[-\w]*|template \w+ of) +"
    r"((?:[<{(][^\n]*[>})]| *\| *|[^\s*])+)"
)


class PhpSemantics(ServerSemantics):
    def _variable_at(self, place: Place) -> tuple[int, list[int]] | None:
        """Its scope, and all its offsets."""
        query, at = self.query, offset_of(self.query, place)
        content = query.view.text(place.file).content
        at += content.startswith("$", at)
        word = WORD.match(content, at)
        if not word or not content.endswith("$", 0, at):
            return None
        found = query.index.derived(query.view, place.file, scopes, word[0].partition("$")[0])
        return (found[at], sorted(other for other in found if found[other] == found[at])) if at in found else None

    async def definitions(self, places: list[Place]) -> dict[Place, list[Place]]:
        found = {}
        for place in places:
            if variable := self._variable_at(place):
                found[place] = [place_of(self.query, place.file, variable[1][0])]
        served = await super().definitions([place for place in places if place not in found])
        return found | {place: targets or await self._qualified_type(place) for place, targets in served.items()}

    async def _qualified_type(self, place: Place) -> list[Place]:
        query, found = self.query, []
        full = query.index.derived(query.view, place.file, qualified_types).get(offset_of(query, place))
        if not full:
            return []
        package, _, name = full.rpartition(".")
        for file in sources_spelling(query, query.spec(place.file), name):
            outline = await outline_of(query, file)
            if outline.package == package:
                found += [Declaration(file, own).place for own in outline.named(name) if own.kind in TYPE_KINDS]
        return found

    async def uses(self, subject: Subject, *, whole_family: bool) -> Uses:
        uses, declaration = await super().uses(subject, whole_family=whole_family), subject.declaration
        if not declaration:
            await self._add_variables(subject, uses, whole_family=whole_family)
        elif declaration.symbol.kind in TYPE_KINDS:
            await self._add_doc_types(declaration, uses)
        for member in uses.family:
            if "detached" in member.symbol.flags and self.query.snapshot.in_project(member.file):
                await self._add_as_parameter(member, uses)
        uses.possible = [use for use in uses.possible if use[:2] not in uses.found]
        return uses

    async def _add_variables(self, subject: Subject, uses: Uses, *, whole_family: bool) -> None:
        query, name, homes = self.query, subject.name, subject.places[:1]
        if not self._variable_at(homes[0]):
            return
        if function := await parameters.function_of(query, subject):
            homes += await parameters.counterparts(query, function, name, whole=whole_family)
        uses.found = {key: use for key, use in uses.found.items() if not self._variable_at(place_of(query, *key))}
        for home in homes:
            self._add_variable(home, name, uses)
        declared = (homes[0].file, offset_of(query, homes[0]))
        uses.found[declared] = Use(*declared, "declaration")

    def _add_variable(self, home: Place, name: str, uses: Uses) -> None:
        query, file = self.query, home.file
        scope, offsets = self._variable_at(home) or (0, [])
        for spelt in query.index.occurrences(query.view, file, name):
            if spelt.at in offsets:
                uses.found.setdefault((file, spelt.at), Use(file, spelt.at, spelt.kind))
        if scope == GLOBAL:
            query.gap("implicit", f"${name}", "it is global, so other files may use it")
            return
        content = query.view.text(file).content
        comment = content.rfind("/**", 0, scope)
        if comment >= 0 and not content[comment:scope].partition("*/")[2].strip():
            for tag in re.compile(rf"@[\w-]*param\b[^$@]*\$({name})\b").finditer(content, comment, scope):
                uses.found[file, tag.start(1)] = Use(file, tag.start(1), "doc")

    async def _add_as_parameter(self, promoted: Declaration, uses: Uses) -> None:
        """In its constructor it is a variable, and at that one's calls a label."""
        query, (file, symbol) = self.query, promoted
        self._add_variable(promoted.place, symbol.name, uses)
        constructors = (await outline_of(query, file)).named("__construct")
        for constructor in (Declaration(file, own) for own in constructors if own.start <= symbol.at < own.end):

            async def calls(called: Declaration = constructor) -> tuple[set[Key], set[Key]]:
                found = await self.uses(Subject.of(called), whole_family=False)
                return set(found.found), set()

            labels, _ = await parameters.labels(query, constructor, symbol.name, calls)
            uses.found.update({key: Use(*key, "write") for key in labels})

    async def _add_doc_types(self, declaration: Declaration, uses: Uses) -> None:
        """Checkers, and the server itself, read these."""
        query, name = self.query, declaration.symbol.name
        package = (await outline_of(query, declaration.file)).package
        qualifier = "\\".join(filter(None, package.split("."))) + "\\"
        for file in sources_spelling(query, query.spec(declaration.file), name):
            content, outline = query.view.text(file).content, await outline_of(query, file)
            imports = {spelt.at for spelt in query.index.occurrences(query.view, file, name) if spelt.kind == "import"}
            imports -= {alias.original.at for alias in outline.aliases}
            is_in_reach = any((file, at) in uses.found for at in imports) if imports else outline.package == package
            for tag in _TYPE_IN_TAG.finditer(content):
                for path in re.compile(rf"(?<![\w$\\])([\w\\]*\\)?({name})(?![\w\\])").finditer(content, *tag.span(1)):
                    is_meant = path[1].lstrip("\\") == qualifier.lstrip("\\") if path[1] else is_in_reach
                    if is_meant:
                        uses.found.setdefault((file, path.start(2)), Use(file, path.start(2), "doc"))
