"""Django: lookups, lists of fields, templates, settings, routes and migrations."""

import re
from collections.abc import Iterable
from functools import cached_property

from adapter.core.ledger import Entry, Ledger
from adapter.core.uses import Subject
from adapter.languages.python import nodes
from adapter.languages.python.frameworks.django.account import Account
from adapter.languages.python.frameworks.django.libraries import library_matching, packages_folder, reader_of_setting
from adapter.languages.python.frameworks.django.migrations import Migrations
from adapter.languages.python.frameworks.django.names import is_migration
from adapter.languages.python.frameworks.django.places import Places
from adapter.languages.python.frameworks.django.project import Project
from adapter.languages.python.frameworks.django.routes import Route
from adapter.languages.python.frameworks.django.rules import DECORATORS
from adapter.semantics.frameworks import Framework
from adapter.semantics.lookup import declared_at, definitions, offset_of, place_of
from adapter.semantics.word_search import sources_holding
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import Place

_PLAIN_BASES = ("Model", "Form", "ModelForm")


class Django(Framework):
    async def is_used(self) -> bool:
        query, spec = self.query, self.query.catalog.for_file("manage.py")
        # In Django's own repository, its API is the project's code.
        if not spec or query.snapshot.in_project("django/__init__.py"):
            return False

        def is_imported() -> bool:
            return any(
                b"from django" in (query.view.utf8(file) or b"") for file in sources_holding(query, spec, "from django")
            )

        return query.per_snapshot(("imports django", spec.digest), is_imported)

    @cached_property
    def _places(self) -> Places:
        return Places(Project(self.query, self.query.spec("manage.py")))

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

    async def accounts_for(self, declaration: Declaration) -> bool:
        project = self._project
        if project.settings.first_of(declaration):
            return await packages_folder(project) is not None  # `check_rename` has searched it
        owner = project.names.owner(declaration) if declaration.symbol.container else None
        if owner and project.models.field(declaration) and declaration.symbol.name not in ("id", "pk"):
            return all(base.django_name in _PLAIN_BASES for base in project.classes.library_bases(owner)) and bool(
                project.classes.role(owner)
            )
        if self._is_test(declaration):
            return True
        if owner or is_migration(declaration.file):
            return False
        if self._places.templates.tags.of(declaration):
            return True
        marks = map(nodes.undecorated, nodes.decorators(project.names.statement_of(declaration)))
        names = [project.names.django_name(declaration.file, mark) for mark in marks]
        return bool(names) and all(name in DECORATORS["nameless"] for name in names)

    def _is_test(self, method: Declaration) -> bool:
        """Django's test cases ask nothing of a test's name but its start."""
        owner = self._project.names.owner(method) if method.symbol.name.startswith("test") else None
        bases = self._project.classes.library_bases(owner) if owner and method.symbol.kind == "method" else []
        return any(base.django_name.endswith("TestCase") for base in bases)

    async def check_rename(self, subject: Subject, ledger: Ledger, new_name: str) -> None:
        project, declaration = self._project, subject.declaration
        if subject.by_framework and (route := self._route(subject.origin)):
            await self._check_route(route, new_name)
        if not declaration:
            return
        if self._is_test(declaration) and not new_name.startswith("test"):
            raise Failure(
                "refused", "A test runs only if its name starts with `test`. Choose such a name, or pass force."
            )
        if project.settings.first_of(declaration):
            await self._check_setting(declaration, ledger, new_name)
        owner = project.names.owner(declaration) if project.models.field(declaration) else None
        if owner and project.models.is_model(owner):
            if "__" in new_name or new_name.endswith("_") or new_name == "pk":
                raise Failure("bad_argument", f"Django allows no field called {new_name}. Choose another name.")
            if project.models.attribute(owner, new_name) or project.models.is_lookup(owner, new_name):
                raise Failure("refused", f"Django gives {owner.symbol.name} a {new_name} already. Choose another name.")
        elif owner and (model := project.inference.model_of(owner)):
            twin = project.classes.member(model, subject.name) if isinstance(model, Declaration) else None
            if twin:
                why = f"{subject.name} stands for the model's {twin.symbol.path} by having its name"
                raise Failure("refused", f"{why}. Rename that, or pass force.", [str(twin.place)])
            return
        elif not project.models.is_model(declaration):
            return
        if in_history := Migrations(project).importing(owner or declaration):
            why = f"A migration imports the model itself, and runs before the database renames {subject.name}"
            raise Failure("refused", f"{why}. Let it use `apps.get_model`, or pass force.", in_history)
        Migrations(project).for_rename(declaration, new_name)

    async def _check_setting(self, setting: Declaration, ledger: Ledger, new_name: str) -> None:
        name = setting.symbol.name
        if not new_name.isupper():
            raise Failure("bad_argument", f"Django reads only settings in capitals, unlike {new_name}. Choose another.")
        if taken := self._project.settings.named(new_name):
            raise Failure("refused", f"{new_name} is a setting already. Choose another name.", [str(taken.place)])
        if not (folder := await packages_folder(self._project)):
            return
        for each in (name, new_name):
            if reader := await reader_of_setting(self._project, folder, each):
                message = f"{each} is a setting that {reader} reads. Keep the name, or pass force."
                raise Failure("refused", message, [str(setting.place)])
        if all(use.kind in ("declaration", "write", "doc") for use in ledger.all_uses.values()):
            message = (
                f"Nothing in the project reads {name}, so it is there for a library. Keep the name, or pass force."
            )
            raise Failure("refused", message, [str(setting.place)])

    async def _check_route(self, route: Route, new_name: str) -> None:
        if not re.fullmatch(r"[\w.-]+", new_name):
            raise Failure("bad_argument", f"{new_name!r} is not a valid name for a route. Choose another.")
        if taken := self._places.routes.named(f"{route.namespace}:{new_name}".lstrip(":")):
            place = place_of(self.query, taken[0].file, taken[0].at)
            raise Failure("refused", f"{new_name} is a route's name already. Choose another.", [str(place)])
        folder = None if route.namespace else await packages_folder(self._project)
        reversed_ = rf"""(?:reverse\w*\(|\{{% url )\s*["']{re.escape(route.name)}["']"""
        reader = await library_matching(folder, route.name, reversed_) if folder else None
        if route.name.endswith("-detail") and self._project.names.holding("Hyperlinked"):
            reader = "a hyperlinked serializer"
        if reader:
            raise Failure("refused", f"{reader} reverses a route called {route.name}. Keep the name, or pass force.")

    async def files_for_rename(self, subject: Subject, new_name: str) -> dict[str, str]:
        if not subject.declaration:
            return {}
        try:
            return Migrations(self._project).for_rename(subject.declaration, new_name)
        except Failure as failure:
            if failure.code != "refused":
                raise
            return {}  # only a forced rename comes so far, and the refusal has said what follows
