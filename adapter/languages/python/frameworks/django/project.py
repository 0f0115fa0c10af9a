"""What one query has found out about a Django project."""

from adapter.core.query import Query
from adapter.languages.python.frameworks.django.classes import Classes
from adapter.languages.python.frameworks.django.inference import Inference
from adapter.languages.python.frameworks.django.models import Models
from adapter.languages.python.frameworks.django.names import Names
from adapter.languages.python.frameworks.django.settings import Settings
from adapter.languages.python.frameworks.django.values import (
    ANYTHING,
    FOREIGN,
    UNKNOWN,
    FormOf,
    Instance,
    Meaning,
    Meanings,
    Value,
    Values,
    declared,
)
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node
from lsp_clients.config.rows import ServerSpec


class Project:
    def __init__(self, query: Query, spec: ServerSpec) -> None:
        self.query, self.spec = query, spec
        self.names = Names(query, spec)
        self.classes = Classes(self.names)
        self.models = Models(self.names, self.classes)
        self.settings = Settings(self.names)
        self.inference = Inference(self.names, self.classes, self.models, self.settings)
        self._searches: set[tuple[str, tuple[str, ...], str]] = set()

    async def other_files(self, word: str) -> list[str]:
        files = await self.query.other_files(self.spec, word)
        self._searches.add(self.query.entries.searches[-1])
        return [file for file in files if self.query.view.utf8(file) is not None]

    def record_searches(self) -> None:
        """What is remembered from an earlier search of the other files must count for this answer too."""
        self.query.entries.searches += self._searches

    def form_of(self, value: Value) -> Declaration | None:
        """What declares the fields of a form or a serializer, given one or its class."""
        if isinstance(value, FormOf):
            return value.view
        own = value.of if isinstance(value, Instance) else value
        return own if isinstance(own, Declaration) and self.classes.role(own) in ("form", "serializer") else None

    def form_field(self, form: Declaration, name: str) -> Meanings:
        """A field of a form or a serializer. One that it declares stands for the model's too, by its name alone."""
        found: list[Meaning] = []
        if field := self.models.field(self.classes.member(form, name)):
            found.append(declared(field.declaration, FOREIGN))
        model = self.inference.model_of(form)
        if isinstance(model, Declaration) and (member := self.classes.member(model, name)):
            found.append(declared(member, FOREIGN))
        return found or [ANYTHING]


class InFile:
    """The base of what reads the code of one file."""

    def __init__(self, project: Project, file: str) -> None:
        self._project, self._file = project, file
        self._names, self._classes, self._models = project.names, project.classes, project.models

    def _of(self, node: Node | None) -> Values:
        return self._project.inference.of(self._file, node) or UNKNOWN

    def _django_name(self, call: Node) -> str:
        return self._names.django_name(self._file, call.field("function"))
