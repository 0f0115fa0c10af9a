"""Scala has two sources: the compiler's index, and Metals where that is in use and the index is stale."""

from adapter.core.semantics import Semantics
from adapter.languages.scala.index import hierarchy, symbols
from adapter.languages.scala.index.building import running_builds
from adapter.languages.scala.index.loading import at_hand, in_tree, index_for
from adapter.languages.scala.index.semantics import IndexSemantics
from adapter.languages.scala.semanticdb import names
from adapter.languages.scala.semanticdb.render import keyword
from adapter.model.items import SymbolMarks
from adapter.model.symbols import TYPE_KINDS
from adapter.semantics.declarations import qualified_name
from adapter.semantics.members import ancestry
from adapter.semantics.server.semantics import ServerSemantics
from adapter.semantics.subject import declaration_at
from lsp_clients.base.positions import Place


class ScalaSemantics(ServerSemantics):
    async def source_for(self, file: str) -> Semantics:
        query = self.query
        if compiled := await index_for(query, file):
            return query.memo(IndexSemantics, lambda: IndexSemantics(query, compiled, self))
        return self

    async def is_cacheable(self) -> bool:
        """A fresh index is at hand, and is no part of a cache key."""
        return not running_builds(self.query) and bool((await in_tree(self.query)).unfresh)

    async def linearization(self, place: Place) -> list[str] | None:
        query = self.query
        target = await declaration_at(query, place, TYPE_KINDS, "a class or interface")
        if compiled := await index_for(query, target.file):
            return hierarchy.linearization(query, compiled, target)
        return [qualified_name(query, supertype) for supertype in await ancestry(query, target)]

    async def symbol_fields(self, place: Place) -> SymbolMarks:
        compiled = await at_hand(self.query)
        found = symbols.symbols_at(self.query, compiled, place)
        if not found:
            return {}
        info = compiled.info(found[0])
        return {"semanticdb": names.recorded(found[0]), "scala_kind": keyword(info) if info else ""}
