"""The code that may make Django render a template."""

import re
from collections.abc import Iterator

from adapter.languages.python.frameworks.django.places import Places
from adapter.languages.python.frameworks.django.requests import Requests
from adapter.languages.python.frameworks.django.template_syntax import is_template, names_of
from adapter.semantics.frameworks import Runner
from adapter.syntax.language import grammar_of

_EXTENDS = re.compile(r"\{%\s*extends\b")
_OPEN_PART = re.compile(r"\{[^{}]*\}|%(?:\(\w+\))?[sd]")
_JOINED = re.compile(r"(?:[+/]|\bjoin\([^()]*,)\s*f?\Z")


class Rendering:
    def __init__(self, places: Places, requests: Requests) -> None:
        self._places, self._project, self._names = places, places.project, places.project.names
        self._requests = requests

    async def of(self, template: str) -> list[Runner] | None:
        """None where it may be part of a template that nothing names, and that is no page."""
        found, around = list[Runner](), [template]
        for file in around:
            naming = [runner for name in names_of(file) for runner in self._naming(name)]
            including = [other for name in names_of(file) for other in await self._including(name)]
            found += naming
            around += [other for other in dict.fromkeys(including) if other not in around]
            if including or any(not grammar_of(each.file).is_test(each.file) for each in naming):
                continue
            if not _EXTENDS.search(self._names.content(file)):
                return None
            # A library's view chooses it, or a generic one.
            found += self._requests.for_any_view()
            for name in names_of(file):
                views = self._places.templates.contexts.views_by_default(name)
                found += [Runner(view.file, view.symbol.at, is_sure=True) for view in views]
        return found + [runner for file in around for runner in self._computing(file)]

    def _naming(self, name: str) -> Iterator[Runner]:
        for file in self._names.holding(name):
            for spelt in re.finditer(rf"""(?<=["']){re.escape(name)}(?=["'#\\])""", self._names.content(file)):
                yield Runner(file, spelt.start(), is_sure=True)

    async def _including(self, name: str) -> list[str]:
        spelt = re.compile(
            rf"""["']{re.escape(name)}["'#]|["']\.\.?/(?:[^"']*/)?{re.escape(name.rpartition("/")[2])}"""
        )
        files = filter(is_template, await self._project.other_files(name.rpartition("/")[2]))
        return [file for file in files if spelt.search(self._names.content(file))]

    def _computing(self, template: str) -> Iterator[Runner]:
        """Where its name may be put together: a string that ends as the name does, with a part left open."""
        ending = "." + template.rpartition(".")[2]
        for file, at, pattern in self._project.query.memo(("open names", ending), lambda: self._open_names(ending)):
            if any(pattern.fullmatch(name) for name in names_of(template)):
                yield Runner(file, at, is_sure=False)

    def _open_names(self, ending: str) -> list[tuple[str, int, re.Pattern[str]]]:
        found = []
        for file in self._names.holding(ending):
            content = self._names.content(file)
            for spelt in re.finditer(rf"""["']((?:[^\s"'{{}}]|\{{[^{{}}\n]*\}})*{re.escape(ending)})["']""", content):
                parts = _OPEN_PART.split(spelt[1])
                if _JOINED.search(content, max(spelt.start() - 80, 0), spelt.start()) or spelt[1] == ending:
                    parts.insert(0, "")
                if len(parts) > 1:
                    found.append((file, spelt.start(1), re.compile(".*".join(map(re.escape, parts)))))
        return found
