"""The uses of what no outline lists: a parameter, a local variable or a module."""

from collections.abc import Awaitable, Callable

from adapter.core.query import Query
from adapter.core.uses import Key, Subject, Use, Uses
from adapter.semantics import parameters
from adapter.semantics.lookup import all_definitions, place_of
from adapter.semantics.server.search import Search
from adapter.semantics.subject import is_local
from adapter.semantics.word_search import files_spelling
from adapter.syntax.declaration import Declaration

UsesOf = Callable[[Declaration], Awaitable[Uses]]


class UndeclaredSearch(Search):
    def __init__(self, query: Query, subject: Subject, uses_of: UsesOf, *, whole_family: bool) -> None:
        """`uses_of` finds the calls of a parameter's function."""
        super().__init__(query, subject)
        self._uses_of, self._whole_family = uses_of, whole_family

    async def run(self) -> Uses:
        await self.add_references(self.subject)
        if not self.spec.exhaustive_references:
            if function := await parameters.function_of(self.query, self.subject):
                await self._follow_parameter(function)
            else:
                await self._ask_unsearched_files()
        await self.classify()
        return self.uses

    async def _follow_parameter(self, function: Declaration) -> None:
        query, name, found = self.query, self.subject.name, self.uses.found

        async def calls() -> tuple[set[Key], set[Key]]:
            uses = await self._uses_of(function)
            return set(uses.found), {use[:2] for use in uses.possible}

        for place in await parameters.counterparts(query, function, name, whole=self._whole_family):
            await self.add_references(Subject(name, place, [place], None))
        sure, possible = await parameters.labels(query, function, name, calls)
        found.update({key: Use(*key, "write") for key in sure})
        possible += await parameters.passed_on(query, function, name, {*found, *possible})
        self.uses.possible += [Use(*key, "write") for key in possible if key not in found]

    async def _ask_unsearched_files(self) -> None:
        """For a module, which has no declaration to look for."""
        query, (name, origin, *_) = self.query, self.subject
        if await is_local(query, self.subject):
            return
        client = await query.client(origin.file)
        unsearched = [file for file in query.sources(self.spec) if not client.searches(origin.file, file)]
        spelt = (
            (file, each)
            for file in files_spelling(query, name, unsearched)
            for each in query.index.occurrences(query.view, file, name)
        )
        places = {
            place_of(query, file, each.at): Use(file, each.at, each.kind)
            for file, each in spelt
            if each.kind not in ("string", "declaration")
        }
        for place, targets in (await all_definitions(query, places)).items():
            if any(target in self.subject.places for target in targets):
                self.uses.found[places[place].file, places[place].at] = places[place]
