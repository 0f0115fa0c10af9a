"""Spring MVC's handlers: their URLs, what they bind, the views that they name, and what they put in the model."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from adapter.languages.java.frameworks.spring.classes import Class, Classes, Member, Type, decapitalized
from adapter.languages.java.frameworks.spring.sites import UNKNOWN, Types
from adapter.languages.java.frameworks.spring.syntax import (
    annotations,
    arguments,
    children,
    name_of,
    parameters,
    values,
)
from adapter.languages.java.frameworks.spring.values import strings_of, type_of
from adapter.semantics.word_search import sources_holding
from adapter.syntax import parser
from adapter.syntax.parser import Node
from lsp_clients.config.rows import ServerSpec

MAPPING = re.compile(r"(Get|Post|Put|Patch|Delete|Request)Mapping")
_MODELS = ("Model", "ModelMap", "Map", "ModelAndView")
_OF_A_BOUND_PARAMETER = frozenset({"ModelAttribute", "Valid", "Validated"})


class Attribute(NamedTuple):
    name: str
    type: Type | None
    is_implicit: bool = False  # it is named after its class
    is_bound: bool = False  # a request's parameters are written to it


def module_of(file: str) -> str:
    return f"/{file}".partition("/src/")[0]


def _implicit(value: Type | None) -> Iterator[Attribute]:
    if value and value.is_container and value.element:
        yield Attribute(f"{decapitalized(value.element.name)}List", value, is_implicit=True)
    elif value:
        yield Attribute(decapitalized(value.name), value, is_implicit=True)


class Controllers:
    def __init__(self, classes: Classes, spec: ServerSpec) -> None:
        self._classes, self._spec = classes, spec
        self._added: dict[Member, list[Attribute]] = {}

    @cached_property
    def _marked(self) -> list[Class]:
        files = sources_holding(self._classes.query, self._spec, "Controller")
        declared = (own for file in files for own in self._classes.in_file(file))
        return [own for own in declared if any("Controller" in mark for mark in own.annotations)]

    def methods_of(self, controller: Class) -> list[Member]:
        return [member for member, _ in self._classes.members(Type.of(controller)) if member.is_method]

    def _strings(self, method: Member, nodes: list[Node]) -> list[str]:
        return [text for node in nodes for text in strings_of(self._classes, method.owner.file, node)]

    # The model

    def _named(self, method: Member, mark: Node | None, value: Type | None) -> list[Attribute]:
        given = values(mark, "value", "name")
        return [Attribute(name, value) for name in self._strings(method, given)] if given else list(_implicit(value))

    def bound(self, method: Member) -> list[Attribute]:
        """The parameters that a handler takes from the model, and fills from the request."""
        found = []
        if any(map(MAPPING.fullmatch, method.annotations)):
            for parameter in parameters(method.node):
                marks, value = annotations(parameter), self._classes.written(method.owner.file, parameter.field("type"))
                if "ModelAttribute" in marks or (value and value.declared and marks.keys() <= _OF_A_BOUND_PARAMETER):
                    found += self._named(method, marks.get("ModelAttribute"), value)
        return [attribute._replace(is_bound=True) for attribute in found]

    def added_by(self, method: Member) -> list[Attribute]:
        if method not in self._added:
            found = self.bound(method)
            if mark := method.annotations.get("ModelAttribute"):
                found += self._named(method, mark, self._classes.type_of(method))
            for call in parser.find_kinds(method.node, ("method_invocation", "object_creation_expression")):
                found += self._added_in(method, call)
            self._added[method] = found
        return self._added[method]

    def _added_in(self, method: Member, call: Node) -> list[Attribute]:
        classes, file, given = self._classes, method.owner.file, arguments(call)
        if _makes_view(call):
            given = given[1:] if len(given) == 3 else []
        elif name_of(call) == "put":
            receiver = type_of(classes, file, call.field("object"))
            given = given if receiver and receiver.name in _MODELS else []
        elif name_of(call) not in ("addAttribute", "addObject", "setAttribute"):
            return []
        if len(given) == 1:
            return list(_implicit(type_of(classes, file, given[0])))
        return [Attribute(name, type_of(classes, file, given[-1])) for name in self._strings(method, given[:1])]

    @cached_property
    def attributes(self) -> list[Attribute]:
        """Those of all controllers."""
        methods = (method for controller in self._marked for method in self.methods_of(controller))
        return [attribute for method in methods for attribute in self.added_by(method)]

    def bound_as(self, name: str) -> Types:
        return frozenset(one.type for one in self.attributes if one.name == name and one.is_bound) or UNKNOWN

    # Views

    @cached_property
    def _views(self) -> list[tuple[str, Class, Member]]:
        found = []
        for controller in self._marked:
            for method in self.methods_of(controller):
                named = []
                if "RestController" not in controller.annotations and "ResponseBody" not in method.annotations:
                    returns = parser.find_kinds(method.node, ["return_statement"])
                    named += [value for statement in returns for value in children(statement)]
                for call in parser.find_kinds(method.node, ("method_invocation", "object_creation_expression")):
                    if _makes_view(call) or name_of(call) == "setViewName":
                        named += arguments(call)[:1]
                views = (view.partition("::")[0].strip(" /") for view in self._strings(method, named))
                found += [(view, controller, method) for view in views]
        return found

    def model_of(self, template: str) -> list[Attribute] | None:
        """None if no handler is known to show the template."""
        name = re.sub(r"(?:.*/)?(?:templates|WEB-INF(?:/(?:views?|jsps?|pages))?)/", "", template, count=1)
        shown = [entry for entry in self._views if entry[0] in (name, name.rpartition(".")[0])]
        shown = [entry for entry in shown if module_of(entry[1].file) == module_of(template)] or shown
        if not shown:
            return None
        methods = {helper for _, controller, method in shown for helper in self._run_with(controller, method)}
        advice = [own for own in self._marked if "ControllerAdvice" in own.annotations]
        for controller in (*advice, *(controller for _, controller, _ in shown)):
            methods.update(
                method
                for method in self.methods_of(controller)
                if "ModelAttribute" in method.annotations and not any(map(MAPPING.fullmatch, method.annotations))
            )
        return [attribute for method in methods for attribute in self.added_by(method)]

    def _run_with(self, controller: Class, method: Member) -> list[Member]:
        """A method, those of its controller that lead to it, and those that any of them calls."""
        methods = self.methods_of(controller)
        calls = {caller: _own_calls(caller) for caller in methods}
        found = [method]
        for callee in found:
            found += [caller for caller in methods if callee.name in calls[caller] and caller not in found]
        for caller in found:
            found += [callee for callee in methods if callee.name in calls[caller] and callee not in found]
        return found

    # URLs

    def handlers(self, verb: str, url: str) -> list[Member]:
        """Those that a request may reach. A pattern with fewer variables comes first, as in Spring."""
        url = "/" + re.sub(r"\{\w*\}", "0", url.partition("?")[0]).strip("/")
        found = [
            (pattern.count("{"), method)
            for controller in self._marked
            for method in self.methods_of(controller)
            for pattern in self._patterns(controller, method, verb)
            if re.fullmatch("[^/]+".join(map(re.escape, re.split(r"\{[^/]*\}", pattern))), url)
        ]
        return [method for variables, method in found if variables == min(count for count, _ in found)]

    def _patterns(self, controller: Class, method: Member, verb: str) -> Iterator[str]:
        outer = values(controller.annotations.get("RequestMapping"), "value", "path")
        prefixes = [text for node in outer for text in strings_of(self._classes, controller.file, node)]
        for name, mark in method.annotations.items():
            if not (mapping := MAPPING.fullmatch(name)):
                continue
            verbs = [node.text().rpartition(".")[2].lower() for node in values(mark, "method")]
            if mapping[1].lower() == verb or (mapping[1] == "Request" and verb in (verbs or [verb])):
                own = values(mark, "value", "path")
                for prefix in prefixes if outer else [""]:
                    for path in self._strings(method, own) if own else [""]:
                        yield "/" + "/".join(filter(None, f"{prefix}/{path}".split("/")))


def _makes_view(call: Node) -> bool:
    made = call.field("type")
    return bool(made and made.text().endswith("ModelAndView"))


def _own_calls(method: Member) -> set[str]:
    calls = parser.find_kinds(method.node, ["method_invocation"])
    return {name_of(call) for call in calls if not (receiver := call.field("object")) or receiver.text() == "this"}
