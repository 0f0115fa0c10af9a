"""In Scala a name may be an operator or stand in backticks, and a target may be a SemanticDB symbol."""

from adapter.languages.scala.index.loading import semanticdb
from adapter.languages.scala.index.symbols import place_of_symbol
from adapter.languages.scala.semanticdb import names
from adapter.semantics.declarations import qualified_name
from adapter.semantics.lookup import declarations_at, offset_of
from adapter.semantics.notation import ByName, Notation
from adapter.syntax.declaration import Declaration
from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import Place


class ScalaNotation(Notation):
    def name_at(self, place: Place) -> str:
        query = self.query
        at = offset_of(query, place)
        for spelt in query.index.occurrences_within(query.view, place.file, at - 1, at + 1):
            if spelt.at == at:
                return spelt.name
        return super().name_at(place)

    def name_around(self, place: Place) -> Place | None:
        query, (file, line, col) = self.query, place
        text = query.view.text(file)
        start, source = text.offset(line, 1), text.line(line)
        backtick = 1 if source[col - 1 : col] == "`" else 0
        for spelt in query.index.occurrences_within(query.view, file, start, start + len(source)):
            if spelt.at - backtick < start + col <= spelt.at + len(spelt.name):
                return Place(file, line, spelt.at - start + 1)
        return super().name_around(place)

    def on_line(self, file: str, line: int, name: str) -> tuple[str, list[int]]:
        query, name = self.query, name.strip("`")
        if not name:
            return name, []
        text = query.view.text(file)
        positions = (text.position(spelt.at) for spelt in query.index.occurrences(query.view, file, name))
        return name, [col for own_line, col in positions if own_line == line]

    def is_symbol(self, target: str) -> bool:
        return names.is_global(target)

    async def place_of_symbol(self, symbol: str) -> Place | None:
        return await place_of_symbol(self.query, symbol)

    async def declarations_of_symbol(self, symbol: str, by_name: ByName) -> list[Declaration]:
        """Where no fresh index has it, its name finds it in the sources."""
        query = self.query
        if place := await place_of_symbol(query, symbol):
            return await declarations_at(query, [place]) or await by_name(query, names.dotted(symbol))
        *owners, last = names.dotted(symbol).split(".")
        found = await by_name(query, ".".join([*owners, f"`{last}`"]))
        if not (await semanticdb(query)).unfresh:
            near = [qualified_name(query, declaration) for declaration in found]
            raise Failure("not_found", f"The compiler recorded no symbol {symbol}. Use one of the candidates.", near)
        return found
