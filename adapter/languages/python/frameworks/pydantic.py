"""pydantic names a model's fields in strings: in validators, in copies and dumps, and in the data that it validates."""

import re
from collections.abc import Iterable

from adapter.core.ledger import Entry, Ledger
from adapter.core.spelling import Spelling, name_around
from adapter.core.uses import Subject
from adapter.languages.python import nodes
from adapter.languages.python.expressions import class_around, classes_of, member_of
from adapter.languages.python.frameworks.keywords import records
from adapter.semantics import types
from adapter.semantics.frameworks import Framework, other, use
from adapter.semantics.members import ancestry, owner_of
from adapter.semantics.word_search import sources_spelling
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node
from lsp_clients.base.endings import source_ending
from lsp_clients.base.positions import Place

_DECORATORS = ("field_validator", "validator", "field_serializer")
_DUMPS = ("model_dump", "model_dump_json", "dict", "json", "copy")
# By the keyword of an argument whose keys or elements are fields, the methods that take it.
_LISTING = {"update": ("model_copy", "copy"), "include": _DUMPS, "exclude": _DUMPS}
_CONSTRUCTING = ("model_construct", "construct")
_VALIDATING = ("model_validate", "parse_obj")
_REGISTERS = ("model_fields", "model_fields_set", "__fields__", "__fields_set__")
_LIBRARIES = ("pydantic", "sqlmodel.")
_RENAMES_KEYS = re.compile(r"alias_generator|mode\s*=\s*[\"'](?:before|wrap)|pre\s*=\s*True")


