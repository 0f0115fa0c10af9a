"""The types that a template's values may have, and so the members that a name in it may mean."""

from typing import Literal

from adapter.core.query import Query
from adapter.core.uses import Key
from adapter.languages.go.frameworks.templates import go_values, syntax
from adapter.languages.go.frameworks.templates.files import TemplateFiles
from adapter.languages.go.frameworks.templates.syntax import Step, Value
from adapter.semantics.lookup import declared_at, place_of
from adapter.semantics.members import ancestry, members_of, types_named
from adapter.semantics.word_search import files_spelling, sources_holding, sources_spelling
from adapter.syntax.declaration import Declaration
from lsp_clients.config.rows import ServerSpec

# "data" is what Go code runs a template with, and "keyed" a map that a template makes.
Type = Declaration | Literal["data", "keyed", "unknown"]
# A member by the place of its name, or the type that an embedded field is named after.
Meaning = Key | Declaration | Literal["key", "unknown"]


class Inference:
    """A value has the types of all that flows into it. Templates may call each other in a circle, so it goes round."""

    def __init__(self, query: Query, spec: ServerSpec) -> None:
        self._query, self._spec = query, spec
        self.files = TemplateFiles(query, spec)
        self._known: dict[Value | str, frozenset[Type]] = {}  # a string is a key
        self._seen: set[Value | str] = set()

    async def meanings(self, steps: list[Step]) -> list[set[Meaning]]:
        while True:
            before, self._seen = dict(self._known), set()
            found = [await self._meanings(step) for step in steps]
            if self._known == before:
                return found

    def is_of_data(self, step: Step) -> bool:
        """After `meanings`: whether its receiver may be the data itself, of whose type nothing is known."""
        return "data" in self._known[step.receiver]

    async def _types(self, value: Value | str) -> frozenset[Type]:
        if value not in self._seen:
            self._seen.add(value)
            found = await self._infer(value)
            self._known[value] = self._known.get(value, frozenset()) | found
        return self._known.get(value, frozenset())

    async def _union(self, values: list[Value]) -> set[Type]:
        return {each for value in values for each in await self._types(value)}

    async def _infer(self, value: Value | str) -> set[Type]:
        match value:
            case str():
                return await self._of_key(value)
            case syntax.Dot():
                return await self._of_dot(value.template)
            case syntax.Either():
                return await self._union(value.values)
            case syntax.Element():
                return {inner for each in await self._types(value.collection) for inner in await self._elements(each)}
            case syntax.Step():
                return {each for meaning in await self._meanings(value) for each in await self._of(meaning, value.name)}
            case syntax.Keyed():
                return {"keyed"}
        return {"unknown"}

    async def _of_dot(self, name: str) -> set[Type]:
        templates = await self.files.spelling(name) if name else []
        given = [value for _, template in templates for called, value in template.calls if called == name]
        found = await self._union(given)
        if not given or self._sources_quoting(name):
            found.add("data")
        return found

    async def _key_sites(self, key: str) -> tuple[list[Key], list[Value]]:
        """Where Go code and templates give a key a value."""
        index, view = self._query.index, self._query.view
        files = self._sources_quoting(key)
        in_go = [(file, at) for file in files for at in index.derived(view, file, go_values.values_of_key, key)]
        templates = await self.files.spelling(key)
        return in_go, [value for _, template in templates for name, value in template.keys if name == key]

    async def _of_key(self, key: str) -> set[Type]:
        in_go, in_templates = await self._key_sites(key)
        if not in_go and not in_templates:
            return {"unknown"}
        return await self._union(in_templates) | {each for site in in_go for each in await self._at(*site)}

    def _sources_quoting(self, text: str) -> list[str]:
        files = sources_holding(self._query, self._spec, f'"{text}"')
        return [
            file for file in files_spelling(self._query, "", files, note_gaps=False) if not file.endswith("_test.go")
        ]

    async def _at(self, file: str, at: int) -> set[Type]:
        query = self._query
        found = await query.memo_async(("go types", file, at), lambda: go_values.types_at(query, file, at))
        return {"unknown"} if found is None else set(found)

    async def _underlying(self, named: Declaration) -> set[Type]:
        query = self._query
        at = query.index.derived(query.view, named.file, go_values.underlying, named.symbol.at)
        return await self._at(named.file, at) - {named}

    async def _elements(self, collection: Type) -> set[Type]:
        if isinstance(collection, str):
            return {"unknown"}
        if collection.symbol.kind != "type":
            return {collection}
        # It is a named slice, or the element of a slice that has no name.
        return {collection} | await self._underlying(collection)

    async def _of(self, meaning: Meaning, name: str) -> set[Type]:
        if meaning == "key":
            return set(await self._types(name))
        if isinstance(meaning, str):
            return {"unknown"}
        return {meaning} if isinstance(meaning, Declaration) else await self._at(*meaning)

    async def _meanings(self, step: Step) -> set[Meaning]:
        receivers = await self._types(step.receiver)
        if not step.name[:1].isupper():
            return {"key"}  # a template cannot reach what is not exported
        return {each for receiver in receivers for each in await self._in(receiver, step.name)}

    async def _in(self, receiver: Type, name: str, hops: int = 5) -> set[Meaning]:
        query = self._query
        if isinstance(receiver, str):
            return await self._in_data(name) if receiver == "data" else {"key" if receiver == "keyed" else "unknown"}
        found: set[Meaning] = set()
        for holder in await ancestry(query, receiver, note_gaps=False):
            found |= {
                (each.file, each.symbol.at) for each in await members_of(query, holder) if each.symbol.name == name
            }
            for base in holder.symbol.bases:
                if base.name == name and holder.symbol.kind == "struct":
                    named = await types_named(query, holder.file, base)
                    found |= set(named) if named else {"unknown"}
            if found and holder == receiver:  # among embedded types, their depths would decide
                break
        if found or receiver.symbol.kind == "struct":
            return found
        if receiver.symbol.kind == "interface" or not hops:
            return {"unknown"}
        return {each for inner in await self._underlying(receiver) for each in await self._in(inner, name, hops - 1)}

    async def _in_data(self, name: str) -> set[Meaning]:
        """The data may be any of the project's structs, or a map."""
        query = self._query
        found: set[Meaning] = {"key"} if any(await self._key_sites(name)) else set()
        for file in sources_spelling(query, self._spec, name):
            found |= {(file, at) for at in query.index.derived(query.view, file, go_values.members_named, name)}
            for each in query.index.occurrences(query.view, file, name):
                if each.kind == "inheritance":
                    embedded = await self._at(file, each.at)
                    found.update(own if isinstance(own, Declaration) else "unknown" for own in embedded)
        return found or {"unknown"}

    async def declaration_of(self, meaning: Meaning) -> Declaration | None:
        if isinstance(meaning, str | Declaration):
            return meaning if isinstance(meaning, Declaration) else None
        return await declared_at(self._query, place_of(self._query, *meaning))
