"""Annotation processors name what they generate after the sources, and MapStruct pairs properties by their names."""

import re
from collections.abc import Iterable

from adapter.core.ledger import Entry, Ledger
from adapter.core.spelling import Spelling
from adapter.core.uses import Subject
from adapter.languages.java.generated import generated_spelling
from adapter.model.symbols import TYPE_KINDS, Symbol
from adapter.semantics.declarations import head_of, outline_of
from adapter.semantics.frameworks import Framework, use
from adapter.semantics.ledger.naming import capital, small
from adapter.semantics.lookup import all_definitions, declarations_at, place_of
from adapter.semantics.members import declared_supertypes, members_of, owner_of
from adapter.semantics.word_search import sources_spelling
from adapter.syntax.declaration import Declaration
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import is_generated

_MAPSTRUCT = "org.mapstruct.ap.MappingProcessor"
_MAPPING = re.compile(r'@(?:org\.mapstruct\.)?Mapping\s*\(((?:"(?:[^"\\]|\\.)*"|[^()"])*)\)')
_ATTRIBUTE = re.compile(r'(\w+)\s*=\s*"((?:[^"\\]|\\.)*)"')
_ACCESSOR = re.compile(r"^(?:get|set|is)(?=[A-Z])")


class Processors(Framework):
    async def entries(self, subject: Subject, ledger: Ledger) -> Iterable[Entry]:
        declaration = subject.declaration
        if not declaration or not self.query.snapshot.in_project(declaration.file):
            return ()
        if declaration.symbol.kind in TYPE_KINDS:
            return await self._types_made_of(declaration)
        return self._in_metamodels(declaration, ledger) if declaration.symbol.kind == "field" else ()

    async def _types_made_of(self, declaration: Declaration) -> list[Entry]:
        """As `OrderMapperImpl`, `AutoValue_Pet` or `Pet_`: in the type's package, with its name in theirs."""
        query, name, entries = self.query, declaration.symbol.name, list[Entry]()
        if "@" not in query.view.text(declaration.file).content[: declaration.symbol.at]:
            return []
        package = (await outline_of(query, declaration.file)).package
        for made in await generated_spelling(query, declaration.file, name):
            word = made.rpartition("/")[2].removesuffix(".java")
            parts = re.fullmatch(rf"((?:\w+_)?|Immutable|Dagger|Q){re.escape(name)}(Impl|Builder|_\w*|)", word)
            if not parts or word == name or (await outline_of(query, made)).package != package:
                continue
            files = sources_spelling(query, query.spec(declaration.file), word)
            spelt = ((file, each) for file in files for each in query.index.occurrences(query.view, file, word))
            places = {place_of(query, file, each.at): each for file, each in spelt if each.kind != "string"}
            spelling = Spelling(name, before=parts[1], after=parts[2])
            for place, targets in (await all_definitions(query, places)).items():
                if any(target.file == made for target in targets):
                    entries.append(use(place.file, places[place].at + len(parts[1]), spelling, places[place].kind))
        return entries

    def _in_metamodels(self, field: Declaration, ledger: Ledger) -> list[Entry]:
        """As `Pet_.name` and `QPet.pet.name`."""
        owner = field.symbol.container.rpartition(".")[2]
        return [
            use(file, at, Spelling(field.symbol.name))
            for (file, at), found in ledger.uses.others.items()
            if any(is_generated(each.file) and each.symbol.container in (f"{owner}_", f"Q{owner}") for each in found)
        ]

    async def check_rename(self, subject: Subject, ledger: Ledger, new_name: str) -> None:
        """MapStruct only warns of a property that has lost its partner, and then leaves it empty."""
        query, declaration = self.query, subject.declaration
        owner = declaration and await owner_of(query, declaration)
        if not declaration or not owner or declaration.symbol.kind not in ("field", "method"):
            return
        name = subject.name
        if declaration.symbol.kind == "method":
            if not _ACCESSOR.match(name):
                return
            name = small(_ACCESSOR.sub("", name))
        for file, method in await self._mapping_methods(declaration, owner, name):
            mapper = await self._mapper_of(file, method)
            if mapper and not await self._is_explicit(mapper, method, name):
                raise Failure(
                    "refused",
                    f"MapStruct maps {name} by its name for {mapper.symbol.path}.{method.name}, and would cease to. "
                    f'Add @Mapping(source = "{name}", target = "{name}") there, or pass force.',
                    [str(mapper.place)],
                )

    async def _mapping_methods(self, member: Declaration, owner: Declaration, name: str) -> list[Declaration]:
        """The generated methods that read or write a property."""
        query, found = self.query, []
        words = [name, *(verb + capital(name) for verb in ("get", "is", "set"))]
        if member.symbol.kind == "method":
            words = [member.symbol.name]
        for word in words:
            for file in await generated_spelling(query, member.file, word):
                content, outline = query.view.text(file).content, await outline_of(query, file)
                if _MAPSTRUCT not in content and not await self._is_mapper_made(file):
                    continue
                spelt = {
                    place_of(query, file, each.at): each for each in query.index.occurrences(query.view, file, word)
                }
                leads = await all_definitions(query, [place for place, each in spelt.items() if each.qualified])
                for place, each in spelt.items():
                    method = outline.enclosing(each.at)
                    if not method:
                        continue
                    targets = await declarations_at(query, leads.get(place, ()))
                    is_own = any(
                        one.file == owner.file and one.symbol.container == owner.symbol.path for one in targets
                    )
                    # What goes to a constructor is first put in a variable of the parameter's name.
                    is_passed = each.kind == "declaration" and member.symbol.kind == "field"
                    if is_own or (is_passed and f"new {owner.symbol.name}( " in content[method.start : method.end]):
                        found.append(Declaration(file, method))
        return list(dict.fromkeys(found))

    async def _is_mapper_made(self, file: str) -> bool:
        """MapStruct leaves out its signature where the class path has no `@Generated`."""
        top = next(iter((await outline_of(self.query, file)).symbols), None)
        return bool(top and await self._mapper_of(file, top))

    async def _mapper_of(self, file: str, inner: Symbol) -> Declaration | None:
        query = self.query
        top = Declaration(file, (await outline_of(query, file)).around(inner.at)[0])
        bases = await declared_supertypes(query, top, note_gaps=False)
        return next((base for base in bases if "org.mapstruct" in query.view.text(base.file).content), None)

    async def _is_explicit(self, mapper: Declaration, method: Symbol, name: str) -> bool:
        """Whether a `@Mapping` names the property together with what it is mapped to or from."""
        query = self.query
        declared = [each for each in await members_of(query, mapper) if each.symbol.name == method.name]
        fitting = [each for each in declared if each.symbol.parameters == method.parameters] or declared
        heads = " ".join(head_of(query, each) for each in fitting)
        if not fitting or "@Inherit" in heads:  # a helper for a nested path, or one with another method's mappings
            heads = query.view.text(mapper.file).content
        for mapping in _MAPPING.findall(heads):
            given = dict(_ATTRIBUTE.findall(mapping))
            source, target = (given.get(side, "").split(".") for side in ("source", "target"))
            has_value = not given.keys().isdisjoint(("source", "constant", "expression"))
            if name in source or (name in target and has_value):
                return True
        return False