class Pydantic(Framework):
    async def _makers(self, owner: Declaration) -> list[str]:
        order = await ancestry(self.query, owner, note_gaps=False)
        return [name for each in order for name in await records.makers_of(self.query, each) if name]

    async def _is_model(self, owner: Declaration) -> bool:
        return any(name.startswith(_LIBRARIES) for name in await self._makers(owner))

    async def _is_field(self, declaration: Declaration | None) -> bool:
        if not declaration or declaration.symbol.kind != "field" or "detached" in declaration.symbol.flags:
            return False
        owner = await owner_of(self.query, declaration)
        return owner is not None and await self._is_model(owner)

    async def entries(self, subject: Subject, ledger: Ledger) -> Iterable[Entry]:
        query, spelling, found = self.query, Spelling(subject.name), list[Entry]()
        if not await self._is_field(subject.declaration):
            return ()
        for file in sources_spelling(query, query.spec(subject.origin.file), subject.name):
            for each in query.index.occurrences(query.view, file, subject.name):
                if (each.kind != "string" and each.callee < 0) or (file, each.at) in ledger.uses.found:
                    continue
                fields = await self._fields_at(file, each.at, subject.name)
                ours = [field in ledger.uses.family for field in fields]
                if ours and all(ours):
                    found.append(use(file, each.at, spelling))
                elif ours and not any(ours):
                    found.append(other(file, each.at, spelling))
        is_used = any(each.kind != "declaration" for each in ledger.uses.found.values())
        if is_used or any(each.finding.verdict == "use" for each in found):
            self._fields_in_use.add(subject.declaration)
        return found

    @property
    def _fields_in_use(self) -> set[Declaration | None]:
        return self.query.memo("pydantic fields in use", set)

    async def accounts_for(self, declaration: Declaration) -> bool:
        """`BaseModel` looks up no field of a model. One that no code uses is there for the data alone."""
        owner = await owner_of(self.query, declaration) if declaration in self._fields_in_use else None
        if not owner or declaration.symbol.name.startswith("model_"):
            return False
        return all(re.fullmatch(r"pydantic[\w.]*\.BaseModel|typing\..*", each) for each in await self._makers(owner))

    async def declaration_at(self, file: str, at: int) -> Place | None:
        if source_ending(file) != ".py":
            return None
        content = self.query.view.text(file).content
        start, end = name_around(content, at)
        is_named = content[start - 1 : start] in ("'", '"') or content.startswith("=", end)
        fields = await self._fields_at(file, start, content[start:end]) if is_named else []
        return fields[0].place if len(fields) == 1 else None

    async def _fields_at(self, file: str, at: int, name: str) -> list[Declaration]:
        """The fields that a string or a keyword names."""
        query = self.query
        node = nodes.at(query.index.tree(query.view, file), at)
        parent = node.parent()
        if not parent or node.text() != name:
            return []
        if parent.kind() == "keyword_argument" and nodes.is_same(parent.field("name"), node):
            models = await self._models_of_keyword(file, parent, name)
        elif nodes.string_of(parent) == name:
            models = await self._models_of_string(file, parent, name)
        else:
            return []
        if not all([await self._is_model(each) for each in models]):
            return []
        fields = [await member_of(query, each, name) for each in models]
        return [] if None in fields else list(dict.fromkeys(filter(None, fields)))

    async def _models_of_keyword(self, file: str, given: Node, name: str) -> list[Declaration]:
        call = nodes.call_of(given)
        if call and nodes.called(call) in _CONSTRUCTING:
            return await self._taking(name, await classes_of(self.query, file, nodes.receiver(call)))
        return await self._models_of_container(file, call, name) if call and nodes.called(call) == "dict" else []

    async def _models_of_string(self, file: str, string: Node, name: str) -> list[Declaration]:
        query, parent, call = self.query, string.ancestors()[0], nodes.call_of(string)
        if call and nodes.called(call) in _DECORATORS:
            return await self._validated(file, call, name)
        if parent.kind() in nodes.SEQUENCES:
            return await self._models_of_container(file, parent, name)
        if parent.kind() == "pair" and nodes.is_same(parent.field("key"), string):
            return await self._models_of_container(file, parent.ancestors()[0], name)
        if parent.kind() == "subscript":
            indexed = parent.field("value")
        elif parent.kind() == "comparison_operator":
            indexed = nodes.parts(parent)[-1]
        elif call and nodes.called(call) == "get" and nodes.is_same(nodes.argument(call, 0), string):
            indexed = nodes.receiver(call)
        else:
            return []
        if indexed and nodes.last_name(indexed) in _REGISTERS:
            return await classes_of(query, file, indexed.field("object"))
        return await self._validated(file, string, name) if indexed and _holds_earlier_fields(indexed) else []

    async def _validated(self, file: str, node: Node, name: str) -> list[Declaration]:
        """The model around a validator, or those below it that have the field."""
        query = self.query
        owner = class_around(query, file, parser.start(node))
        if not owner or await member_of(query, owner, name):
            return [owner] if owner else []
        return [each for each in await types.inheritors(query, owner) if await member_of(query, each, name)]

    async def _models_of_container(self, file: str, container: Node, name: str) -> list[Declaration]:
        query, parent = self.query, container.ancestors()[0]
        if parent.kind() == "keyword_argument" and (call := nodes.call_of(parent)):
            is_listing = nodes.called(call) in _LISTING.get(nodes.text_of(parent.field("name")), ())
            return await classes_of(query, file, nodes.receiver(call)) if is_listing else []
        if container.kind() in nodes.SEQUENCES:
            return []
        if parent.kind() == "dictionary_splat" and (call := nodes.call_of(parent)):
            return await self._taking(name, await classes_of(query, file, call.field("function")))
        call = nodes.call_of(container)
        if call and nodes.called(call) in _VALIDATING:
            return await self._taking(name, await classes_of(query, file, nodes.receiver(call)))
        return []

    async def _taking(self, key: str, models: list[Declaration]) -> list[Declaration]:
        """The models, if each takes a key of its input for the field of that name."""
        query = self.query
        for model in models:
            if not await records.field_for(query, model, key):
                return []
            for file, symbol in await ancestry(query, model, note_gaps=False):
                is_own = query.snapshot.in_project(file)
                if is_own and _RENAMES_KEYS.search(query.view.text(file).content, symbol.start, symbol.end):
                    return []
        return models


def _holds_earlier_fields(indexed: Node) -> bool:
    """Whether it is `info.data` or `values` in a field's validator."""
    function = nodes.enclosing(indexed, "function_definition")
    marks = {nodes.called(each) for each in nodes.decorators(function)} if function else set()
    if "validator" in marks:
        return indexed.text() == "values"
    last = nodes.parts(function.field("parameters"))[-1:] if function and "field_validator" in marks else []
    return any(indexed.text() == f"{nodes.text_of(nodes.parameter_name(each))}.data" for each in last)
