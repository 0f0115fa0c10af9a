"""Spring's expression language and that of JSP: the chains of properties and calls in an expression."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from adapter.languages.java.frameworks.spring.classes import Type
from adapter.languages.java.frameworks.spring.sites import UNKNOWN, Sites, Types, element_of
from adapter.languages.java.frameworks.spring.syntax import Quoted
from adapter.languages.java.frameworks.spring.values import result_of
from adapter.semantics.ledger.naming import capital

_STRING = r"'(?:[^'\\]|\\.)*'|\"[^\"]*\""
_BRACKET = re.compile(rf"{_STRING}|[(\[{{]|[)\]}}]|,")
_START = re.compile(rf"{_STRING}|(?:__)?[$*]\{{|\(|\d[\w.]*|[#@]?[A-Za-z]\w*(?::\w+(?=\())?")
_NEXT = re.compile(r"\s*(?:\??\.(?P<filter>[?!^$])\[|\??\.\s*(?P<name>[A-Za-z_]\w*)(?P<call>\s*\()?|(?P<index>\[))")
_EMBEDDED = re.compile(r"[$*]\{|#\{(?P<key>[\w.]*)(?:(?:__)?\$\{(?P<variable>\w+)\})?")
_PREPROCESSED = re.compile(r"\s*__\$\{(\w+)\}__\s*")
_KEYWORDS = frozenset(
    [
        "and",
        "or",
        "not",
        "eq",
        "ne",
        "lt",
        "gt",
        "le",
        "ge",
        "div",
        "mod",
        "true",
        "false",
        "null",
        "empty",
        "instanceof",
        "matches",
        "new",
    ]
)
_COMPONENTS = frozenset({"Component", "Service", "Repository", "Controller", "RestController", "Configuration"})


class Value(NamedTuple):
    types: Types = UNKNOWN
    literal: Quoted | None = None  # a string, which may come to name a property


class Scope(NamedTuple):
    variables: Mapping[str, Value]
    model: Callable[[str], Types] = lambda _: UNKNOWN
    selection: Types | None = None  # what `*{...}` and a form's fields start from

    def having(self, variables: Mapping[str, Value]) -> "Scope":
        return self._replace(variables={**self.variables, **variables})


def closing(text: str, opening: int) -> int:
    """The offset of the bracket that closes the one at an offset."""
    depth = 0
    for found in _BRACKET.finditer(text, opening):
        if found[0] in ("(", "[", "{"):
            depth += 1
        elif found[0] in (")", "]", "}"):
            depth -= 1
            if not depth:
                return found.start()
    return len(text)


def split(listed: Quoted) -> list[Quoted]:
    """At the commas that stand in no brackets."""
    parts, start, depth = [], 0, 0
    for found in _BRACKET.finditer(listed.text):
        depth += (found[0] in ("(", "[", "{")) - (found[0] in (")", "]", "}"))
        if found[0] == "," and not depth:
            parts.append(listed.part(start, found.start()))
            start = found.end()
    return [*parts, listed.part(start)]


def embedded(sites: Sites, text: Quoted, scope: Scope) -> Value:
    """Adds the `${...}` and `*{...}` in a text. It has a value if it is just one of them, or one string."""
    whole, at = text.text.strip(), 0
    if re.fullmatch(r"'[^']*'", whole) and "{" not in whole:
        return Value(literal=text.part(text.text.index("'") + 1, text.text.rindex("'")))
    while found := _EMBEDDED.search(text.text, at):
        if found[0].startswith("#"):
            _message(sites, text, found, scope)
            at = found.end()
            continue
        at = closing(text.text, found.end() - 1)
        root = scope.selection if found[0] == "*{" else None
        value = evaluate(sites, text.part(found.end(), at), scope, root)
        if text.text[found.start() : at + 1] == whole:
            return value
    return Value()


def _message(sites: Sites, text: Quoted, found: re.Match[str], scope: Scope) -> None:
    sites.add_words(text.group(found, "key"))
    if literal := scope.variables.get(found["variable"], Value()).literal:
        sites.add(literal, "nothing")


def bound_path(sites: Sites, path: Quoted, scope: Scope) -> Quoted | None:
    """The property path in `*{...}`, which a fragment's caller may have passed as a string."""
    if found := _PREPROCESSED.fullmatch(path.text):
        return scope.variables.get(found[1], Value()).literal
    embedded(sites, path, scope)
    return None if "{" in re.sub(r"\[[^\]]*\]", "", path.text) else path


