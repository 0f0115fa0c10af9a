"""Django: lookups, lists of fields, templates, settings, routes and migrations."""

from collections.abc import Iterable
from functools import cached_property

from adapter.core.ledger import Entry, Ledger
from adapter.core.spelling import Spelling
from adapter.core.uses import Subject
from adapter.languages.python.frameworks.django.account import Account
from adapter.languages.python.frameworks.django.files import Files
from adapter.languages.python.frameworks.django.migrations import Migrations
from adapter.languages.python.frameworks.django.names import is_migration
from adapter.languages.python.frameworks.django.places import Places
from adapter.languages.python.frameworks.django.project import Project
from adapter.languages.python.frameworks.django.renames import Renames
from adapter.languages.python.frameworks.django.rendering import Rendering
from adapter.languages.python.frameworks.django.requests import Requests
from adapter.languages.python.frameworks.django.routes import Route
from adapter.languages.python.frameworks.django.template_syntax import is_template
from adapter.semantics.frameworks import Framework, Moves, Runner, likely
from adapter.semantics.lookup import declared_at, definitions, offset_of, place_of
from adapter.semantics.word_search import any_source_holds
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import grammar_of
from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import Place


class Django(Framework):
    async def is_used(self) -> bool:
        query, spec = self.query, self.query.catalog.for_file("manage.py")
        # In Django's own repository, its API is the project's code.
        if not spec or query.snapshot.in_project("django/__init__.py"):
            return False
        return query.memo("imports django", lambda: any_source_holds(query, spec, "from django"))

    @cached_property
    def _places(self) -> Places:
        return Places(Project(self.query, self.query.spec("manage.py")))

    @cached_property
    def _requests(self) -> Requests:
        return Requests(self._project)

    @property
    def _project(self) -> Project:
        return self._places.project

    def _route(self, place: Place) -> Route | None:
        at = offset_of(self.query, place)
        return next((each for each in self._places.routes_at(place.file, at) if each[:2] == (place.file, at)), None)

    async def subject_at(self, place: Place) -> Subject | None:
        route = self._route(place)
        return Subject(route.name, place, [place], None, by_framework=True) if route else None

    async def entries(self, subject: Subject, ledger: Ledger) -> Iterable[Entry]:
        found: list[Entry] = []
        if subject.by_framework and (route := self._route(subject.origin)):
            found = await self._places.entries_of_route(route)
        elif subject.declaration and not ledger.is_local and self.query.snapshot.in_project(subject.declaration.file):
            found = await Account(self._places, subject.declaration, ledger).entries()
        elif not subject.declaration and self.query.snapshot.in_project(subject.origin.file):
            passing = self._places.routes.passing(subject.origin.file, offset_of(self.query, subject.origin))
            found = [likely(file, at, Spelling(subject.name), "string") for file, at in passing]
        self._project.record_searches()
        return found

    async def declaration_at(self, file: str, at: int) -> Place | None:
        query, places = self.query, self._places
        if routes := places.routes_at(file, at):
            return place_of(query, routes[0].file, routes[0].at)
        if is_migration(file):
            return None
        if places.is_source(file):
            node = self._project.names.node_at(file, at)
            name = place_of(query, file, parser.start(node))
            if node.kind() == "identifier" and (await declared_at(query, name) or await definitions(query, name)):
                return None
        targets = {meaning.target for meaning in await places.meanings(file, at)}
        target = targets.pop() if len(targets) == 1 else None
        return target.place if isinstance(target, Declaration) else None

    async def runners_of(self, declaration: Declaration, file: str, at: int) -> list[Runner] | None:
        return self._requests.for_view(declaration, file, at) if self._places.is_source(file) else None

    async def runners_of_file(self, file: str) -> list[Runner] | None:
        return await Rendering(self._places, self._requests).of(file) if is_template(file) else None

    async def loaders_of(self, file: str) -> list[str]:
        query = self.query
        if file in self._project.settings.files:
            return [each for each in query.sources(self._project.spec) if grammar_of(each).is_test(each)]
        if self._places.is_source(file) and self._project.names.outline(file).named("urlpatterns"):
            return [runner.file for runner in self._requests.for_any_view()]
        return []

    async def runs_unnamed(self, declaration: Declaration) -> bool | None:
        is_routing = declaration.symbol.path == "urlpatterns"
        return True if is_routing or self._project.settings.first_of(declaration) else None

    async def accounts_for(self, declaration: Declaration) -> bool:
        return await Renames(self._places).accounts_for(declaration)

    async def check_rename(self, subject: Subject, ledger: Ledger, new_name: str) -> None:
        if subject.by_framework and (route := self._route(subject.origin)):
            await Renames(self._places).check_route(route, new_name)
        elif subject.declaration:
            await Renames(self._places).check(subject.declaration, ledger, new_name)

    async def check_file(self, file: str, moves: Moves) -> None:
        await Files(self._project).check(file, moves[file])

    async def check_move(self, declaration: Declaration, to: str) -> None:
        Files(self._project).check_model(declaration, to)

    async def files_for_rename(self, subject: Subject, new_name: str) -> dict[str, str]:
        if not subject.declaration:
            return {}
        try:
            return Migrations(self._project).for_rename(subject.declaration, new_name)
        except Failure as failure:
            if failure.code != "refused":
                raise
            return {}  # only a forced rename comes so far, and the refusal has said what follows
