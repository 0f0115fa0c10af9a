"""Keywords that mean a field or a parameter which the called function does not itself declare."""

import re
from collections.abc import Iterable

from adapter.core.ledger import Entry, Ledger
from adapter.core.spelling import Spelling, name_around
from adapter.core.uses import Key, Subject
from adapter.languages.python import nodes
from adapter.languages.python.frameworks.keywords import records
from adapter.languages.python.frameworks.keywords.landing import Follower, Landings, passing_in
from adapter.model.symbols import CALLABLE_KINDS
from adapter.semantics.frameworks import Framework, likely, other, use
from adapter.semantics.lookup import declared_at, definitions, offset_of, place_of
from adapter.semantics.word_search import sources_spelling
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node
from lsp_clients.base.endings import source_ending
from lsp_clients.base.positions import Place
from lsp_clients.lsp.client import Problem

_UNKNOWN = re.compile(r'No parameter named "(\w+)"')
_MISSING = re.compile(r'Arguments? missing for parameters? ((?:"_\w+"(?:, )?)+)$')


class Keywords(Framework):
    async def entries(self, subject: Subject, ledger: Ledger) -> Iterable[Entry]:
        query, field = self.query, subject.declaration
        if ledger.is_local and not field:
            return ()
        if field and not await records.is_field_of_record(query, field):
            return ()
        spelling, found = Spelling(subject.name), list[Entry]()
        if field and await records.is_stripped(query, field):
            spelling = Spelling(records.without_underscores(subject.name), respelt=records.without_underscores)
            labels = (key for key in ledger.uses.found if self._call_labelled(*key))
            found += [use(*key, spelling, "write") for key in labels if spelling.word == subject.name]
        follower, places = Follower(query, spelling.word), [each.key for each in ledger.possible()]
        for file, at in places:
            if (call := self._call_labelled(file, at)) and self._word_at(file, at) == spelling.word:
                found += self._judged(file, at, spelling, await follower.from_call(file, call), ledger)
        found += await self._keys(subject, ledger, spelling, follower)
        return found + await self._beside_a_function(ledger, spelling, follower, {each.key for each in found})

    async def _beside_a_function(
        self, ledger: Ledger, spelling: Spelling, follower: Follower, settled: set[Key]
    ) -> list[Entry]:
        """A library's function passes keywords to one that it is given. Only of `partial` is that sure."""
        query, found = self.query, list[Entry]()
        for file, at, own, _ in ledger.of("other"):
            call = self._call_labelled(file, at) if own.word == spelling.word and (file, at) not in settled else None
            given = list(filter(nodes.last_name, nodes.positional(call)[:2])) if call else []
            if not call or not given or await definitions(query, place_of(query, file, at)):
                continue
            if landings := await follower.from_call(file, call):
                found += self._judged(file, at, spelling, landings, ledger)
                continue
            for function in given:
                if not (await follower.into_given(file, function) or frozenset()).isdisjoint(ledger.uses.found):
                    found.append(likely(file, at, spelling, "untyped", "write"))
        return found

    def _word_at(self, file: str, at: int) -> str:
        content = self.query.view.text(file).content
        return content[slice(*name_around(content, at))]

    def _call_labelled(self, file: str, at: int) -> Node | None:
        """The call that has a keyword at an offset."""
        query = self.query
        if at < 0 or source_ending(file) != ".py" or not query.snapshot.in_project(file):
            return None
        if not re.match(r"\w+\s*=(?!=)", query.view.text(file).content[at : at + 200]):
            return None
        name = nodes.at(query.index.tree(query.view, file), at)
        given = name.parent()
        is_label = given is not None and given.kind() == "keyword_argument" and nodes.is_same(given.field("name"), name)
        return nodes.call_of(given) if given and is_label else None

    def _judged(self, file: str, at: int, spelling: Spelling, landings: Landings, ledger: Ledger) -> list[Entry]:
        if not landings:
            return []
        ours = [key in ledger.uses.found for key in landings]
        if all(ours):
            return [use(file, at, spelling, "write")]
        return [likely(file, at, spelling, "untyped", "write") if any(ours) else other(file, at, spelling)]

    async def _keys(self, subject: Subject, ledger: Ledger, spelling: Spelling, follower: Follower) -> list[Entry]:
        """As in `kwargs.setdefault("colour", red)` before a call that passes `**kwargs` on."""
        query, name, found = self.query, spelling.word, list[Entry]()
        for file in sources_spelling(query, query.spec(subject.origin.file), name):
            if "**" not in query.view.text(file).content:
                continue
            strings = (each.at for each in query.index.occurrences(query.view, file, name) if each.kind == "string")
            around = {symbol for at in strings for symbol in query.index.outline(query.view, file).around(at)}
            for function in (Declaration(file, each) for each in sorted(around) if each.kind in CALLABLE_KINDS):
                passing = passing_in(query, function, name)
                landings = await follower.onward(function, passing) if passing and passing.keys else None
                if not passing or not landings:
                    continue
                for key in passing.keys:
                    if passing.is_plain:
                        found += self._judged(file, key.at, spelling, landings, ledger)
                    elif not landings.isdisjoint(ledger.uses.found):
                        found.append(likely(file, key.at, spelling, "string"))
        return found

    async def declaration_at(self, file: str, at: int) -> Place | None:
        query = self.query
        start, _ = name_around(query.view.text(file).content, at)
        call = self._call_labelled(file, start)
        if not call or await definitions(query, place_of(query, file, start)):
            return None
        landings = await Follower(query, self._word_at(file, start)).from_call(file, call)
        return place_of(query, *min(landings)) if landings and len(landings) == 1 else None

    async def is_false(self, file: str, problem: Problem) -> bool:
        """pyright does not know that attrs takes `depth` for `_depth`."""
        query, unknown, missing = self.query, _UNKNOWN.match(problem.message), _MISSING.match(problem.message)
        if problem.code != "reportCallIssue" or not (unknown or missing):
            return False
        start = offset_of(query, Place(file, problem.line, problem.col))
        if unknown:
            call = self._call_labelled(file, start)
            return call is not None and await self._sets_a_private_field(file, call, unknown[1])
        end = offset_of(query, Place(file, problem.end_line, problem.end_col))
        closing = nodes.at(query.index.tree(query.view, file), end - 1)
        call = nodes.enclosing(closing, "call")
        keywords = re.findall(r'"_+(\w+)"', missing[1] if missing else "")
        if not call or not all(nodes.keyword(call, each) for each in keywords):
            return False
        return all([await self._sets_a_private_field(file, call, each) for each in keywords])

    async def _sets_a_private_field(self, file: str, call: Node, keyword: str) -> bool:
        query = self.query
        landings = await Follower(query, keyword).from_call(file, call) or ()
        fields = [await declared_at(query, place_of(query, *key)) for key in landings]
        return bool(fields) and all(each and each.symbol.name != keyword for each in fields)
