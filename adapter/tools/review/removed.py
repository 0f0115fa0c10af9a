"""What used a declaration that is gone. No server knows it any more, so its name is all there is to go by."""

from adapter.core.query import Query
from adapter.model.symbols import Occurrence
from adapter.semantics.conventions import Conventions
from adapter.semantics.frameworks import frameworks_of
from adapter.semantics.lookup import all_definitions, place_of
from adapter.syntax.declaration import Declaration
from adapter.tools.review.reach import Reach


async def add_users_of_removed(query: Query, reach: Reach, removed: Declaration, rules: Conventions) -> None:
    file, symbol = removed
    occurrences = [(each, one) for each, one in reach.occurrences(file, symbol.name) if one.kind != "declaration"]
    spelt = {place_of(query, each, one.at): one for each, one in occurrences}
    leads = await all_definitions(query, [place for place, one in spelt.items() if one.kind != "string"])
    importing = {each for each, one in occurrences if one.kind == "import"}

    def was_hidden(user: str, one: Occurrence) -> bool:
        """Whether the library's or built-in name that a place means now may have meant the removed one."""
        if symbol.container:
            return False  # its holder is reached
        if file in importing and user in query.memo(("loaders", file), lambda: rules.loaders(query, file)):
            return True  # the file passes the library's on
        if one.qualified or (user in importing and user != file):
            return False
        shares_scope = removed.grammar.scope(user) == removed.grammar.scope(file) or not rules.loads
        return shares_scope or user in query.memo(("takers", file), lambda: rules.takers(query, file))

    for place, one in spelt.items():
        targets = leads.get(place)
        if not targets or any(query.snapshot.in_project(each.file) for each in targets) or was_hidden(place.file, one):
            await reach.add_user(place.file, one.at, one.kind, "possible" if targets else "caller", None)
        if not targets and one.kind == "import":
            reach.add(place.file, "caller")  # it no longer loads
    for framework in await frameworks_of(query, file):
        for user, at in await framework.asking_for(file, symbol.name):
            await reach.add_user(user, at, "read", "caller", None)
    if query.snapshot.in_project(file) and (symbol.container or rules.called_implicitly.match(symbol.name)):
        await reach.add_holder(Declaration(file, symbol._replace(at=-1)), None)
    if symbol.kind != "class":
        return
    for base in symbol.bases:
        for home in dict.fromkeys(
            each for each, one in reach.occurrences(file, base.name) if one.kind == "declaration"
        ):
            for each in query.index.outline(query.view, home).symbols:
                if each.name == base.name and (
                    keeper := await rules.registrar(query, Declaration(home, each), of_inheritors=True)
                ):
                    reach.add(keeper.file if query.snapshot.in_project(keeper.file) else home, "owner")
