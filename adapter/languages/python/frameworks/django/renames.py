"""Which names are the project's to change, and which are Django's or a library's."""

import re

from adapter.core.ledger import Ledger
from adapter.languages.python import nodes
from adapter.languages.python.frameworks.django.libraries import library_matching, packages_folder, reader_of_setting
from adapter.languages.python.frameworks.django.migrations import Migrations
from adapter.languages.python.frameworks.django.models import Field
from adapter.languages.python.frameworks.django.names import is_migration
from adapter.languages.python.frameworks.django.places import Places
from adapter.languages.python.frameworks.django.routes import Route
from adapter.languages.python.frameworks.django.rules import DECORATORS
from adapter.semantics.lookup import place_of
from adapter.syntax.declaration import Declaration
from lsp_clients.base.errors import Failure

_PLAIN_BASES = ("Model", "Form", "ModelForm")


class Renames:
    def __init__(self, places: Places) -> None:
        self._places, self._project, self.query = places, places.project, places.project.query

    async def accounts_for(self, declaration: Declaration) -> bool:
        project = self._project
        if project.settings.first_of(declaration):
            return await packages_folder(project) is not None  # `check` has searched it
        owner = project.names.owner(declaration) if declaration.symbol.container else None
        if owner and project.models.field(declaration) and declaration.symbol.name not in ("id", "pk"):
            bases = project.classes.library_bases(owner)
            return bool(bases) and all(base.django_name in _PLAIN_BASES for base in bases)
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

    async def check(self, declaration: Declaration, ledger: Ledger, new_name: str) -> None:
        project = self._project
        field, owner = project.models.field(declaration), project.names.owner(declaration)
        if self._is_test(declaration) and not new_name.startswith("test"):
            raise Failure(
                "refused", "A test runs only if its name starts with `test`. Choose such a name, or pass force."
            )
        if project.settings.first_of(declaration):
            await self._check_setting(declaration, ledger, new_name)
        elif project.models.is_model(declaration):
            self._check_migrations(declaration, declaration, new_name)
        elif field and owner and project.models.is_model(owner):
            self._check_column(owner, new_name)
            self._check_migrations(owner, declaration, new_name)
        elif field and owner:
            self._check_form_field(owner, field)

    def _check_column(self, model: Declaration, new_name: str) -> None:
        models = self._project.models
        if "__" in new_name or new_name.endswith("_") or new_name == "pk":
            raise Failure("bad_argument", f"Django allows no field called {new_name}. Choose another name.")
        if models.attribute(model, new_name) or models.is_lookup(model, new_name):
            raise Failure("refused", f"Django already gives {model.symbol.name} the name {new_name}. Choose another.")

    def _check_migrations(self, model: Declaration, renamed: Declaration, new_name: str) -> None:
        migrations = Migrations(self._project)
        if importers := migrations.importing(model):
            why = f"A migration imports the model itself, and runs before the database renames {renamed.symbol.name}"
            raise Failure("refused", f"{why}. Let it use `apps.get_model`, or pass force.", importers)
        migrations.for_rename(renamed, new_name)

    def _check_form_field(self, form: Declaration, field: Field) -> None:
        project, name = self._project, field.declaration.symbol.name
        model = project.inference.model_of(form)
        if twin := isinstance(model, Declaration) and project.classes.member(model, name):
            why = f"{name} stands for the model's {twin.symbol.path} by having its name"
            raise Failure("refused", f"{why}. Rename that, or pass force.", [str(twin.place)])
        if project.classes.role(form) == "serializer" and field.reads_its_name:
            why = f"{name} reads the attribute of its own name"
            raise Failure("refused", f'{why}. Give it `source="{name}"` first, or pass force.')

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

    async def check_route(self, route: Route, new_name: str) -> None:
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
