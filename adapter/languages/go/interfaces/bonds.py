"""The methods of libraries that a family of the project's methods is really bound to."""

import os
import re

from adapter.core.query import Query
from adapter.languages.go.conventions import GoConventions
from adapter.languages.go.interfaces import assertions
from adapter.languages.go.interfaces.conversions import conversions_needing
from adapter.languages.go.interfaces.imports import imported_folders, is_standard
from adapter.semantics.members import ancestry, members_of, owner_of
from adapter.semantics.server.implicit import by_method_sets
from adapter.semantics.word_search import sources_spelling
from adapter.syntax.declaration import Declaration

_WIDE = 3
_MODULE = re.compile(r".*?@[^/]*|.*/vendor(?=/)")


async def library_matches(query: Query, method: Declaration) -> list[Declaration]:
    """The libraries' methods that the server relates to one of the project's by their types' method sets."""
    return [each for each in await by_method_sets(query, method) if not query.snapshot.in_project(each.file)]


async def are_beyond_chance(query: Query, method: Declaration) -> set[Declaration]:
    """The matches of a concrete method in exported interfaces so wide that no type has them by chance."""
    owner, found = await owner_of(query, method), set()
    if owner and owner.symbol.kind != "interface":
        for match in await library_matches(query, method):
            holder = await owner_of(query, match)
            if holder and "private" not in holder.symbol.flags and len(await members_of(query, holder)) >= _WIDE:
                found.add(match)
    return found


async def by_chance(query: Query, family: list[Declaration], matches: set[Declaration]) -> set[Declaration]:
    """Those of the matches to which no code binds any of the project's methods."""
    if GoConventions.called_implicitly.match(family[0].symbol.name):
        matches = {each for each in matches if not await _is_demanded(query, each, family)}
    for method in family:
        owner = await owner_of(query, method)
        if own := matches.intersection(await library_matches(query, method)):
            matches = matches - (await _Bonds(query, owner, method).among(own) if owner else own)
    return matches


async def _is_demanded(query: Query, match: Declaration, family: list[Declaration]) -> bool:
    """Whether a match is the method of an interface that one of the project's concrete types has."""
    for method in family:
        owner = await owner_of(query, method)
        if owner and owner.symbol.kind != "interface" and match in await library_matches(query, method):
            return True
    return False


class _Bonds:
    def __init__(self, query: Query, owner: Declaration, method: Declaration) -> None:
        self._query, self._owner, self._method = query, owner, method

    async def among(self, matches: set[Declaration]) -> set[Declaration]:
        holders = {each: holder for each in matches if (holder := await owner_of(self._query, each))}
        is_sought = self._may_be_sought_in if self._owner.symbol.kind == "interface" else self._may_be_sought_as
        bound = {each for each in matches if each not in holders or await is_sought(holders[each])}
        return bound if bound == matches else bound | await self._by_conversions(holders)

    # At run time

    async def _may_be_sought_in(self, library_type: Declaration) -> bool:
        """Whether the project asks values for its own interface, and may have one of a library's type."""
        if not assertions.is_asserted_in_project(self._query, self._owner):
            return False
        folder, imported = self._folder(library_type), await self._imported()
        return folder in imported or _module(folder) in set(map(_module, imported)) - {None}

    async def _may_be_sought_as(self, interface: Declaration) -> bool:
        """Whether code that may get a value of the type asks for a library's interface, or one that embeds it."""
        query, imported = self._query, await self._imported()
        met = await (await query.semantics(self._owner.file)).implicit_supertypes(self._owner)
        embedding = [each for each in met if interface in await ancestry(query, each, note_gaps=False)]
        # The standard library asks for more than what is well known only of what it was given as some interface.
        askers = list(imported)
        if not any([await self._is_another_way_in(each) for each in met]):
            askers = [folder for folder in askers if not is_standard(imported[folder])]
        for each in dict.fromkeys([interface, *embedding]):
            is_public = each.symbol.name[:1].isupper()
            if is_public and assertions.is_asserted_in_project(query, each):
                return True
            if is_public and not query.snapshot.in_project(each.file):
                if assertions.is_asserted_in(query, askers, each):
                    return True
                if await self._is_in_reach(each) and assertions.is_asserted_at_home(query, each):
                    return True
        return False

    async def _is_another_way_in(self, interface: Declaration) -> bool:
        """Whether a library's interface could bring it the value even without the method."""
        query = self._query
        if query.snapshot.in_project(interface.file) or "private" in interface.symbol.flags:
            return False
        names = {each.symbol.name for each in await members_of(query, interface)} - {self._method.symbol.name}
        return any(not GoConventions.called_implicitly.match(name) for name in names - {"Lock", "Unlock"})

    async def _is_in_reach(self, interface: Declaration) -> bool:
        """In the standard library, or in a module that the project imports from."""
        module = _module(self._folder(interface))
        return module is None or module in map(_module, await self._imported())

    # At compile time

    async def _by_conversions(self, holders: dict[Declaration, Declaration]) -> set[Declaration]:
        bound = set()
        for conversion in await conversions_needing(self._query, self._owner, self._method):
            for written in conversion:
                named = {each for each, holder in holders.items() if written == self._name_of(holder)}
                if named or not await self._is_wholly_own(written):
                    bound |= named or set(holders)
        return bound

    async def _is_wholly_own(self, written: str) -> bool:
        """Whether the project declares a type, and it does not get the method from a library."""
        query, (package, _, name) = self._query, written.rpartition(".")
        declared = []
        for file in sources_spelling(query, query.spec(self._owner.file), name):
            outline = query.index.outline(query.view, file)
            if package in ("", outline.package):
                declared += [Declaration(file, each) for each in outline.named(name) if not each.container]
        for ancestor in [each for own in declared for each in await ancestry(query, own, note_gaps=False)]:
            names = (each.symbol.name for each in await members_of(query, ancestor))
            if not query.snapshot.in_project(ancestor.file) and self._method.symbol.name in names:
                return False
        return bool(declared)

    def _name_of(self, holder: Declaration) -> str:
        return f"{self._query.index.outline(self._query.view, holder.file).package}.{holder.symbol.name}"

    def _folder(self, declaration: Declaration) -> str:
        return os.path.dirname(self._query.view.path(declaration.file))

    async def _imported(self) -> dict[str, str]:
        return await imported_folders(self._query, self._owner.file)


def _module(folder: str) -> str | None:
    """The folder of a package's module in the module cache. All that is vendored counts as one."""
    found = _MODULE.match(folder)
    return found[0] if found else None
