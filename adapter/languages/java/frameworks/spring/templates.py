"""Thymeleaf and JSP. A page's variables come from its handlers, and a fragment's from the pages that include it."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from adapter.languages.java.frameworks.spring import markup
from adapter.languages.java.frameworks.spring.classes import Type
from adapter.languages.java.frameworks.spring.controllers import Attribute, Controllers, module_of
from adapter.languages.java.frameworks.spring.expressions import Scope, Value, bound_path, closing, embedded, split
from adapter.languages.java.frameworks.spring.markup import Element
from adapter.languages.java.frameworks.spring.sites import UNKNOWN, Access, Sites, Types, element_of
from adapter.languages.java.frameworks.spring.syntax import Quoted
from lsp_clients.config.rows import ServerSpec

_JSP = (".jsp", ".jspx", ".jspf", ".tag", ".tagx")
_INCLUDES = ("th:replace", "th:insert", "th:include")
_FRAGMENT = re.compile(r"\s*(?:~\{)?\s*(?P<template>[\w/.-]*)\s*(?:::\s*(?P<name>[\w#.-]+))?\s*(?P<open>\()?")
_EACH = re.compile(r"\s*(\w+)\s*(?:,\s*(\w+)\s*)?:")
_ASSIGNMENT = re.compile(r"\s*(\w+)\s*=(?!=)")
_INLINED = re.compile(r"\[[\[(](.*?)[\])]\]", re.DOTALL)
_BOUND: dict[str, Access] = {"th:field": "bind", "th:errors": "error"}
_PATH = re.compile(r"[A-Za-z_][\w.\[\]]*")
_STATUS = Value(frozenset([Type("IterationStatus")]))
# The attributes of any other tag may be the setters of a class of the project.
_STANDARD_PREFIXES = ("", "th", "c", "fmt", "form", "spring", "jsp")
_NESTING = 6


def is_template(file: str, content: str) -> bool:
    return file.endswith(_JSP) or (
        file.endswith((".html", ".xhtml")) and bool(re.search(r"\bth[:-]\w|\[\[[$*]", content))
    )


def _stem(file: str) -> str:
    return posixpath.splitext(posixpath.basename(file))[0]


def _references(element: Element) -> Iterator[tuple[str, re.Match[str] | None, Quoted]]:
    """The templates that an element includes, each with Thymeleaf's selector."""
    for name, value in element.attributes.items():
        found = _FRAGMENT.match(value.text) if name in _INCLUDES else None
        if found and (found["template"] or found["name"]):
            yield "" if found["template"] == "this" else found["template"], found, value
        elif (element.name, name) in (("@include", "file"), ("jsp:include", "page")):
            yield value.text, None, value


def _is_named(file: str, reference: str, includer: str) -> bool:
    if not reference:
        return file == includer
    if module_of(file) != module_of(includer):
        return False
    if includer.endswith(_JSP) and not reference.startswith("/"):
        return file == posixpath.normpath(posixpath.join(posixpath.dirname(includer), reference))
    return f"/{file}".removesuffix(".html").endswith("/" + reference.strip("/").removesuffix(".html"))


