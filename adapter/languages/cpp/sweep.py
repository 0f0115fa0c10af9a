"""The spellings of a name that clangd cannot resolve, above all in the bodies of macros."""

import re
from functools import cached_property
from itertools import accumulate
from typing import Literal

from adapter.core.uses import Key
from adapter.languages.cpp.project import Defined, Macros, are_read_together, is_c, source_of, units_of
from adapter.model.symbols import Symbol
from adapter.semantics.lookup import offset_of, place_of
from adapter.semantics.server import requests
from adapter.semantics.server.sweep import Sweep
from adapter.semantics.word_search import sources_spelling
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import WORD

_RECEIVER = re.compile(r"([\w$]*[\])]*)[\s\\]*(?<!\.)(\.|->)[\s\\]*\Z")
_EXPANSIONS_ASKED = 24
Expansions = Literal["all", "none", "some", "unknown"]


def is_member(symbol: Symbol) -> bool:
    return symbol.kind in ("field", "method")


def _depth(code: str, brackets: str) -> int:
    return code.count(brackets[0]) - code.count(brackets[1])


class CppSweep(Sweep):
    def spellings(self, file: str) -> list[int]:
        return source_of(self.query, file).spellings(self.name)

    @cached_property
    def _macros(self) -> Macros:
        return Macros(self.query, self.query.spec(self.subject.origin.file))

    def _is_macro(self, declaration: Declaration) -> bool:
        macro = source_of(self.query, declaration.file).macro_at(declaration.symbol.at)
        return macro is not None and macro.at == declaration.symbol.at

    def is_twin(self, other: Declaration) -> bool:
        query, own = self.query, self.subject.declaration
        assert own
        if other.symbol.kind == "constructor":
            return other.symbol.container == own.symbol.path
        if is_member(own.symbol) or is_member(other.symbol) or not query.snapshot.in_project(own.file):
            return False
        homes = {member.file for member in self.uses.family if query.snapshot.in_project(member.file)}
        if not any(are_read_together(query, home, other.file) for home in homes):
            return False
        if self._is_macro(own) or self._is_macro(other):
            return True
        return own.symbol.kind == other.symbol.kind and own.symbol.path == other.symbol.path and is_c(query, other.file)

    async def settle_unresolved(self, keys: list[Key]) -> None:
        query = self.query
        self._tie_alternatives()
        if self.function:
            keys = [*keys, *self._in_macros_of(self.function)]
        elif self.subject.declaration and (paster := self._macros.pasting(self.name)):
            where = place_of(query, paster.file, paster.macro.at)
            query.gap("implicit", f"pasted uses of {self.name}", f"{paster.macro.name} at {where} makes it with ##")
        for key in dict.fromkeys(keys):
            source = source_of(query, key[0])
            verdict = await self._means_it(key)
            if verdict is None:
                is_skipped = source.directive_at(key[1]) or any(source.branches_at(key[1]))
                self.doubt(key, "inactive" if is_skipped else "unresolved")
            elif verdict:
                self.tie(key)
            else:
                self.rule_out(key)

    def _tie_alternatives(self) -> None:
        """Where a branch declares a variable of the name in the symbol's stead, the two are one."""
        declaring = {
            key: place for key, targets in self.elsewhere.items() if (place := place_of(self.query, *key)) in targets
        }
        twins = {place for key, place in declaring.items() if self._is_alternative(*key)}
        for key, targets in list(self.elsewhere.items()):
            if twins.intersection(targets):
                self.tie(key, declares=key in declaring)
                del self.elsewhere[key]

    def _is_alternative(self, file: str, at: int) -> bool:
        source = source_of(self.query, file)
        branches = list(source.branches_at(at))
        if not branches or source.directive_at(at):
            return False
        number, head = branches[-1]
        group, code = source.groups[number], source.statements
        start, end = group.branches()[head]
        opens_function = _depth(code[start:end], "{}") > 0
        if _depth(code[start:at], "{}") or (_depth(code[start:at], "()") and not opens_function):
            return False  # its scope ends within the branch
        homes = [offset_of(self.query, place) for place in self.own if place.file == file]
        if self.function and any(
            group.heads[0].end < home < group.closing.start and not start <= home < end for home in homes
        ):
            return True
        later = [use for name, use in self.uses.found if name == file and use > group.closing.end]
        braces = re.findall("[{}]", code[group.closing.end : min(later)]) if later else ["}"]
        is_in_scope = min(accumulate(1 if brace == "{" else -1 for brace in braces), default=0) >= 0
        return is_in_scope and self._receiver((file, min(later))) is None

    def _in_macros_of(self, function: Symbol) -> list[Key]:
        """A macro may name a variable of the function that expands it."""
        words = set(WORD.findall(source_of(self.query, self.home.file).code, function.start, function.end))
        return [
            (defined.file, at)
            for defined in self._macros.spelling(self.name)
            if words & self._macros.expanding(defined.macro.name)
            and are_read_together(self.query, defined.file, self.home.file)
            for at in self._macros.spellings_in(defined, self.name)
        ]

    def _receiver(self, key: Key) -> str | None:
        found = _RECEIVER.search(source_of(self.query, key[0]).code, max(key[1] - 80, 0), key[1])
        return found[1] if found else None

    async def _means_it(self, key: Key) -> bool | None:
        """None where nothing tells."""
        query, own, (file, at) = self.query, self.subject.declaration, key
        source, has_receiver = source_of(query, file), self._receiver(key) is not None
        macro = source.macro_at(at)
        if own and not self._can_see(file, own):
            return False
        if own and self._is_macro(own):
            is_called = re.compile(r"\s*\(").match(source.code, at + len(self.name))
            return None if self.uses.others and own.symbol.kind == "function" and not is_called and macro else True
        if own and has_receiver != is_member(own.symbol) and (has_receiver or self._needs_receiver(key)):
            return False
        if not own and has_receiver != self._is_local_member():
            return False
        has_rival = self._has_rival(has_receiver=has_receiver)
        if not macro:
            return None if has_rival or has_receiver or not (own or self.function) else True
        expansions = await self._expansions(Defined(file, macro))
        if self.function:  # other functions may have a variable of that name too
            return {"all": True, "none": False}.get(expansions)
        if not has_rival:
            return True if expansions in ("all", "some") or (own and not has_receiver) else None
        if expansions == "unknown" and own and self._is_for_rival(file, own):
            return False
        return {"all": self._has_one_receiver(Defined(file, macro)) or None, "none": False}.get(expansions)

    def _is_for_rival(self, file: str, own: Declaration) -> bool:
        """A macro that nothing expands means what its own file declares, if that cannot see the symbol."""
        is_declared = any(
            other.file == file and is_member(other.symbol) == is_member(own.symbol) for other in self.namesakes
        )
        return is_declared and file not in units_of(self.query, own.file)

    def _is_local_member(self) -> bool:
        query, at = self.query, offset_of(self.query, self.home)
        return any(each.qualified for each in query.index.occurrences_within(query.view, self.home.file, at, at + 1))

    def _can_see(self, file: str, own: Declaration) -> bool:
        """A header may be included in ways that nothing here shows, so it hides only from those with a rival."""
        query = self.query
        homes = [place.file for place in self.own if query.snapshot.in_project(place.file)]
        if not homes or any(are_read_together(query, home, file) for home in homes):
            return True
        if any(are_read_together(query, other.file, file) for other in self.namesakes):
            return False
        is_private = "internal" in own.symbol.flags or is_member(own.symbol)
        return not (
            is_private and all(re.search(r"\.c\w*$", home) and units_of(query, home) == {home} for home in homes)
        )

    def _needs_receiver(self, key: Key) -> bool:
        """In C a field stands bare only as the argument of a macro, such as `offsetof`."""
        code = source_of(self.query, key[0]).code
        before, after = code[max(key[1] - 80, 0) : key[1]].rstrip(), code[key[1] + len(self.name) :][:80].lstrip()
        is_argument = re.search(r"\b(?:\w*offset\w*|\w*_entry|container_of)\s*\([^()]*,\Z", before, re.IGNORECASE)
        return is_c(self.query, key[0]) and not (is_argument and after.startswith((",", ")")))

    def _has_rival(self, *, has_receiver: bool) -> bool:
        """Whether the name, written in the same way, was seen to mean something else."""
        declared = {(file, symbol.at): symbol for file, symbol in self.namesakes}
        for key in self.uses.others:
            if key in declared:
                if is_member(declared[key]) == has_receiver or not is_c(self.query, key[0]):
                    return True
            elif key in self.elsewhere and (self._receiver(key) is not None) == has_receiver:
                macro = source_of(self.query, key[0]).macro_at(key[1])
                if not macro or self.name not in macro.parameters:
                    return True
        return False

    def _has_one_receiver(self, defined: Defined) -> bool:
        """Else one expansion may hold both the symbol and a rival."""
        spelling = self._macros.spelling(self.name)
        inner = [each for each in spelling if defined.macro.name in self._macros.expanding(each.macro.name)]
        keys = [(each.file, at) for each in inner for at in self._macros.spellings_in(each, self.name)]
        return len(set(map(self._receiver, keys))) == 1

    async def _expansions(self, defined: Defined) -> Expansions:
        """Which expansions of a macro use the symbol. clangd lists such a use at the outermost macro's name."""
        query = self.query

        async def judge() -> Expansions:
            sites = self._sites(defined)
            others = [key for key in sites if key not in self.uses.found]
            # The server knows only those that are active, and an outer macro may drop its arguments.
            outermost = [key for key in others if not self._is_argument(key)]
            asked = outermost[:: max(len(outermost) // _EXPANSIONS_ASKED, 1)]
            active = any((await requests.definitions(query, [place_of(query, *key) for key in asked])).values())
            if len(others) < len(sites):
                return "some" if active or (self.function and not all(map(self._is_near, others))) else "all"
            alike = all(self._macros.spellings_in(each, self.name) for each in self._macros.named(defined.macro.name))
            may_be_skipped = self.function and any(map(self._is_near, others)) and not self._declares_its_own(defined)
            return "none" if active and alike and not may_be_skipped else "unknown"

        return await query.memo_async(("expansions", self.home, defined.file, defined.macro.at), judge)

    def _declares_its_own(self, defined: Defined) -> bool:
        """Whether a macro declares a variable of the name itself."""
        body = source_of(self.query, defined.file).code[defined.macro.body : defined.macro.end]
        return bool(re.search(rf"(?:^|[;{{(])[\s\\]*(?!return|else)(?:\w+[ *]+)+{re.escape(self.name)}\s*[=;,]", body))

    def _is_near(self, key: Key) -> bool:
        function = self.function
        return function is not None and key[0] == self.home.file and function.start <= key[1] < function.end

    def _is_argument(self, key: Key) -> bool:
        calls = source_of(self.query, key[0]).calls_around(key[1])
        return any(name == "assert" or self._macros.named(name) for name, _ in calls)

    def _sites(self, defined: Defined) -> list[Key]:
        """Where code expands a macro, directly or through others."""
        query, found = self.query, []
        for name in sorted(self._macros.expanding(defined.macro.name)):
            for file in sources_spelling(query, query.spec(defined.file), name):
                source = source_of(query, file)
                if are_read_together(query, file, defined.file):
                    found += [(file, at) for at in source.spellings(name) if not source.directive_at(at)]
        return found
