"""Scala's declarations, in both the brace and the indentation style."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator

from adapter.languages.scala import identifiers
from adapter.languages.scala.identifiers import KEYWORDS, bare, type_name
from adapter.model.kinds import OccurrenceKind, SymbolFlag, SymbolKind
from adapter.model.symbols import Alias, Mention, Occurrence, Outline, Symbol
from adapter.syntax import parser
from adapter.syntax.grammar import Grammar, head
from adapter.syntax.parser import Node
from lsp_clients.base.positions import Text

_TYPES: dict[str, SymbolKind] = {
    "class_definition": "class", "trait_definition": "trait", "object_definition": "object", "enum_definition": "enum",
    "package_object": "object", "type_definition": "type", "full_enum_case": "class", "simple_enum_case": "enum_member",
}  # fmt: skip
_FUNCTIONS = ("function_definition", "function_declaration")
_VALUES = ("val_definition", "var_definition", "val_declaration", "var_declaration")
_RENAMED = ("arrow_renamed_identifier", "as_renamed_identifier")
_OTHERS = ("given_definition", "class_parameter", "instance_expression", "package_clause")
_BODIES = ("template_body", "with_template_body", "enum_body")
_UNSPELT = re.compile(r"update|unapply|unapplySeq|unary_.|this|(?:apply|select|update)Dynamic\w*")


def _mention(node: Node) -> Mention:
    return Mention(*bare(node))


def _bound_by(pattern: Node) -> list[Node]:
    if pattern.kind() in ("identifier", "operator_identifier"):
        return [pattern]
    names = pattern.find_all(kind="identifier")
    if pattern.kind() == "identifiers":
        return names
    return [each for each in names if each.text()[:1].islower() and not identifiers.is_in_path(each)]


def _parameter_types(node: Node) -> tuple[str, ...]:
    listed = (each for one in node.named_children() if one.kind() == "parameters" for each in one.named_children())
    types = [each.field("type") for each in listed if each.kind() == "parameter"]
    scopes = (each for one in (node, *node.ancestors()) for each in one.named_children()[:4]) if types else ()
    lists = (each for each in scopes if each.kind() == "type_parameters")
    variables = {re.sub(r"^[+-]", "", name.text()) for one in lists for name in one.named_children()}
    names = (identifiers.erased(each) for each in types)
    return tuple(f"*{name}" if name in variables else name for name in names)


def _is_member(node: Node) -> bool:
    above = next((each.kind() for each in node.ancestors()[:3] if each.kind() != "extension_definition"), "")
    return above in (*_BODIES, "compilation_unit", "enum_case_definitions", "class_parameters")


class ScalaGrammar(Grammar):
    name = "scala"
    identifiers = ("identifier", "type_identifier", "operator_identifier")
    comments = ("comment", "block_comment")
    strings = ("string",)
    keywords = KEYWORDS
    dynamic_members = True
    neighbours = (".java",)

    def is_name(self, word: str) -> bool:
        return identifiers.is_name(word)

    def outline(self, root: Node, text: Text) -> Outline:
        symbols: list[Symbol] = []
        around: list[Symbol] = []
        packages, aliases, numbers = [], [], itertools.count(1)
        for node in parser.find_kinds(root, (*_TYPES, *_FUNCTIONS, *_VALUES, *_RENAMED, *_OTHERS)):
            while around and around[-1].end <= parser.start(node):
                around.pop()
            name, alias = node.field("name"), node.field("alias")
            if node.kind() == "package_clause":
                if name and not symbols:
                    packages.append(name.text().replace("`", ""))
            elif node.kind() in _RENAMED:
                if name and alias and alias.text() != "_":
                    aliases.append(Alias(_mention(name), _mention(alias)))
            else:
                found = list(self._declared(node, around[-1] if around else None, text, numbers))
                symbols += found
                around += found[:1]
        return Outline(_with_overloads_marked(symbols), ".".join(packages), tuple(aliases))

    def _declared(self, node: Node, owner: Symbol | None, text: Text, numbers: Iterator[int]) -> Iterator[Symbol]:
        kind, container = node.kind(), owner.path if owner else ""
        if kind == "instance_expression":
            body, bases = node.named_children()[-1], _bases(node)
            if body.kind() == "template_body" and bases:
                anonymous = self.symbol(text, body.children()[0], "class", container, body, f"new {bases[0].name}")
                yield anonymous._replace(name=f"${next(numbers)}", bases=bases, flags=("local",))
            return
        member = _is_member(node)
        if kind in _VALUES and not member:
            return
        parts = node.children()
        first = next((each for each in parts if each.kind() != "annotation"), node)
        value = node.field("body") or node.field("value")
        signature = (
            head(text, node, value, parser.start(first))
            if value
            else text.content[parser.start(first) : parser.end(node)]
        )
        end = identifiers.end_of(node)
        for name in _names(node):
            word, at = bare(name)
            symbol = self.symbol(
                text, name, _kind(node, word, owner, is_member=member), container, node, signature.rstrip(" \t\r\n=:")
            )
            if name.kind() == "given":
                word = identifiers.given_name(node)
            is_term = symbol.kind in ("function", "method", "constructor", "field")
            flags = tuple(_flags(node, first, word, owner, is_member=member))
            yield symbol._replace(
                name=word, at=at, col=symbol.col + at - symbol.at, end=end, flags=flags,
                bases=_bases(node) or ((Mention(owner.name, owner.at),) if owner and "enum_case" in kind else ()),
                parameters=_parameter_types(node) if is_term else None,
            )  # fmt: skip

    def occurrences(self, root: Node, name: str | None, within: tuple[int, int] | None = None) -> list[Occurrence]:
        """A name's place is inside its backticks."""
        if name:
            found = []
            pattern = "".join(letter if letter.isalnum() else f"\\x{{{ord(letter):x}}}" for letter in name)
            for node in parser.find_kinds(root, self.identifiers, regex=f"^`?{pattern}`?$"):
                if parent := node.parent():
                    found.append(Occurrence(node.text(), parser.start(node), *self.classify(node, parent)))
        else:
            found = super().occurrences(root, None, within)
        return [each._replace(name=each.name.strip("`"), at=each.at + each.name.startswith("`")) for each in found]

    def classify(self, node: Node, parent: Node) -> tuple[OccurrenceKind, bool]:
        return identifiers.classify(node, parent)

    def module(self, file: str, package: str, exists: Callable[[str], bool]) -> str:
        return package

    def is_test(self, file: str) -> bool:
        marked = re.search(r"(?:^|/)(?:src/(?:test|it)|tests?)/|(?:Tests?|Spec|Suite|\.test)\.scala$", file)
        return bool(marked) and "src/main/" not in file

    def may_declare(self, name: str) -> re.Pattern[str]:
        return re.compile("given" if name.startswith("given_") else re.escape(name))

    def spelling(self, name: str) -> str:
        return "" if name.startswith("given_") or not name.isidentifier() else name

    def ancestry(self, own: str, parents: list[list[str]]) -> list[str]:
        return identifiers.linearized(own, parents)

    def implicit_use(self, symbol: Symbol) -> str | None:
        unspelt = symbol.kind in ("method", "constructor") and _UNSPELT.fullmatch(symbol.name)
        return "Scala calls it without its name, and the compiler does not always record that" if unspelt else None

    def is_member(self, symbol: Symbol, owner: Symbol) -> bool:
        """A companion has its class's path."""
        return owner.start <= symbol.at < owner.end


