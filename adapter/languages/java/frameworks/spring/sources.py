"""The strings in Java sources that name properties: in annotations, in queries and in the calls of Spring MVC."""

import re
from collections.abc import Callable
from typing import NamedTuple

from adapter.languages.java.frameworks.spring import jpql, repositories
from adapter.languages.java.frameworks.spring.classes import CLASSES, Classes, Type
from adapter.languages.java.frameworks.spring.controllers import MAPPING, Controllers
from adapter.languages.java.frameworks.spring.expressions import Scope, Value, evaluate
from adapter.languages.java.frameworks.spring.sites import UNKNOWN, Access, Sites, Types, element_of
from adapter.languages.java.frameworks.spring.syntax import (
    Quoted,
    annotations,
    arguments,
    around,
    joined,
    literal,
    literals,
    name_of,
    parameters,
    values,
)
from adapter.languages.java.frameworks.spring.values import entity_of, strings_of, type_of
from adapter.syntax import parser
from adapter.syntax.parser import Node

Holder = Callable[[Classes, str, Node], Type | None]  # from the file and the declaration that is annotated


def _own(classes: Classes, file: str, declaration: Node) -> Type | None:
    return next(map(Type.of, classes.enclosing(file, declaration)), None)


def _related(classes: Classes, file: str, declaration: Node) -> Type | None:
    """The other end of an association."""
    for mark in annotations(declaration).values():
        for target in values(mark, "targetEntity"):
            return classes.written(file, target.child(0))
    written = classes.written(file, declaration.field("type"))
    return written and (written.element or written)


def _stored(classes: Classes, file: str, declaration: Node) -> Type | None:
    repository = _own(classes, file, declaration)
    return repository and entity_of(classes, repository)


class _Rule(NamedTuple):
    elements: tuple[str, ...]
    holder: Holder


# The annotations whose strings are paths of persistent attributes, or of fields.
_PATHS = {
    "OneToOne": _Rule(("mappedBy",), _related),
    "OneToMany": _Rule(("mappedBy",), _related),
    "ManyToMany": _Rule(("mappedBy",), _related),
    "OrderBy": _Rule(("value",), _related),
    "MapKey": _Rule(("name",), _related),
    "AttributeOverride": _Rule(("name",), lambda *at: (_own if at[2].kind() in CLASSES else _related)(*at)),
    "EntityGraph": _Rule(("attributePaths",), _stored),
    "NamedAttributeNode": _Rule(("value",), _own),
}
_QUERIES = {"Query": ("value", "countQuery"), "NamedQuery": ("query",)}
# The annotations whose strings are expressions over the method's parameters.
_EXPRESSIONS = {
    **dict.fromkeys(("Cacheable", "CachePut", "CacheEvict", "EventListener"), ("key", "condition", "unless")),
    **dict.fromkeys(("PreAuthorize", "PostAuthorize", "PreFilter", "PostFilter"), ("value",)),
}
# The annotations whose strings are names in their own right: of a table, a column, a parameter or an attribute.
_LABELS = {
    **dict.fromkeys(("Param", "PathVariable", "ModelAttribute", "SessionAttributes"), ("value", "name", "names")),
    **dict.fromkeys(("Table", "JoinTable", "CollectionTable", "Column", "JoinColumn", "Entity"), ("name",)),
    **dict.fromkeys(("Cacheable", "CachePut", "CacheEvict"), ("value", "cacheNames")),
}
# Hamcrest's matchers that pass on the elements of a value, and those that pass on the value.
_OF_ELEMENTS = frozenset({"hasItem", "hasItems", "everyItem", "contains", "containsInAnyOrder"})
_OF_THE_SAME = frozenset({"allOf", "anyOf", "is", "not"})
# MockMvc's matchers, by the arguments after the attribute's name that are fields.
_FIELD_ERRORS = {"attributeHasFieldErrors": slice(1, None), "attributeHasFieldErrorCode": slice(1, 2)}
_REQUESTS = {"get": "get", "post": "post", "put": "put", "patch": "patch", "delete": "delete", "multipart": "post"}
_ORDERED = re.compile(r"(?:^|,)\s*([\w.]+)")


