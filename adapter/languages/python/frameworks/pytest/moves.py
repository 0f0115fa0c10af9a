"""pytest finds tests and fixtures by where they stand, so a move can lose them without breaking an import."""

import os
import re

from adapter.languages.python.frameworks.pytest.layout import Scope, encloses, is_conftest, scope_of_folder
from adapter.languages.python.frameworks.pytest.wiring import Wirings
from adapter.languages.python.pytest_settings import collected
from adapter.semantics.frameworks import Moves
from adapter.semantics.lookup import place_of
from adapter.syntax.declaration import Declaration
from lsp_clients.base.errors import Failure


def _refusal(why: str, places: list[str]) -> Failure:
    return Failure("refused", f"{why}. Choose another place, or pass force.", places)


def _reach(file: str) -> Scope:
    """Where the fixtures of a file are offered."""
    return scope_of_folder(os.path.dirname(file) if is_conftest(file) else file)


class Placement:
    def __init__(self, wirings: Wirings) -> None:
        self._wirings, self._layout, self._query = wirings, wirings.layout, wirings.layout.query

    def check_file(self, file: str, moves: Moves) -> None:
        if not (new := moves[file]):
            return
        declarations = list(self._layout.bindings.declarations(file))
        if is_conftest(file) and not is_conftest(new):
            raise _refusal("pytest loads conftest.py by that name", [])
        if self._is_collected(file) and not self._is_collected(new) and any(map(self._layout.test_homes, declarations)):
            raise _refusal(f"pytest would not collect the tests in {new}", [])
        for declaration in declarations:
            if is_conftest(file):
                self._check_offer(declaration, new, moves)
            self._check_needs(declaration, new, moves)

    def check_declaration(self, declaration: Declaration, to: str) -> None:
        if self._layout.test_homes(declaration) and not self._is_collected(to):
            raise _refusal(f"pytest would not collect {declaration.symbol.name} in {to}", [])
        self._check_offer(declaration, to, {})
        self._check_needs(declaration, to, {})

    def _is_collected(self, file: str) -> bool:
        return bool(re.search(collected(self._query, os.path.dirname(file)).files, file))

    def _is_imported(self, fixture: Declaration) -> bool:
        """If so, it is offered where the imports stand, and a move updates those."""
        return self._layout.is_helper(fixture.file) or any(
            home.file != fixture.file for home in self._layout.homes(fixture)
        )

    def _check_offer(self, fixture: Declaration, to: str, moves: Moves) -> None:
        """Those that request a fixture must still get it."""
        if not self._wirings.is_fixture(fixture) or self._is_imported(fixture):
            return
        lost = [
            str(place_of(self._query, *request.key))
            for name in self._wirings.names_of(fixture)
            for request in self._wirings.of(name).requests
            if any(each.fixture == fixture for each in request.providers)
            and not encloses(_reach(to), scope_of_folder(moves.get(request.file) or request.file))
        ]
        if lost:
            raise _refusal(f"pytest would no longer pass {fixture.symbol.name} to all that request it", lost)

    def _check_needs(self, declaration: Declaration, to: str, moves: Moves) -> None:
        """A test or a fixture must still get the fixtures of its parameters."""
        file, symbol = declaration
        parameters = (each for own in self._layout.facts(file).parameters.values() for each in own)
        for parameter in (each for each in parameters if symbol.start <= each.at < symbol.end):
            requests = (each for each in self._wirings.of(parameter.name).requests if each.key == (file, parameter.at))
            fixture = next((each.providers[0].fixture for each in requests if each.providers), None)
            if not fixture or self._is_imported(fixture) or fixture.symbol.container:
                continue
            if not encloses(_reach(moves.get(fixture.file) or fixture.file), scope_of_folder(to)):
                raise _refusal(f"pytest would not pass {parameter.name} in {to}", [str(fixture.place)])
