"""The server says which files share a variable. Within a file syntax decides, as the server tells scopes by lines."""

from adapter.core.uses import Subject, Use, Uses
from adapter.languages.bash.variables import GLOBAL, scopes
from adapter.semantics.lookup import offset_of, place_of, word_at
from adapter.semantics.server.semantics import ServerSemantics
from lsp_clients.base.positions import Place


class BashSemantics(ServerSemantics):
    def _scopes(self, file: str, name: str) -> dict[int, int]:
        query = self.query
        return query.index.derived(query.view, file, scopes, name) if query.snapshot.in_project(file) else {}

    async def definitions(self, places: list[Place]) -> dict[Place, list[Place]]:
        query, found = self.query, await super().definitions(places)
        for place, targets in found.items():
            name = word_at(query, place)
            scope = self._scopes(place.file, name).get(offset_of(query, place))
            if scope == GLOBAL:
                homes = (self._declaration_in(file, name) for file in (*(each.file for each in targets), place.file))
                outside = [target for target in targets if not query.snapshot.in_project(target.file)]
                found[place] = list(filter(None, homes))[:1] or outside
            elif scope is not None:
                found[place] = [place_of(query, place.file, scope)]
        return found

    def _declaration_in(self, file: str, name: str) -> Place | None:
        """A global's first assignment, or else where a loop or a command first sets it."""
        query = self.query
        own = {at for at, scope in self._scopes(file, name).items() if scope == GLOBAL}
        if not own:
            return None
        assigned = [symbol.at for symbol in query.index.outline(query.view, file).named(name)]
        bound = [spelt.at for spelt in query.index.occurrences(query.view, file, name) if spelt.kind != "read"]
        return next((place_of(query, file, at) for at in (*assigned, *bound) if at in own), None)

    async def uses(self, subject: Subject, *, whole_family: bool) -> Uses:
        query, name, home = self.query, subject.name, subject.places[0]
        declared = (home.file, offset_of(query, home))
        scope = self._scopes(home.file, name).get(declared[1])
        uses = await super().uses(subject, whole_family=whole_family) if scope in (None, GLOBAL) else Uses()
        if scope is None:  # a function, which a variable of its name is not
            uses.found = {key: use for key, use in uses.found.items() if key[1] not in self._scopes(key[0], name)}
            return uses
        files = {home.file, *(file for file, at in uses.found if at in self._scopes(file, name))}
        uses.found = {}
        for file in sorted(files):
            places = self._scopes(file, name)
            for spelt in query.index.occurrences(query.view, file, name):
                if places.get(spelt.at) == scope:
                    kind = "write" if spelt.kind == "declaration" else spelt.kind
                    is_declared = (file, spelt.at) == declared
                    uses.found[file, spelt.at] = Use(file, spelt.at, "declaration" if is_declared else kind)
        uses.possible = [use for use in uses.possible if use.file not in files or use.kind == "string"]
        return uses