class Templates:
    """Serves one search, as what it reads must be noted for each answer that is cached."""

    def __init__(self, sites: Sites, controllers: Controllers, spec: ServerSpec) -> None:
        self._sites, self._controllers, self._spec = sites, controllers, spec
        self._query = sites.classes.query
        self._pages: dict[str, Element] = {}

    def _page(self, file: str) -> Element:
        if file not in self._pages:
            self._pages[file] = markup.parse(file, self._query.view.text(file).content)
        return self._pages[file]

    async def _spelling(self, word: str) -> list[str]:
        view = self._query.view
        files = (file for file in await self._query.other_files(self._spec, word) if not view.entry(file).skipped)
        return [
            file for file in files if file.endswith((".html", *_JSP)) and is_template(file, view.text(file).content)
        ]

    async def add(self, files: list[str]) -> None:
        files = list(files)
        included = set()
        for file in files:
            for other in await self._spelling(_stem(file)):
                references = (found for element in self._page(other).descendants() for found in _references(element))
                if other != file and any(_is_named(file, reference, other) for reference, _, _ in references):
                    included.add(file)
                    if other not in files:
                        files.append(other)
        fragments = []
        for file in files:
            model = self._controllers.model_of(file)
            if model is None and file in included:
                fragments.append(file)
                continue
            await self._walk(file, self._page(file), Scope({}, partial(_types_in, model or [])), _NESTING)
        # What no page was seen to include has variables of any type.
        reached, start = {site.word for site in self._sites.found}, len(self._sites.found)
        for file in fragments:
            await self._walk(file, self._page(file), Scope({}), 0)
        self._sites.found[start:] = [site for site in self._sites.found[start:] if site.word not in reached]

    async def _walk(self, file: str, element: Element, scope: Scope, nesting: int) -> None:
        if nesting:
            for reference, selector, value in _references(element):
                await self._include(file, reference, selector, value, scope, nesting - 1)
        is_jsp = file.endswith(_JSP)
        scope = self._jsp(element, scope) if is_jsp else self._thymeleaf(element, scope)
        self._form_field(file, element, scope)
        if element.name.rpartition(":")[0] in _STANDARD_PREFIXES:
            for name in element.vocabulary:
                self._sites.add_words(name)
        for text in element.texts:
            for part in [text] if is_jsp else [text.group(found, 1) for found in _INLINED.finditer(text.text)]:
                embedded(self._sites, part, scope)
        for child in element.children:
            await self._walk(file, child, scope, nesting)
            if is_jsp:
                scope = scope.having(self._declared_by(child, scope))

    async def _include(
        self, file: str, reference: str, selector: re.Match[str] | None, value: Quoted, scope: Scope, nesting: int
    ) -> None:
        given = []
        if selector and selector["open"]:
            given = split(value.part(selector.end(), closing(value.text, selector.end() - 1)))
        name = selector["name"] if selector else None
        candidates = await self._spelling(_stem(reference)) if reference else [file]
        for other in (other for other in candidates if _is_named(other, reference, file)):
            page = self._page(other)
            for element in (
                [inner for inner in page.descendants() if _signature(inner)[:1] == [name]] if name else [page]
            ):
                passed = {}
                for position, argument in enumerate(given, 1):
                    if named := _ASSIGNMENT.match(argument.text):
                        passed[named[1]] = embedded(self._sites, argument.part(named.end()), scope)
                    elif position < len(_signature(element)):
                        passed[_signature(element)[position]] = embedded(self._sites, argument, scope)
                await self._walk(other, element, scope.having(passed), nesting)

    def _thymeleaf(self, element: Element, scope: Scope) -> Scope:
        """Takes the attributes in Thymeleaf's order, and gives the scope within the element."""
        sites = self._sites
        rest = {name: value for name, value in element.attributes.items() if name.startswith("th:")}
        if (loop := rest.pop("th:each", None)) and (head := _EACH.match(loop.text)):
            elements = element_of(_without_maps(embedded(sites, loop.part(head.end()), scope).types))
            sites.add(loop.group(head, 1), "nothing")
            scope = scope.having({head[1]: Value(elements), head[2] or f"{head[1]}Stat": _STATUS})
        for name in ("th:if", "th:unless", "th:switch", "th:case"):
            if condition := rest.pop(name, None):
                embedded(sites, condition, scope)
        if selected := rest.pop("th:object", None):
            scope = scope._replace(selection=embedded(sites, selected, scope).types)
        if "th:with" in rest:
            for assignment in split(rest.pop("th:with")):
                if named := _ASSIGNMENT.match(assignment.text):
                    sites.add(assignment.group(named, 1), "nothing")
                    scope = scope.having({named[1]: embedded(sites, assignment.part(named.end()), scope)})
        for name, value in rest.items():
            if name in _BOUND and (found := re.fullmatch(r"\s*([$*])\{(.*)\}\s*", value.text, re.DOTALL)):
                self._bound(value.group(found, 2), _BOUND[name], scope, is_selected=found[1] == "*")
            else:
                embedded(sites, value, scope)
        return scope

    def _bound(self, expression: Quoted, access: Access, scope: Scope, *, is_selected: bool) -> None:
        if not (path := bound_path(self._sites, expression, scope)):
            return
        if is_selected:
            self._sites.path(path, access, scope.selection or UNKNOWN)
        else:
            attribute = path.text.partition(".")[0]
            self._sites.add(path.part(0, len(attribute)), "attribute")
            self._sites.path(path.part(len(attribute)), access, scope.model(attribute))

    def _form_field(self, file: str, element: Element, scope: Scope) -> None:
        """Plain HTML in a form that is bound to an object."""
        if not scope.selection:
            return
        if element.name in ("input", "select", "textarea") and _PATH.fullmatch(element.text("name")):
            self._sites.path(element.attributes["name"], "write", scope.selection)
        elif element.name == "label" and _PATH.fullmatch(path := element.text("for")):
            content = self._query.view.text(file).content
            # A bound field's id is its path, unless it has one of its own.
            if (f'field="*{{{path}}}"' in content or f'path="{path}"' in content) and f'id="{path}"' not in content:
                self._sites.path(element.attributes["for"], "bind", scope.selection)

    def _jsp(self, element: Element, scope: Scope) -> Scope:
        sites, attributes = self._sites, element.attributes
        given = {name: embedded(sites, value, scope) for name, value in attributes.items()}
        if element.local_name == "forEach" and "var" in attributes:
            sites.add(attributes["var"], "nothing")
            elements = element_of(_without_maps(given.get("items", Value()).types))
            return scope.having({element.text("var"): Value(elements), element.text("varStatus"): _STATUS})
        if element.local_name == "form" and element.name != "form":
            if name := attributes.get("modelAttribute") or attributes.get("commandName"):
                sites.add(name, "attribute")
            return scope._replace(selection=scope.model(name.text if name else "command"))
        if element.local_name == "nestedPath":
            return scope._replace(selection=UNKNOWN)
        if element.name.startswith("form:"):
            if _PATH.fullmatch(element.text("path")):
                access: Access = "error" if element.local_name == "errors" else "bind"
                sites.path(attributes["path"], access, scope.selection or UNKNOWN)
            for shown in attributes.keys() & {"itemLabel", "itemValue"}:
                sites.path(attributes[shown], "read", element_of(given.get("items", Value()).types))
        return scope

    def _declared_by(self, element: Element, scope: Scope) -> dict[str, Value]:
        """The variables that a JSP element leaves for what follows it."""
        attributes = element.attributes
        if element.name in ("jsp:useBean", "@attribute"):
            named = attributes.get("type") or attributes.get("class")
            return {
                element.text("id") or element.text("name"): Value(self._sites.class_type(named) if named else UNKNOWN)
            }
        if element.local_name == "forEach":
            return {}
        # One that is set in a branch may keep its earlier value.
        found = {inner.text("var"): Value() for inner in element.descendants() if inner.local_name == "set"}
        if "var" in attributes:
            is_set = element.local_name == "set" and "value" in attributes
            found[element.text("var")] = embedded(self._sites, attributes["value"], scope) if is_set else Value()
        return found


def _signature(element: Element) -> list[str]:
    """A fragment's name and parameters."""
    return re.findall(r"[\w-]+", element.text("th:fragment"))


def _types_in(model: list[Attribute], name: str) -> Types:
    return frozenset(attribute.type for attribute in model if attribute.name == name) or UNKNOWN


def _without_maps(types: Types) -> Types:
    """A loop over a map has entries, not values."""
    return frozenset(None if holder and holder.is_map else holder for holder in types)
