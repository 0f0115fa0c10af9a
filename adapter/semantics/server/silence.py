"""Which of the places that a server has not listed must be asked about, because its silence proves nothing there."""

from adapter.core.query import Query
from adapter.core.uses import Key, Uses
from adapter.model.symbols import Occurrence
from adapter.semantics.declarations import head_of, outline_of
from adapter.semantics.members import owner_of
from adapter.semantics.occurrences import takes_member
from adapter.semantics.server.listing import Listing
from adapter.semantics.survey import Survey
from adapter.syntax.declaration import Declaration


async def may_have_accessors(query: Query, field: Declaration) -> bool:
    """An annotation can give a field methods of its name, which no source declares."""
    if field.symbol.kind != "field":
        return False
    if field.grammar.may_mean(Occurrence(field.symbol.name, 0, "call", qualified=True), field.symbol):
        return False  # such a call counts already
    return any("@" in head_of(query, each) for each in (field, await owner_of(query, field)) if each)


class Silence:
    def __init__(self, query: Query, listing: Listing, declaration: Declaration, origin: str) -> None:
        """The listing is what the server gave when it was asked in the file `origin`."""
        self._query, self._listing, self._declaration, self._origin = query, listing, declaration, origin
        self._searched: dict[str, bool] = {}

    async def doubtful(self, spelt: dict[Key, Occurrence], uses: Uses, asked: set[Key]) -> list[Key]:
        """The places that spell the name, or an alias, and that neither the uses hold nor syntax rules out."""
        query, symbol = self._query, self._declaration.symbol
        typed = query.spec(self._origin).exhaustive_references
        homes = {member.file for member in uses.family if member != self._declaration}
        # Only a typed language has members that a bare name reaches from another file.
        needs_receiver = bool(symbol.container) and not typed and symbol.kind != "function"
        shadowing = {key[0] for key, each in spelt.items() if each.kind == "declaration" and key not in uses.found}
        has_accessors = "accessor" in symbol.flags or await may_have_accessors(query, self._declaration)
        doubtful = []
        for (file, at), each in spelt.items():
            if (file, at) in uses.found or (file, at) in asked or each.kind in ("string", "declaration"):
                continue
            if each.name != symbol.name or (each.kind == "import" and not needs_receiver):
                doubt = True
            elif not typed:
                doubt = each.qualified or file in homes or not needs_receiver or takes_member(query, file, at)
            elif symbol.kind == "constructor":
                doubt = each.kind == "call"
            else:
                doubt = self._needs_types(
                    each, shadowed=file in shadowing, has_accessors=has_accessors
                ) or not self._is_searched(file)
            if doubt and not (await outline_of(query, file)).symbol_at(at):
                doubtful.append((file, at))
        return doubtful

    async def understood(self, files: set[str]) -> set[str]:
        """The files in which the server's silence counts though it finds no definition, as it has no error there."""
        if not self._listing.reports_unresolved_names:
            return set()
        survey = Survey(self._query, sorted(filter(self._is_searched, files)))
        await survey.run()
        return {file for file, found in survey.found.items() if all(each.severity != "error" for each in found)}

    def _is_searched(self, file: str) -> bool:
        if file not in self._searched:
            # A list without even the declaration means that the server did not find the symbol.
            searched = bool(self._listing.spans) and file in self._listing.searched
            self._searched[file] = searched and self._query.index.first_error(self._query.view, file) is None
        return self._searched[file]

    def _needs_types(self, spelt: Occurrence, *, shadowed: bool, has_accessors: bool) -> bool:
        """Whether a type error could hide a use from a server that has searched its file. None hides a local name."""
        symbol, grammar = self._declaration.symbol, self._declaration.grammar
        if not grammar.may_mean(spelt, symbol):
            return has_accessors
        return spelt.qualified or spelt.kind == "call" or not shadowed
