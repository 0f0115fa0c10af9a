"""A schema of marshmallow, or of pydantic with `from_attributes`, reads the attribute of each field's name."""

import re
from collections.abc import Iterable

from adapter.core.ledger import Entry, Finding, Ledger
from adapter.core.spelling import Spelling
from adapter.core.uses import Subject
from adapter.model.kinds import Odds
from adapter.semantics.frameworks import Framework
from adapter.semantics.members import ancestry, owner_of
from adapter.semantics.word_search import sources_holding
from adapter.syntax.declaration import Declaration

_SIGNS = ("marshmallow", "from_attributes", "orm_mode")
_SCHEMA_BASES = ("Schema", "BaseModel")
_MODEL = re.compile(r"^\s+model\s*=\s*(?:\w+\.)*(\w+)\s*$", re.MULTILINE)


class Schemas(Framework):
    async def entries(self, subject: Subject, ledger: Ledger) -> Iterable[Entry]:
        query, member = self.query, subject.declaration
        if not member or member.symbol.kind not in ("field", "property") or ledger.is_local:
            return ()
        spec = query.spec(member.file)
        if not any(sources_holding(query, spec, sign) for sign in _SIGNS):
            return ()
        owner = await owner_of(query, member)
        if not owner or any(map(self._names_a_library, await self._schemas_among_bases(owner))):
            return ()
        found = []
        for file in sources_holding(query, spec, subject.name):
            if query.view.entry(file).skipped:
                continue
            for symbol in query.index.outline(query.view, file).named(subject.name):
                if symbol.kind != "field" or "detached" in symbol.flags or (file, symbol.at) in ledger.all_uses:
                    continue
                schema = await owner_of(query, Declaration(file, symbol))
                if schema and await self._schemas_among_bases(schema):
                    finding = Finding("possible", "read", "untyped", self._odds(schema, owner))
                    found.append(Entry(file, symbol.at, Spelling(subject.name), finding))
        return found

    async def _schemas_among_bases(self, own: Declaration) -> list[Declaration]:
        """Of a class and its ancestors, those with a base that is named like a schema's."""
        line = await ancestry(self.query, own, note_gaps=False) if own.symbol.bases else []
        return [each for each in line if any(base.name.endswith(_SCHEMA_BASES) for base in each.symbol.bases)]

    def _names_a_library(self, own: Declaration) -> bool:
        """The base of an ORM's models may be called `BaseModel` too."""
        content = self.query.view.text(own.file).content
        return "pydantic" in content or "marshmallow" in content

    def _odds(self, schema: Declaration, owner: Declaration) -> Odds:
        """That a schema is given objects of a class."""
        body = self.query.view.text(schema.file).content[schema.symbol.start : schema.symbol.end]
        if model := _MODEL.search(body):
            if model[1] == owner.symbol.name:
                return Odds.LIKELY
            return Odds.FITTING  # the model may inherit from the class
        return Odds.SUSPECT if owner.symbol.name in schema.symbol.name else Odds.FITTING
