"""pytest passes fixtures and the values of `parametrize` by the names of parameters."""

import os
import re
from collections.abc import Iterable
from functools import cached_property

from adapter.core.ledger import Entry, Ledger
from adapter.core.spelling import Spelling, name_around
from adapter.core.uses import Key, Subject
from adapter.languages.python.bindings import Foreign
from adapter.languages.python.frameworks.pytest import entries
from adapter.languages.python.frameworks.pytest.installed import installed
from adapter.languages.python.frameworks.pytest.layout import Layout
from adapter.languages.python.frameworks.pytest.moves import Placement
from adapter.languages.python.frameworks.pytest.values import Values
from adapter.languages.python.frameworks.pytest.wiring import Provider, Request, Wiring, Wirings
from adapter.languages.python.pytest_settings import collected
from adapter.model.symbols import CALLABLE_KINDS
from adapter.semantics.frameworks import Framework, Moves, use
from adapter.semantics.lookup import definitions, offset_of, place_of
from adapter.semantics.subject import find_uses
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import grammar_of
from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import Place

_MODULE_OF_FIXTURES = re.compile(r"fixture|conftest|plugin")


class Pytest(Framework):
    @cached_property
    def _layout(self) -> Layout:
        return Layout(self.query, self.query.spec("conftest.py"))

    @cached_property
    def _wirings(self) -> Wirings:
        return Wirings(self._layout)

    async def _concerns(self, file: str) -> bool:
        query = self.query
        if not (file.endswith(".py") and query.snapshot.in_project(file)):
            return False
        if not self._layout.is_about_tests(file):
            return False
        await self._layout.read_settings()
        return True

    async def _is_fixture(self, declaration: Declaration) -> bool:
        file = declaration.file
        has_the_word = self.query.snapshot.in_project(file) and "fixture" in self._layout.content(file)
        return has_the_word and await self._concerns(file) and self._wirings.is_fixture(declaration)

    # The ledger

    async def entries(self, subject: Subject, ledger: Ledger) -> Iterable[Entry]:
        await self.query.other_files(ledger.spec, "python_files")  # which may make a test module of any source
        providers = await self._providers(subject, ledger)
        if providers is None:
            return await self._of_another_symbol(subject, ledger)
        layout, wiring, spelling = self._layout, self._wirings.of(subject.name), Spelling(subject.name)
        found: list[Entry] = []
        if subject.declaration:
            found += entries.ruled_out(layout, ledger, is_method=bool(subject.declaration.symbol.container))
            found += await self._under_other_names(subject.declaration, ledger)
        if ledger.whole_family:
            providers, declared = await self._family(wiring, providers, subject)
            found += declared
        if any(each.fixture for each in providers):
            found += entries.computed(layout, spelling)
        found += await entries.requested(layout, wiring, providers, spelling)
        for provider in providers:
            if provider.key not in ledger.uses.found:
                found.append(use(*provider.key, spelling, "declaration" if provider.fixture else "write"))
        # What the server has found keeps its kind.
        return [each for each in found if each.key not in ledger.uses.found]

    async def _of_another_symbol(self, subject: Subject, ledger: Ledger) -> list[Entry]:
        if not any([await self._concerns(file) for file in {each.file for each in ledger.possible()}]):
            return []
        found = list(entries.taken_by_pytest(self._layout, ledger))
        if subject.declaration and subject.declaration.symbol.container:
            found += await Values(self._wirings).entries(ledger)
        return found

    async def _providers(self, subject: Subject, ledger: Ledger) -> list[Provider] | None:
        """Those that the subject is or, as a parameter, gets. None where pytest has no part in it."""
        if subject.declaration:
            if not await self._is_fixture(subject.declaration):
                return None
            own = {subject.declaration, *ledger.uses.family}
            return [each for each in self._wirings.of(subject.name).offered if each.fixture in own]
        key = await self._key_of(subject)
        if not key:
            return None
        wiring = self._wirings.of(subject.name)
        providers = [each for each in wiring.providers if each.key == key]
        requests = [each for each in wiring.requests if each.key == key]
        return providers + [each for own in requests for each in own.providers] if providers or requests else None

    async def _key_of(self, subject: Subject) -> Key | None:
        home = subject.places[0]
        if subject.declaration or not home.col or not await self._concerns(home.file):
            return None
        return home.file, offset_of(self.query, home)

    async def _under_other_names(self, fixture: Declaration, ledger: Ledger) -> list[Entry]:
        """The requests by its `name=` or by an import's alias, which a rename of the function leaves."""
        found: list[Entry] = []
        for name in self._wirings.names_of(fixture):
            if name != fixture.symbol.name and not ledger.whole_family:
                wiring = self._wirings.of(name)
                own = [each for each in wiring.offered if each.fixture == fixture]
                found += entries.computed(self._layout, Spelling(name))
                found += await entries.requested(self._layout, wiring, own, Spelling(name))
        return found

    async def _family(
        self, wiring: Wiring, providers: list[Provider], subject: Subject
    ) -> tuple[list[Provider], list[Entry]]:
        """All that a rename must change, with the server's uses of the other fixtures, such as their imports."""
        found, spelling, asked = list[Entry](), Spelling(wiring.name), {subject.declaration}
        while True:
            providers = wiring.family(providers)
            pending = [each.fixture for each in providers if each.fixture and each.fixture not in asked]
            if not pending:
                return providers, found
            asked.update(pending)
            for fixture in (each for each in pending if each.symbol.name == wiring.name):
                uses = await find_uses(self.query, Subject.of(fixture), whole_family=True)
                providers += [each for each in wiring.offered if each.fixture in uses.family]
                for file, at, kind in uses.found.values():
                    if self.query.snapshot.in_project(file) and name_at(self._layout, file, at) == wiring.name:
                        found.append(use(file, at, spelling, kind or "read"))

    # Targets

    async def declaration_at(self, file: str, at: int) -> Place | None:
        layout = self._layout
        if file.endswith((".ini", ".toml", ".cfg")):
            await layout.read_settings()
        elif not await self._concerns(file):
            return None
        name, at = name_at(layout, file, at), name_around(layout.content(file), at)[0]
        if file.endswith(".py") and layout.content(file).endswith(".", 0, at):
            return await self._member_at(file, at)
        if not name or not self._may_be_passed(file, name):
            return None
        wiring = self._wirings.of(name)
        for provider in wiring.providers:
            if provider.key == (file, at):
                return self._place_of(wiring, provider)
        for request in wiring.requests:
            if request.file == file and at in (request.at, *entries.variable_places(layout, name, request)):
                return self._answer_to(wiring, request)
        return None

    async def _member_at(self, file: str, at: int) -> Place | None:
        members = await Values(self._wirings).members_at(file, at)
        if len(members) != 1 or await definitions(self.query, place_of(self.query, file, at)):
            return None
        return members[0].place

    async def subject_at(self, place: Place) -> Subject | None:
        """The `name=` of a fixture."""
        if not place.file.endswith(".py") or "fixture" not in self._layout.content(place.file):
            return None
        at, fixtures = offset_of(self.query, place), self._layout.facts(place.file).fixtures.values()
        names = (each.named.name for each in fixtures if each.named and each.named.at == at)
        return next((Subject(name, place, [place], None, by_framework=True) for name in names), None)

    def _may_be_passed(self, file: str, name: str) -> bool:
        if not file.endswith(".py"):
            return file in self._layout.configuration
        facts = self._layout.facts(file)
        named = (each.named for each in facts.fixtures.values() if each.named)
        parameters = (each for own in facts.parameters.values() for each in own)
        return any(each.name == name for each in (*facts.lookups, *facts.given, *named, *parameters))

    def _place_of(self, wiring: Wiring, provider: Provider) -> Place | None:
        """A fixture's function if that has the name, else its `name=`. For a mark, the parameter that it fills."""
        if provider.fixture:
            is_its_own = provider.fixture.symbol.name == wiring.name
            return provider.fixture.place if is_its_own else place_of(self.query, *provider.key)
        parameters = (each for each in wiring.requests if each.function and provider in each.providers)
        return next((place_of(self.query, *each.key) for each in parameters), None)

    def _answer_to(self, wiring: Wiring, request: Request) -> Place | None:
        if not request.providers or not request.is_sure:
            return None
        nearest = request.providers[0]
        if request.function and not nearest.fixture:
            return None  # a parameter that a mark fills is its own declaration
        return self._place_of(wiring, nearest)

    # Rename

    async def accounts_for(self, declaration: Declaration) -> bool:
        return await self._is_fixture(declaration)

    async def check_rename(self, subject: Subject, ledger: Ledger, new_name: str) -> None:
        if subject.declaration:
            await self._refuse_lost_test(subject.declaration, new_name)
        providers = await self._providers(subject, ledger)
        if providers is None:
            return
        wiring = self._wirings.of(subject.name)
        providers = wiring.family(providers)
        key = await self._key_of(subject)
        for request in wiring.requests:
            if request.key == key and not providers and self._is_filled_by_name(request):
                raise self._refusal(
                    f"pytest fills {subject.name} by its name, and nothing in the project spells what provides it", key
                )
        if providers:
            if not grammar_of(subject.origin.file).is_name(new_name):
                raise Failure("bad_argument", f"{new_name!r} is not a valid name for a parameter. Choose another.")
            await self._refuse_library_name(wiring, providers)
            await self._refuse_clash(wiring, providers, new_name)

    async def _refuse_lost_test(self, test: Declaration, new_name: str) -> None:
        if test.symbol.kind not in CALLABLE_KINDS or not await self._concerns(test.file):
            return
        is_test = not self._wirings.is_fixture(test) and self._layout.test_homes(test)
        if is_test and not re.search(collected(self.query, os.path.dirname(test.file)).name, new_name):
            why = f"pytest would not collect a test called {new_name}"
            raise self._refusal(why, (test.file, test.symbol.at), "Choose another")

    def _is_filled_by_name(self, request: Request) -> bool:
        """Whether nothing but pytest can fill a parameter."""
        function = request.function
        if not function or function.symbol.at in self._layout.facts(function.file).wrapped:
            return False
        return self._wirings.is_fixture(function) or bool(self._layout.test_homes(function))

    async def _refuse_library_name(self, wiring: Wiring, providers: list[Provider]) -> None:
        name, fixtures = wiring.name, [each.fixture for each in providers if each.fixture]
        library = await installed(self.query, providers[0].file, name)
        if library.fixture and fixtures:
            raise self._refusal(f"{name} overrides a fixture of pytest or of a plugin", library.fixture)
        if library.request and (fixtures or library.fixture):
            raise self._refusal(f"pytest or a plugin requests {name} by its name", library.request)
        for request in wiring.requests:
            if request.function in fixtures and not request.providers:
                raise self._refusal(f"{name} overrides a fixture from outside the project", request.key)

    async def _refuse_clash(self, wiring: Wiring, providers: list[Provider], new_name: str) -> None:
        query, rivals = self.query, self._wirings.of(new_name)
        for request in wiring.requests:
            if request.function and not set(providers).isdisjoint(request.providers):
                start, end = request.function.symbol.at + 1, request.function.symbol.end
                for each in query.index.occurrences(query.view, request.file, new_name):
                    if start <= each.at < end and not each.qualified and each.kind != "string":
                        raise self._refusal(f"{new_name} is already in use", (request.file, each.at), "Choose another")
        scopes = [scope for each in providers for scope in each.scopes]
        taken = rivals.taken_within(scopes) or (await installed(query, providers[0].file, new_name)).fixture
        if scopes and taken:
            raise self._refusal(f"pytest already passes something as {new_name}", taken, "Choose another")
        if new_name == "request":
            raise Failure("refused", "pytest keeps the name request for itself. Choose another name, or pass force.")

    def _refusal(self, why: str, key: Key, advice: str = "Keep the") -> Failure:
        return Failure("refused", f"{why}. {advice} name, or pass force.", [str(place_of(self.query, *key))])

    # Moves

    async def check_file(self, file: str, moves: Moves) -> None:
        if await self._concerns(file):
            Placement(self._wirings).check_file(file, moves)

    async def check_move(self, declaration: Declaration, to: str) -> None:
        if await self._concerns(declaration.file):
            Placement(self._wirings).check_declaration(declaration, to)

    # Impact and format

    async def runs_unnamed(self, declaration: Declaration) -> bool | None:
        if declaration.symbol.kind == "class" and await self._concerns(declaration.file):
            members = self._layout.bindings.members(declaration.file, declaration.symbol.path)
            return False if any(map(self._layout.test_homes, members)) else None  # a suite runs for its own tests
        if not await self._is_fixture(declaration):
            return None
        if self._layout.facts(declaration.file).fixtures[declaration.symbol.at].autouse:
            return True
        for name in self._wirings.names_of(declaration):
            wiring = self._wirings.of(name)
            own = {each for each in wiring.offered if each.fixture == declaration}
            if all(own.isdisjoint(each.providers) for each in wiring.requests) and own:
                return True  # it is there for something that the source does not show
            if (await installed(self.query, declaration.file, name)).request:
                return True
        return False

    async def asking_for(self, file: str, name: str) -> Iterable[Key]:
        await self._layout.read_settings()
        if self.query.snapshot.in_project(file) and not self._layout.is_about_tests(file):
            return ()
        return [each.key for each in self._wirings.of(name).requests if self.query.catalog.regular_for(each.file)]

    async def needed_imports(self, file: str) -> set[str]:
        if not file.endswith(".py"):
            return set()
        layout = self._layout
        is_about_tests, needed = await self._concerns(file), set()
        facts, row = layout.facts(file), collected(self.query, os.path.dirname(file))
        asked = {each.name for own in (facts.lookups, *facts.parameters.values()) for each in own}
        for name, bound in layout.bindings.of(file).items():
            if not name.isidentifier() or (isinstance(bound, Declaration) and bound.file == file):
                continue
            if isinstance(bound, Foreign):
                may_be_fixture = name in asked or bool(bound.name and _MODULE_OF_FIXTURES.search(bound.module))
                is_needed = is_about_tests and may_be_fixture and not bound.is_standard
            else:
                is_test = layout.is_test_module(file) and bool(re.search(f"{row.name}|{row.suite}", name))
                is_needed = is_test or self._wirings.is_fixture(bound) or (is_about_tests and name.startswith("pytest"))
            if is_needed:
                needed.add(name)
        return needed


def name_at(layout: Layout, file: str, at: int) -> str:
    content = layout.content(file)
    start, end = name_around(content, at)
    return content[start:end]