def _names(node: Node) -> list[Node]:
    if pattern := node.field("pattern"):
        return _bound_by(pattern)
    names = [each for each in node.field_children("name") if each.is_named()]
    return names or [each for each in node.children() if each.kind() == "given"]


def _is_plain(parameter: Node, owner: Symbol | None) -> bool:
    """A class parameter that is no member to other code."""
    of_case = owner is not None and (bool(re.search(r"\bcase\b", owner.signature)) or "class" not in owner.signature)
    return not of_case and not any(each.kind() in ("val", "var") for each in parameter.children())


def _flags(node: Node, first: Node, name: str, owner: Symbol | None, *, is_member: bool) -> Iterator[SymbolFlag]:
    """`first` is the declaration's first part after its annotations."""
    kind = node.kind()
    modifiers = re.findall(r"\w+\[?", first.text()) if first.kind() == "modifiers" else []
    if not is_member or (owner and "local" in owner.flags):
        yield "local"
    if "private" in modifiers or (kind == "class_parameter" and _is_plain(node, owner)):
        yield "private"
        yield "sealed"
    if owner and owner.kind == "object":
        yield "static"
    if not identifiers.is_plain(name):
        yield "quoted"
    if kind == "type_definition":
        yield "alias"
    if kind in _FUNCTIONS and not any(part.kind() == "parameters" for part in node.children()):
        yield "bare"


def _kind(node: Node, name: str, owner: Symbol | None, *, is_member: bool) -> SymbolKind:
    kind = node.kind()
    if kind in _TYPES:
        return _TYPES[kind]
    body = node.field("body")
    if kind == "given_definition" and body and body.kind() in _BODIES:
        return "object"
    if kind in _FUNCTIONS or node.field("parameters") or node.field("type_parameters"):
        if name == "this":
            return "constructor"
        return "method" if owner and is_member else "function"
    return "field" if owner and is_member else "variable"


def _bases(node: Node) -> tuple[Mention, ...]:
    kind, body = node.kind(), node.field("body")
    if kind == "given_definition":
        listed = node.field_children("return_type") if body and body.kind() in _BODIES else []
    elif kind == "type_definition":
        listed = node.field_children("type")
    else:
        clause = node if kind == "instance_expression" else node.field("extend")
        listed = clause.named_children() if clause else []
    types = (each for one in listed for each in (one.named_children() if one.kind() == "compound_type" else [one]))
    return tuple(_mention(name) for name in map(type_name, types) if name)


def _with_overloads_marked(symbols: list[Symbol]) -> tuple[Symbol, ...]:
    """Overloads get their parameters, and a number where those are equal once erased. Companions are marked."""

    def slot(symbol: Symbol) -> tuple[str, bool]:
        return symbol.path, "static" in symbol.flags

    overloads = Counter(slot(each) for each in symbols if each.parameters is not None)
    types = {slot(each) for each in symbols if each.kind in ("class", "trait", "enum", "type")}
    seen: Counter[object] = Counter()
    result = []
    for each in symbols:
        if each.parameters is not None and overloads[slot(each)] > 1:
            seen[key := (slot(each), each.parameter_names)] += 1
            number = (str(seen[key]),) if seen[key] > 1 else ()
            each = each._replace(flags=(*each.flags, "overloaded"), parameters=each.parameters + number)
        elif each.kind not in ("class", "trait", "enum", "type") and slot(each) in types:
            each = each._replace(flags=(*each.flags, "companion"))
        result.append(each)
    return tuple(sorted(result, key=lambda each: each.start))
