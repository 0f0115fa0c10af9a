"""The files that Django finds by their names or their places, so that no import shows who needs them."""

import os
import re
from collections.abc import Iterable

from adapter.files.roles import role_of
from adapter.languages.python.frameworks.django.models import app_folder
from adapter.languages.python.frameworks.django.names import is_migration
from adapter.languages.python.frameworks.django.project import Project
from adapter.languages.python.frameworks.django.template_syntax import is_template, names_of
from adapter.languages.python.grammar import module_path
from adapter.semantics.lookup import place_of
from adapter.syntax.declaration import Declaration
from lsp_clients.base.errors import Failure

_APP_MODULES = ("models", "admin", "apps")
_LIBRARY = re.compile(r"(?:^|/)templatetags/([^_/][^/]*)\.py$")
_COMMAND = re.compile(r"(?:^|/)management/commands/([^_/][^/]*)\.py$")
_DEFAULT_TEMPLATE = re.compile(
    r"(?:admin|registration|django)/.*|(?:40[034]|403_csrf|500)\.html|\w+/\w+_(?:list|detail|form|confirm_delete)\.html"
)


def _name_by(pattern: re.Pattern[str], file: str | None) -> str:
    found = pattern.search(file or "")
    return found[1] if found else ""


def _tail(file: str, steps: int) -> list[str]:
    return module_path(file).split("/")[-steps:]


def _refusal(why: str, places: list[str]) -> Failure:
    way = "Pass force, and change the places that name it" if places else "Leave it where it is, or pass force"
    return Failure("refused", f"{why}. {way}.", places)


class Files:
    def __init__(self, project: Project) -> None:
        self._project, self._names = project, project.names

    async def check(self, old: str, new: str | None) -> None:
        """Refuses a move or, with no new name, a deletion."""
        if is_template(old):
            await self._check_template(old, new)
        elif old.endswith(".py"):
            self._check_place_in_app(old, new)
            await self._check_library(old, new)
            await self._check_command(old, new)
            await self._check_top_module(old, new)

    def check_model(self, model: Declaration, to: str) -> None:
        models = self._project.models
        if not models.is_model(model) or models.is_abstract(model):
            return
        if app_folder(to) != app_folder(model.file) or "models" not in module_path(to).split("/"):
            why = f"Django loads {model.symbol.name} from its app's `models`, and names its table after the app"
            raise _refusal(why, [])

    def _places(self, files: Iterable[str], pattern: str) -> list[str]:
        """Where the pattern's group starts."""
        found = ((file, match) for file in files for match in re.finditer(pattern, self._names.content(file)))
        return [str(place_of(self._project.query, file, match.start(1))) for file, match in found]

    async def _spelt(self, word: str, before: str, after: str) -> list[str]:
        others = (
            file for file in await self._project.other_files(word) if role_of(file) != "prose" or is_template(file)
        )
        return self._places([*self._names.holding(word), *others], f"{before}({re.escape(word)}){after}")

    async def _check_template(self, old: str, new: str | None) -> None:
        for name in names_of(old):
            if name in names_of(new or ""):
                continue
            places = await self._spelt(name, "[\"']", "[\"']")
            if places or _DEFAULT_TEMPLATE.fullmatch(name):
                raise _refusal(f"Django finds the template {name} by that name", places)

    def _check_place_in_app(self, old: str, new: str | None) -> None:
        if "django" not in self._names.content(old):
            return
        if is_migration(old) and not os.path.basename(old).startswith("_"):
            if not new or _tail(old, 3) != _tail(new, 3):
                raise _refusal(f"Databases and later migrations know {old} by its app and its name", [])
        elif new and _tail(old, 1)[0] in _APP_MODULES and _tail(old, 2) != _tail(new, 2):
            raise _refusal(f"Django loads {old} by its name, as a part of its app", [])

    async def _check_library(self, old: str, new: str | None) -> None:
        name = _name_by(_LIBRARY, old)
        if not name or name == _name_by(_LIBRARY, new):
            return
        if places := await self._spelt(name, r"\{%\s*load\s(?:[^%]*\s)?", r"(?![\w.])"):
            raise _refusal(f"Templates load {name} by its file's name", places)

    async def _check_command(self, old: str, new: str | None) -> None:
        name = _name_by(_COMMAND, old)
        if not name or name == _name_by(_COMMAND, new):
            return
        places = await self._spelt(name, r"""(?:call_command\(\s*["']|(?:manage\.py|django-admin)["',\s]+)""", r"\b")
        if places or not _name_by(_COMMAND, new):
            raise _refusal(f"Django offers the command {name} by its file's name and folder", places)

    async def _check_top_module(self, old: str, new: str | None) -> None:
        """A name without a dot looks like any word, so only its setting or its call shows that it is a module's."""
        path = module_path(old)
        folder, name = os.path.split(path)
        is_inner = self._project.query.snapshot.in_project(os.path.join(folder, "__init__.py"))
        if not name or is_inner or (new and module_path(new) == path):
            return
        places = self._places(self._project.settings.files, rf"""["']({re.escape(name)})["']""")
        places += await self._spelt(
            name, r"""(?:DJANGO_SETTINGS_MODULE\W{1,6}|--settings[= ]|include\(\s*["'])""", r"(?![\w.])"
        )
        if places:
            raise _refusal(f"Django imports {name} by that name", places)