class Source:
    def __init__(self, sites: Sites, controllers: Controllers, file: str) -> None:
        self._sites, self._classes, self._controllers, self._file = sites, sites.classes, controllers, file

    def add(self) -> None:
        for own in self._classes.in_file(self._file):
            if repositories.is_repository(self._classes, own):
                for member in own.members:
                    repositories.add_derived(self._sites, member)
        root = self._classes.tree(self._file)
        for mark in parser.find_kinds(root, ("annotation", "marker_annotation")):
            modifiers = around(mark, "modifiers")
            if declaration := modifiers and modifiers.parent():
                self._annotation(mark, declaration)
        with_string = {"field": "arguments", "has": {"kind": "string_literal", "stopBy": "end"}}
        for call in parser.find_kinds(root, ["method_invocation"], has=with_string):
            self._call(call)

    def _paths(self, nodes: list[Node], access: Access, holders: Types) -> None:
        for path in literals(self._file, nodes):
            self._sites.path(path, access, holders)

    # Annotations

    def _annotation(self, mark: Node, declaration: Node) -> None:
        name, file = name_of(mark), self._file
        if rule := _PATHS.get(name):
            outer = around(mark, "annotation")
            is_subgraph = outer and name_of(outer) == "NamedSubgraph"
            holder = None if is_subgraph else rule.holder(self._classes, file, declaration)
            for listed in literals(file, values(mark, *rule.elements)):
                for found in _ORDERED.finditer(listed.text):
                    self._sites.path(listed.group(found, 1), "stored", frozenset([holder]))
        elif name in _QUERIES and not values(mark, "nativeQuery"):
            for query in (joined(file, node) for node in values(mark, *_QUERIES[name])):
                if self._is_jpa:
                    jpql.add_query(self._sites, query, _stored(self._classes, file, declaration))
                for found in re.finditer(r"#\{([^}]*)\}", query.text):
                    evaluate(self._sites, query.group(found, 1), self._scope(declaration))
        elif name in _EXPRESSIONS:
            for expression in literals(file, values(mark, *_EXPRESSIONS[name])):
                evaluate(self._sites, expression, self._scope(declaration))
        elif name == "Mapping" and declaration.kind() == "method_declaration":
            self._mapping(mark, declaration)
        elif MAPPING.fullmatch(name):
            self._request_parameters(declaration)
        for label in literals(file, values(mark, *_LABELS.get(name, ()))):
            self._sites.add_words(label)
        for key in literals(file, values(mark, "message")):
            if re.fullmatch(r"\{[\w.]+\}", key.text):
                self._sites.add_words(key)

    @property
    def _is_jpa(self) -> bool:
        """Spring Data's other stores have a `@Query` too, in their own languages."""
        return bool(
            re.search(r"import (?:[\w.]+\.jpa|\w+\.persistence)\.", self._classes.query.view.text(self._file).content)
        )

    def _written(self, declaration: Node) -> Types:
        return frozenset([self._classes.written(self._file, declaration.field("type"))])

    def _scope(self, method: Node) -> Scope:
        variables = {name_of(parameter): Value(self._written(parameter)) for parameter in parameters(method)}
        return Scope(dict.fromkeys(("result", "returnObject"), Value(self._written(method))) | variables)

    def _mapping(self, mark: Node, method: Node) -> None:
        """MapStruct's. A source may start with a parameter's name, unless the only parameter has such a property."""
        updated = [parameter for parameter in parameters(method) if "MappingTarget" in annotations(parameter)]
        special = {"MappingTarget", "Context", "TargetType"}
        sources = {
            name_of(one): self._written(one) for one in parameters(method) if not special & annotations(one).keys()
        }
        self._paths(values(mark, "target"), "write", self._written(updated[0] if updated else method))
        only = next(iter(sources.values())) if len(sources) == 1 else UNKNOWN
        for path in literals(self._file, values(mark, "source")):
            first = path.text.partition(".")[0]
            if first in sources and not any(
                holder and self._classes.property(holder, first).members for holder in only
            ):
                self._sites.add(path.part(0, len(first)), "nothing")
                self._sites.path(path.part(len(first)), "read", sources[first])
            else:
                self._sites.path(path, "read", only)
        for code in literals(self._file, values(mark, "expression", "defaultExpression", "conditionExpression")):
            variables = {name: Value(types) for name, types in sources.items()}
            evaluate(self._sites, code, Scope(variables))

    def _request_parameters(self, handler: Node) -> None:
        for parameter in parameters(handler):
            marks, name = annotations(parameter), parameter.field("name")
            if (
                name
                and (not marks or "RequestParam" in marks)
                and not any(one and one.declared for one in self._written(parameter))
            ):
                given = literals(self._file, values(marks.get("RequestParam"), "value", "name"))
                self._sites.add(given[0] if given else Quoted(self._file, parser.start(name), name.text()), "parameter")

    # Calls

    def _call(self, call: Node) -> None:
        name, given, receiver = name_of(call), arguments(call), call.field("object")
        if name == "createQuery":
            jpql.add_query(self._sites, joined(self._file, given[0]), None)
        elif name in ("addAttribute", "addFlashAttribute", "addObject", "attributeExists", "attribute", "setParameter"):
            for word in literals(self._file, given[:1]):
                self._sites.add(word, "nothing")
        elif name in ("rejectValue", "hasFieldErrors", "getFieldError", "getFieldErrors"):
            self._paths(given[:1], "error", self._validated(call, receiver))
        elif name in ("rejectIfEmpty", "rejectIfEmptyOrWhitespace"):
            self._paths(given[1:2], "error", self._validated(call, given[0]))
        elif name in ("setAllowedFields", "setDisallowedFields", "setRequiredFields"):
            self._paths(given, "write", self._bound_here(call))
        elif name in _FIELD_ERRORS:
            self._paths(given[_FIELD_ERRORS[name]], "error", self._attribute(given[0], is_bound=True))
        elif name == "hasProperty":
            self._paths(given[:1], "read", self._matched(call))
        elif name == "append" and len(given) == 2 and receiver and receiver.text().startswith("new ToString"):
            for label in literals(self._file, given[:1]):
                self._sites.add(label, "nothing")
        elif name == "jsonPath":
            self._paths(given[:1], "read", UNKNOWN)  # a response's keys are the getters of whatever it holds
        elif name == "param":
            self._request(call)
        elif receiver and re.fullmatch(r"(?:Sort\.)?(?:Sort|Order)", receiver.text()):
            self._paths(given, "stored", self._sorted(call))

    def _attribute(self, name: Node, *, is_bound: bool = False) -> Types:
        names = strings_of(self._classes, self._file, name)
        known = self._controllers.attributes
        return frozenset(one.type for one in known if one.name in names and one.is_bound >= is_bound) or UNKNOWN

    def _matched(self, matcher: Node) -> Types:
        """What a Hamcrest matcher is applied to."""
        listed = matcher.parent()
        outer = listed.parent() if listed and listed.kind() == "argument_list" else None
        if not outer:
            return UNKNOWN
        name, given = name_of(outer), arguments(outer)
        if name == "attribute":
            return self._attribute(given[0])
        if name == "assertThat" and len(given) > 1:
            return frozenset([type_of(self._classes, self._file, given[-2])])
        if name == "hasProperty" and (step := literal(self._file, given[0])):
            return self._sites.step(step, "read", self._matched(outer))
        if name in _OF_ELEMENTS:
            return element_of(self._matched(outer))
        return self._matched(outer) if name in _OF_THE_SAME else UNKNOWN

    def _sorted(self, call: Node) -> Types:
        """The entity of the repository that a sort order is passed to at once."""
        for outer in call.ancestors():
            receiver = outer.field("object") if outer.kind() == "method_invocation" else None
            repository = type_of(self._classes, self._file, receiver)
            if entity := repository and entity_of(self._classes, repository):
                return frozenset([entity])
        return UNKNOWN

    def _validated(self, call: Node, errors: Node | None) -> Types:
        """The parameter before a handler's BindingResult, or the one class that a Validator supports."""
        method = around(call, "method_declaration")
        listed = parameters(method) if method else []
        index = next((index for index, one in enumerate(listed) if errors and name_of(one) == errors.text()), 0)
        if not method or not index or "NestedPath" in method.text():
            return UNKNOWN
        if any(map(MAPPING.fullmatch, annotations(method))):
            return self._written(listed[index - 1])
        own = _own(self._classes, self._file, call)
        supports = self._classes.methods(own, "supports")[:1] if own and name_of(method) == "validate" else []
        named = [
            (one.owner.file, node) for one, _ in supports for node in parser.find_kinds(one.node, ["class_literal"])
        ]
        return frozenset(self._classes.written(file, node.child(0)) for file, node in named) or UNKNOWN

    def _bound_here(self, call: Node) -> Types:
        """What the binder of an `@InitBinder` method is used for."""
        method, own = around(call, "method_declaration"), self._classes.enclosing(self._file, call)[0]
        mark = annotations(method).get("InitBinder") if method else None
        names = [name.text for name in literals(self._file, values(mark, "value"))]
        bound = (one for handler in self._controllers.methods_of(own) for one in self._controllers.bound(handler))
        return frozenset(one.type for one in bound if not names or one.name in names) or UNKNOWN

    def _request(self, call: Node) -> None:
        """MockMvc's `post(url).param(name, ...)` sets a property of what the URL's handler binds."""
        start: Node | None = call
        while start and name_of(start) not in _REQUESTS:
            start = start.field("object")
        urls = strings_of(self._classes, self._file, next(iter(arguments(start)), None)) if start else []
        verb = _REQUESTS[name_of(start)] if start else ""
        handlers = [handler for url in urls for handler in self._controllers.handlers(verb, url)]
        bound = frozenset(one.type for handler in handlers for one in self._controllers.bound(handler))
        for path in literals(self._file, arguments(call)[:1]):
            first = re.split(r"[.\[]", path.text)[0]
            having = frozenset(one for one in bound if not one or self._classes.property(one, first).members)
            if handlers and not bound:
                self._sites.add(path, "nothing")
            else:
                self._sites.path(path, "write", having or UNKNOWN)