def evaluate(sites: Sites, expression: Quoted, scope: Scope, root: Types | None = None) -> Value:
    """Adds an expression's sites. Its bare names are properties of `root`, or else variables."""
    text, at = expression.text, 0
    if root and _PREPROCESSED.fullmatch(text):
        path = bound_path(sites, expression, scope)
        return Value(sites.path(path, "read", root)) if path else Value()
    while found := _START.search(text, at):
        if found[0] in _KEYWORDS or found[0][0].isdigit():
            at = found.end()
            continue
        value, at = _first(sites, expression, found, scope, root)
        while step := _NEXT.match(text, at):
            value, at = _next(sites, expression, step, value.types, scope, root)
        if text[found.start() : at] == text.strip():
            return value
    return Value()


def _inside(expression: Quoted, opening: int) -> tuple[Quoted, int]:
    """What a bracket holds, and the offset after it."""
    end = closing(expression.text, opening)
    return expression.part(opening + 1, end), end + 1


def _first(
    sites: Sites, expression: Quoted, found: re.Match[str], scope: Scope, root: Types | None
) -> tuple[Value, int]:
    token, word, end = found[0], expression.group(found), found.end()
    if token[0] in "'\"":
        return Value(literal=word.part(1, -1)), end
    if token[-1] in "({":
        inner, end = _inside(expression, end - 1)
        if token != "(":
            root = scope.selection if "*" in token else None
        value = evaluate(sites, inner, scope, root)
        return (Value(), end + 2) if token.startswith("__") else (value, end)
    if expression.text.startswith("(", end):
        inner, end = _inside(expression, end)
        if token == "T":
            return Value(sites.class_type(inner)), end
        evaluate(sites, inner, scope, root)
        return _called(sites, word, root) if root else Value(), end
    if token == "#fields" and (call := re.compile(r"\.\w+\(").match(expression.text, end)):
        inner, end = _inside(expression, call.end() - 1)
        if path := evaluate(sites, inner, scope).literal:
            sites.path(path, "error", scope.selection or UNKNOWN)
        return Value(frozenset([Type("List", (Type("String"),))])), end
    if token[0] == "@":
        return Value(_bean(sites, token[1:])), end
    if token[0] == "#":
        special = {"#this": root, "#object": scope.selection}.get(token)
        return Value(special) if special else scope.variables.get(token[1:], Value()), end
    if root:
        return Value(sites.step(word, "read", root)), end
    if token in scope.variables:
        sites.add(word, "nothing")
        return scope.variables[token], end
    sites.add(word, "attribute")
    return Value(scope.model(token)), end


def _next(
    sites: Sites, expression: Quoted, step: re.Match[str], holders: Types, scope: Scope, root: Types | None
) -> tuple[Value, int]:
    if step["name"] and not step["call"]:
        return Value(sites.step(expression.group(step, "name"), "read", holders)), step.end()
    inner, end = _inside(expression, step.end() - 1)
    if step["filter"]:
        elements = element_of(holders)
        projected = evaluate(sites, inner, scope, elements).types
        results = {"?": holders, "!": frozenset(Type("List", (element,)) for element in projected)}
        return Value(results.get(step["filter"], elements)), end
    key = evaluate(sites, inner, scope, root).literal
    if step["call"]:
        return _called(sites, expression.group(step, "name"), holders), end
    if key and not all(holder and holder.is_map for holder in holders):
        return Value(sites.step(key, "read", holders)), end
    return Value(element_of(holders)), end


def _called(sites: Sites, method: Quoted, holders: Types) -> Value:
    sites.add(method, "call", holders)
    return Value(frozenset(_result(sites, holder, method.text) for holder in holders))


def _result(sites: Sites, holder: Type | None, method: str) -> Type | None:
    if holder and holder.declared and holder.declared.node.kind() == "enum_declaration" and method == "values":
        return Type("List", (holder,))
    return result_of(sites.classes, holder, method)


def _bean(sites: Sites, name: str) -> Types:
    """The component that has a name because its class has."""
    named = [
        own
        for own in sites.classes.called(capital(name))
        if any(kind in _COMPONENTS and not mark.field("arguments") for kind, mark in own.annotations.items())
    ]
    return frozenset(map(Type.of, named)) or UNKNOWN
