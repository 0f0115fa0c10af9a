"""The migration that goes with the rename of a field or a model. Earlier migrations are history, and stay."""

import ast
import os
import re
from typing import NamedTuple

from adapter.languages.python import nodes
from adapter.languages.python.frameworks.django.models import app_folder
from adapter.languages.python.frameworks.django.names import is_migration
from adapter.languages.python.frameworks.django.project import Project
from adapter.languages.python.frameworks.django.rules import MODELS
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from lsp_clients.base.errors import Failure

_TEXT = """from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
{dependencies}    ]

    operations = [
{operations}    ]
"""
_TRANSLATED = re.compile(r"""\b(?:_|gettext_lazy)\(\s*("[^"]*"|'[^']*')\s*\)""")
_BY_HAND = "Pass force to rename it in the code alone, and then run `manage.py makemigrations`"


class App(NamedTuple):
    label: str
    folder: str  # of its migrations


class Migrations:
    def __init__(self, project: Project) -> None:
        self._project, self._names, self._models = project, project.names, project.models
        sources = project.query.sources(project.spec)
        self._files = [file for file in sources if is_migration(file) and not os.path.basename(file).startswith("_")]

    def for_rename(self, declaration: Declaration, new_name: str) -> dict[str, str]:
        """Raises a refusal where only Django can write them."""
        old, is_model = declaration.symbol.name, self._models.is_model(declaration)
        by_app: dict[App, list[str]] = {}
        for model in [declaration] if is_model else self._tables_with(declaration):
            app = App(self._models.label(model), os.path.join(app_folder(model.file), "migrations"))
            self._refuse_unmanaged(model, declaration)
            if self._models.is_abstract(model) or not self._is_recorded(app, model, old):
                continue
            if is_model:
                self._refuse_base(model)
                operations = [f'migrations.RenameModel(old_name="{old}", new_name="{new_name}")']
            else:
                operations = self._field_operations(model, old, new_name)
            by_app.setdefault(app, []).extend(operations)
        return dict(self._written(app, operations, old, new_name) for app, operations in by_app.items())

    def importing(self, model: Declaration) -> list[str]:
        """The migrations that use a model as it is now, and not as it was at their time."""
        query, name = self._project.query, model.symbol.name
        return [
            file
            for file in filter(is_migration, self._names.holding(name))
            if any(
                self._names.resolve(file, self._names.node_at(file, each.at)) == model
                for each in query.index.occurrences(query.view, file, name)
                if each.kind == "import"
            )
        ]

    def _refuse_unmanaged(self, model: Declaration, renamed: Declaration) -> None:
        models, name, field = self._models, renamed.symbol.name, self._models.field(renamed)
        has_own_name = nodes.keyword(field.call, "db_column") if field else models.own_option(model, "db_table")
        if nodes.text_of(models.own_option(model, "managed")) == "False" and not has_own_name:
            why = f"No migration changes the table of {model.symbol.name}"
            way = f"Give {name} a `{'db_column' if field else 'db_table'}` first"
            raise Failure("refused", f"{why}. {way}, or pass force.", [str(model.place)])

    def _refuse_base(self, model: Declaration) -> None:
        """Earlier migrations name these models in ways that `RenameModel` does not follow."""
        name = model.symbol.name
        if model == self._models.user:
            raise Failure("refused", f"Django cannot migrate the user model to a new name. {_BY_HAND}.")
        if heirs := self._project.classes.descendants(model):
            why = f"Earlier migrations name {name} as a base, which RenameModel does not change"
            raise Failure("refused", f"{why}. {_BY_HAND}.", [str(each.place) for each in heirs])

    def _tables_with(self, field: Declaration) -> list[Declaration]:
        owner, classes = self._names.owner(field), self._project.classes
        if not owner or not self._models.field(field) or not self._models.is_model(owner):
            return []
        tables = [owner]
        for model in tables:
            if self._models.is_abstract(model):
                below = (each for each in classes.descendants(model) if each not in tables)
                tables += [each for each in below if self._inherits_columns(each, model)]
        return [model for model in tables if classes.member(model, field.symbol.name) == field]

    def _inherits_columns(self, model: Declaration, base: Declaration) -> bool:
        classes = self._project.classes
        between = (each for each in classes.own_lineage(model)[1:] if base in classes.lineage(each))
        return all(map(self._models.is_abstract, between))

    def _of(self, app: App) -> list[str]:
        return [file for file in self._files if os.path.dirname(file) == app.folder]

    def _is_recorded(self, app: App, model: Declaration, name: str) -> bool:
        """What no migration has created yet needs none."""
        patterns = [re.compile(rf"""["']{re.escape(each)}["']""", re.IGNORECASE) for each in (model.symbol.name, name)]
        return any(all(each.search(self._names.content(file)) for each in patterns) for file in self._of(app))

    def _field_operations(self, model: Declaration, old: str, new: str) -> list[str]:
        name, spelt = model.symbol.name.lower(), re.compile(rf"(?<![a-zA-Z0-9])(?<![^_]_){old}(?![a-zA-Z0-9]|_[^_])")
        for option in ("indexes", "constraints"):
            given = self._project.classes.option(model, option)
            if given and spelt.search(given[1].text()):
                why = f"{old} is in Meta.{option} of {model.symbol.name}, which a migration must drop and add again"
                raise Failure("refused", f"{why}. {_BY_HAND}.", [str(model.place)])
        operations = [f'migrations.RenameField(model_name="{name}", old_name="{old}", new_name="{new}")']
        options = self._options(model)
        changed = {key: _respelt(options[key], spelt, new) for key in ("ordering", "get_latest_by") if key in options}
        if any(options[key] != value for key, value in changed.items()):
            operations.append(f'migrations.AlterModelOptions(name="{name}", options={options | changed!r})')
        return operations

    def _options(self, model: Declaration) -> dict[str, object]:
        """Those that a migration records. Empty if one is no plain value, and left to `makemigrations`."""
        options = {}
        for name in MODELS["options"]:
            if value := self._models.own_option(model, name):
                try:
                    options[name] = ast.literal_eval(_TRANSLATED.sub(r"\1", f"({value.text()})"))
                except (ValueError, SyntaxError, TypeError):
                    return {}
        return options

    def _listed(self, file: str, attribute: str, label: str) -> set[str]:
        """The migrations of an app that a migration's `dependencies` or `replaces` names."""
        found = set()
        for symbol in self._names.outline(file).named(attribute):
            for pair in parser.find_kinds(self._names.statement_of(Declaration(file, symbol)), ["tuple", "list"]):
                strings = [nodes.string_of(each) or "" for each in nodes.parts(pair)]
                if len(strings) == 2 and strings[0] == label:
                    found.add(strings[1])
        return found

    def _latest(self, app: App) -> str:
        files = self._of(app)
        earlier = {name for file in files for name in self._listed(file, "dependencies", app.label)}
        for file in files:
            replaced = self._listed(file, "replaces", app.label)
            # What follows the last of the replaced ones follows the squashed one.
            inner = (other for other in files if _name_of(other) not in replaced)
            if any(replaced & self._listed(other, "dependencies", app.label) for other in inner):
                earlier.add(_name_of(file))
            earlier |= replaced
        latest = [file for file in files if _name_of(file) not in earlier]
        if len(latest) != 1:
            why = f"The migrations of {app.label} have no single latest one"
            raise Failure("refused", f"{why}. Run `manage.py makemigrations --merge` first.", latest)
        return _name_of(latest[0])

    def _written(self, app: App, operations: list[str], old: str, new: str) -> tuple[str, str]:
        dependencies = [(app.label, self._latest(app))]
        labels = {os.path.join(app_folder(each.file), "migrations"): each for each in self._models.all}
        for file in self._files:
            # Another app's migration that knows the old name must run first.
            folder, content = os.path.dirname(file), self._names.content(file).lower()
            if (
                folder != app.folder
                and old.lower() in content
                and re.search(rf"""["']{app.label.lower()}\b""", content)
            ):
                label = self._models.label(labels[folder]) if folder in labels else folder.split("/")[-2:][0]
                dependencies.append((label, _name_of(file)))
        numbers = (re.match(r"\d*", _name_of(file)) for file in self._of(app))
        number = 1 + max((int(found[0]) for found in numbers if found and found[0]), default=0)
        text = _TEXT.format(
            dependencies="".join(f'        ("{label}", "{name}"),\n' for label, name in dependencies),
            operations="".join(f"        {operation},\n" for operation in operations),
        )
        return f"{app.folder}/{number:04}_rename_{old.lower()}_{new.lower()}.py", text


def _name_of(file: str) -> str:
    return os.path.splitext(os.path.basename(file))[0]


def _respelt(value: object, spelt: re.Pattern[str], new: str) -> object:
    if isinstance(value, (list, tuple)):
        return type(value)(_respelt(each, spelt, new) for each in value)
    is_first_step = isinstance(value, str) and spelt.match(value, len(value) - len(value.lstrip("-")))
    return spelt.sub(new, value, count=1) if isinstance(value, str) and is_first_step else value
