"""Orders a project's declarations by use, or by how near they are to a focus."""

import heapq
from collections import Counter
from collections.abc import Iterator, Mapping

from adapter.core.paths import relative_name
from adapter.core.query import Query
from adapter.model.symbols import CALLABLE_KINDS, TYPE_KINDS
from adapter.semantics.targets import names
from adapter.semantics.targets.resolve import declarations, is_position, resolve
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import WORD, whole_word
from adapter.syntax.language import grammar_of
from adapter.tools.context.facts import Facts, is_offered
from adapter.tools.context.usage import Named
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import inside
from lsp_clients.base.turns import checkpoint

_TEST = 0.25  # a use in a test, against one in production code
_OWN_FILE = 0.15  # each of the first few uses in its own file
_SAME_FILE = 0.75  # what is left for each better declaration of the same file, so that one file does not fill the map
_CANDIDATES = 1000
_MEMBERS = 4
_FOCUS_USERS = 30  # files


class Ranking:
    def __init__(self, query: Query, facts: Mapping[str, Facts], users: Mapping[Named, list[str]]) -> None:
        self._query, self._facts, self._users = query, facts, users
        tests = self._tests = {file for file in facts if grammar_of(file).is_test(file)}
        self._scores: dict[Named, float] = {}
        for file, own in facts.items():
            checkpoint()
            share = 0.02 if own.is_generated or file in tests else 1
            for name, heft, own_uses in own.offers:
                uses = sum(_TEST if user in tests else 1 for user in users.get((file, name), ()))
                self._scores[file, name] = share * heft * (0.2 + uses + _OWN_FILE * min(own_uses, 5)) ** 0.7

    def count(self, top: str) -> int:
        return sum(
            len(own.offers) for file, own in self._facts.items() if inside(file, top) and file not in self._tests
        )

    def best(self, top: str) -> Iterator[Declaration]:
        """Those of tests only where there is nothing else."""
        within = [named for named in self._scores if inside(named[0], top)]
        return self._in_order([named for named in within if named[0] not in self._tests] or within)

    def _in_order(self, candidates: list[Named]) -> Iterator[Declaration]:
        seen, spread = Counter[str](), {}
        for named in heapq.nlargest(_CANDIDATES, candidates, key=self._scores.__getitem__):
            spread[named] = self._scores[named] * _SAME_FILE ** seen[named[0]]
            seen[named[0]] += 1
        for file, name in sorted(spread, key=lambda named: -spread[named]):
            named_so = self._query.index.outline(self._query.view, file).named(name)
            yield Declaration(file, next(filter(is_offered, named_so)))

    def users(self, declaration: Declaration) -> list[str]:
        """Of a member, the files that use its type and spell it."""
        file, symbol = declaration
        if not symbol.container:
            return self._users.get((file, symbol.name), [])
        owner = symbol.container.partition(".")[0]
        home = next((home for home in self._beside(file) if (home, owner) in self._scores), file)
        spelt = f" {symbol.name} "
        return [user for user in self._users.get((home, owner), []) if spelt in f" {self._facts[user].qualified} "]

    def _beside(self, file: str) -> list[str]:
        """The files that declare into the same namespace, itself first."""
        grammar = grammar_of(file)
        scope = grammar.scope(file)
        return [file, *(other for other in self._facts if other.startswith(scope) and grammar.scope(other) == scope)]

    def members(self, declaration: Declaration) -> list[str]:
        """A type's methods that most of its users spell."""
        file, symbol = declaration
        if symbol.kind not in TYPE_KINDS:
            return []
        symbols = self._query.index.outline(self._query.view, file).symbols
        own = (each for each in symbols if each.container == symbol.path and each.kind in CALLABLE_KINDS)
        own = (each for each in own if each.kind != "constructor" and "private" not in each.flags)
        of_every_object = declaration.grammar.root_type[1]
        public = {each.name: 0 for each in own if not each.name.startswith("_") and each.name not in of_every_object}
        counts = Counter(public)
        for user in self.users(declaration)[:200]:
            checkpoint()
            counts.update(public.keys() & self._facts[user].qualified.split())
        return [name for name, count in counts.most_common(_MEMBERS) if count]

    async def around(self, target: str) -> list[list[Declaration]]:
        """What a focus declares, what it uses, and what uses it."""
        query = self._query
        path = "" if "#" in target or is_position(target) else relative_name(query, target)
        if files := {file for file in self._facts if path and inside(file, path)}:
            own = [named for named in self._scores if named[0] in files]
            used = [named for named, users in self._users.items() if not files.isdisjoint(users)]
            declared = list(self._in_order(own))
            return [declared, list(self._in_order(used)), self._holders(declared[:3])]
        declared = [each for each in await self._named(target) if each.file in self._facts]
        if not declared:
            raise Failure("bad_argument", f"focus takes the project's own sources and symbols, and {target} is none.")
        used = []
        for file, symbol in declared:
            words = set(WORD.findall(query.view.text(file).content, symbol.start, symbol.end))
            in_reach = (named for named in self._scores if named[1] in words)
            used += [named for named in in_reach if named[0] == file or file in self._users.get(named, ())]
        return [declared, list(self._in_order(used)), self._holders(declared)]

    async def _named(self, target: str) -> list[Declaration]:
        query = self._query
        if is_position(target):
            place = await resolve(query, target)
            at = query.view.text(place.file).offset(place.line, place.col)
            around = query.index.outline(query.view, place.file).around(at)
            return [Declaration(place.file, symbol) for symbol in around[-1:]]
        name = names.Name.parse(target)
        return (name and await names.in_project(query, name)) or await declarations(query, target)

    def _holders(self, declared: list[Declaration]) -> list[Declaration]:
        """The declarations whose text spells one of these, in the files that use it; those of tests last."""
        found = []
        for declaration in declared:
            files = sorted(
                [declaration.file, *self.users(declaration)], key=lambda file: grammar_of(file).is_test(file)
            )
            for file in files[:_FOCUS_USERS]:
                outline = self._query.index.outline(self._query.view, file)
                for spelt in whole_word(declaration.symbol.name).finditer(self._query.view.text(file).content):
                    around = [each for each in outline.around(spelt.start()) if "local" not in each.flags]
                    found += [Declaration(file, symbol) for symbol in around[-1:]]
        return list(dict.fromkeys(found))
