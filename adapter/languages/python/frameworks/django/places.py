"""What Django makes of a place in any file."""

import re

from adapter.core.ledger import Entry, Finding
from adapter.core.spelling import Spelling
from adapter.languages.python import nodes
from adapter.languages.python.frameworks.django.code import Code
from adapter.languages.python.frameworks.django.project import Project
from adapter.languages.python.frameworks.django.routes import Route, Routes
from adapter.languages.python.frameworks.django.template_syntax import is_template
from adapter.languages.python.frameworks.django.templates import Templates
from adapter.languages.python.frameworks.django.values import NOT_OURS, Meanings
from adapter.model.kinds import Odds
from adapter.semantics.frameworks import likely, use
from adapter.syntax.parser import Node


class Places:
    def __init__(self, project: Project) -> None:
        self.project, self.templates, self.routes = project, Templates(project), Routes(project)
        project.inference.in_context = self.templates.contexts.of_response

    def is_source(self, file: str) -> bool:
        return self.project.query.catalog.for_file(file) is self.project.spec

    def string_at(self, file: str, at: int) -> Node | None:
        node = self.project.names.node_at(file, at) if self.is_source(file) else None
        return node.parent() if node and node.kind() == "string_content" else None

    async def meanings(self, file: str, at: int) -> Meanings:
        """Empty where no rule applies."""
        if not self.is_source(file):
            return await self.templates.meanings(file, at) if is_template(file) else []
        string = self.string_at(file, at)
        if string and nodes.string_of(string) and re.search(r"\{[{%]", string.text()):
            return await self.templates.meanings(file, at)
        if string and self.routes.is_reference(file, string) and self.routes_at(file, at):
            return [NOT_OURS]
        return Code(self.project, file).meanings(at)

    def routes_at(self, file: str, at: int) -> list[Route]:
        """Those that a string declares or reverses."""
        if string := self.string_at(file, at):
            if own := self.routes.declared_by(file, string):
                return self.routes.named(f"{own.namespace}:{own.name}".lstrip(":")) or [own]
            if self.routes.is_reference(file, string):
                return self.routes.named(nodes.string_of(string) or "")
        found = self.templates.token_at(file, at) if string or is_template(file) else None
        if found and found[0].name == "url" and found[1] == found[0].tokens[1] and found[1].kind == "string":
            return self.routes.named(found[1].text[1:-1])
        return []

    async def entries_of_route(self, route: Route) -> list[Entry]:
        names, spelling, found = self.project.names, Spelling(route.name), []
        spelt = re.compile(rf"""["']((?:[\w-]+:)*){re.escape(route.name)}(?=["'])""")
        for file in (*names.holding(route.name), *filter(is_template, await self.project.other_files(route.name))):
            for match in spelt.finditer(names.content(file)):
                at, string = match.end(1), self.string_at(file, match.end(1))
                routes = [each[:2] for each in self.routes_at(file, at)]
                if route[:2] in routes:
                    found.append(use(file, at, spelling, "declaration" if (file, at) in routes else "read"))
                elif not routes:
                    found.append(self._unread(file, at, spelling, string, has_namespace=bool(match[1])))
        return found

    def _unread(self, file: str, at: int, spelling: Spelling, string: Node | None, *, has_namespace: bool) -> Entry:
        """A string that has a route's name, where no rule reverses it."""
        if string and self.routes.is_compared(string):
            return likely(file, at, spelling, "string")
        text = self.project.query.view.text(file)
        is_near = re.search("url|reverse|redirect|view_?name|route", text.line(text.position(at)[0]), re.IGNORECASE)
        odds = Odds.SUSPECT if has_namespace or is_near or not spelling.word.isalnum() else Odds.FITTING
        return Entry(file, at, spelling, Finding("possible", "string", "string" if string else "template", odds))
