"""Go's syntax."""

import glob
import os
import re
from collections.abc import Callable, Iterator, Sequence

from adapter.model.kinds import OccurrenceKind, SymbolKind
from adapter.model.symbols import TYPE_KINDS, Mention, Occurrence, Outline, Symbol
from adapter.syntax import parser
from adapter.syntax.grammar import Grammar, first_error, head, is_field, mention
from adapter.syntax.parser import Node
from lsp_clients.base.positions import Text

_SPECS = ("type_spec", "type_alias", "var_spec", "const_spec")
_DECLARES = frozenset({
    *_SPECS, "function_declaration", "method_declaration", "method_elem", "field_declaration",
    "parameter_declaration", "variadic_parameter_declaration", "type_parameter_declaration",
})  # fmt: skip
_WRAPPERS = frozenset({"generic_type", "index_expression", "parenthesized_expression", "type_instantiation_expression"})
_ASSIGNS = frozenset({"assignment_statement", "short_var_declaration", "range_clause", "receive_statement"})
_KEYWORDS = """break case chan const continue default defer else fallthrough for func go goto if import interface map
package range return select struct switch type var"""
_NEW_VALUE = re.compile(r"new\((?![\w.*]+\)|\[|<-|(?:map|chan|struct|func|interface)\b)")


def _type_name(node: Node | None) -> Node | None:
    """`T` of `*pkg.T[X]`."""
    while node is not None and node.kind() in ("pointer_type", "generic_type", "qualified_type", "parenthesized_type"):
        node = node.field("name") or node.named_children()[0]
    return node if node is not None and node.kind() == "type_identifier" else None


def _names(node: Node) -> list[Node]:
    return [name for name in node.field_children("name") if name.is_named() and name.text() != "_"]


class GoGrammar(Grammar):
    name = "go"
    identifiers = ("identifier", "field_identifier", "type_identifier", "package_identifier")
    comments = ("comment",)
    strings = ("interpreted_string_literal", "raw_string_literal")
    keywords = frozenset(_KEYWORDS.split())
    dollar = "$"
    # At the top of a file, `f(x)` parses as a conversion to a type.
    pattern_contexts = (("func _() {{ {} }}", "call_expression"),)

    def parse(self, text: Text) -> Node:
        """The parser takes what follows `new(` for a type, but since Go 1.26 it may be a value, as for any function."""
        root, content = super().parse(text), text.portable
        if not _NEW_VALUE.search(content) or first_error(root) is None:
            return root
        code = set(map(parser.start, parser.find_kinds(root, ["identifier"], regex="^new$")))
        return parser.parse(_NEW_VALUE.sub(lambda at: "neW(" if at.start() in code else at[0], content), self.name)

    def outline(self, root: Node, text: Text) -> Outline:
        symbols: list[Symbol] = []
        package = ""
        for node in root.named_children():
            kind = node.kind()
            if kind == "package_clause":
                package = node.named_children()[-1].text()
            elif kind in ("function_declaration", "method_declaration") and (name := node.field("name")):
                receiver = node.field("receiver")
                declared = receiver and receiver.find(kind="parameter_declaration")
                owner = _type_name(declared.field("type")) if declared else None
                signature = head(text, node, node.field("body"))
                if owner:
                    symbols.append(self.symbol(text, name, "method", owner.text(), node, signature))
                else:
                    symbols.append(self.symbol(text, name, "function", "", node, signature))
            elif kind in ("type_declaration", "var_declaration", "const_declaration"):
                symbols += self._specs(node, text)
        hidden = (
            each if each.name[:1].isupper() else each._replace(flags=(*each.flags, "private")) for each in symbols
        )
        return Outline(tuple(hidden), package)

    def _specs(self, declaration: Node, text: Text) -> Iterator[Symbol]:
        word = declaration.kind().partition("_")[0]
        children = declaration.named_children()
        grouped = any(child.kind() in ("(", "var_spec_list") for child in declaration.children())
        inner = [spec for child in children if child.kind() == "var_spec_list" for spec in child.named_children()]
        for spec in (each for each in inner or children if each.kind() in _SPECS):
            whole, signature = spec if grouped else declaration, f"{word} {head(text, spec, None)}".rstrip(" {\r")
            for name in _names(spec):
                if word == "type":
                    yield from self._type(spec, self.symbol(text, name, "type", "", whole, signature), text)
                else:
                    yield self.symbol(text, name, "variable" if word == "var" else "constant", "", whole, signature)

    def _type(self, spec: Node, symbol: Symbol, text: Text) -> list[Symbol]:
        shape = spec.field("type")
        if spec.kind() == "type_alias" and (original := _type_name(shape)):
            return [symbol._replace(flags=("alias",), bases=(mention(original),))]
        if shape is None or shape.kind() not in ("struct_type", "interface_type"):
            return [symbol]
        kind: SymbolKind = "struct" if shape.kind() == "struct_type" else "interface"
        members: list[Symbol] = []
        bases: list[Mention] = []
        for member in (shape.named_children()[0] if kind == "struct" else shape).named_children():
            signature = head(text, member, None)
            member_kind: SymbolKind = "field" if kind == "struct" else "method"
            members += [self.symbol(text, name, member_kind, symbol.path, member, signature) for name in _names(member)]
            for inner in [each for each in members if each.start == parser.start(member) and each.kind == "field"]:
                members += self._type(member, inner, text)[1:]  # the fields of a struct that has no name
            parts = member.named_children()
            embedded = parts[0] if member.kind() == "type_elem" and len(parts) == 1 else member.field("type")
            if not member.field("name") and (base := _type_name(embedded)):
                bases.append(mention(base))
        signature = f"type {text.content[symbol.at : parser.start(shape)]}{kind}"
        return [symbol._replace(kind=kind, bases=tuple(bases), signature=signature), *members]

    def classify(self, node: Node, parent: Node) -> tuple[OccurrenceKind, bool]:
        is_type = node.kind() == "type_identifier"
        if parent.kind() in _DECLARES and any(parser.start(name) == parser.start(node) for name in _names(parent)):
            return "declaration", False
        if parent.kind() in ("import_spec", "package_clause"):
            return "import", False
        qualified = parent.kind() in ("selector_expression", "qualified_type") and parser.start(parent) != parser.start(
            node
        )
        if qualified:
            node, parent = parent, parent.parent() or parent
        while parent.kind() in _WRAPPERS and parser.start(parent.named_children()[0]) == parser.start(node):
            node, parent = parent, parent.parent() or parent
        kind, above = parent.kind(), parent.parent() or parent
        if kind == "call_expression" or (kind == "type_conversion_expression" and node.kind() == "generic_type"):
            return "call", qualified
        if is_type:
            embedded = kind == "field_declaration" and not parent.field("name")
            return (
                "inheritance" if embedded or (above.kind() == "interface_type" and kind == "type_elem") else "type",
                qualified,
            )
        if kind == "literal_element" and above.kind() == "keyed_element" and parser.start(above) == parser.start(node):
            return "write", True
        assigned = kind == "expression_list" and above.kind() in _ASSIGNS and is_field(parent, above, "left")
        return "write" if assigned or kind in ("inc_statement", "dec_statement") else "read", qualified

    def module(self, file: str, package: str, exists: Callable[[str], bool]) -> str:
        """The folder, as in an import path: many packages are called `main` or `util`."""
        folder = os.path.dirname(file)
        if os.path.isabs(file):
            folder = re.sub(r"^.*?/pkg/mod/|^.*/src/|@[^/]*", "", folder)

        return folder if os.path.basename(folder) == package else os.path.join(folder, package)

    def is_public(self, file: str, content: str, package: str, way: Sequence[Symbol]) -> bool:
        """A private type's members count, as a constructor may hand it out."""
        return package != "main" and "/internal/" not in f"/{file}" and "private" not in way[-1].flags

    def scope(self, file: str) -> str:
        return os.path.dirname(file)

    def library_scope(self, path: str) -> list[str]:
        return sorted(
            each for each in glob.glob(f"{glob.escape(os.path.dirname(path))}/*.go") if not self.is_test(each)
        )

    def is_test(self, file: str) -> bool:
        return file.endswith("_test.go") or "/testdata/" in f"/{file}"

    def is_conversion(self, called: Symbol) -> bool:
        return called.kind in TYPE_KINDS

    def may_mean(self, spelt: Occurrence, symbol: Symbol) -> bool:
        """No bare name means a member, not even inside its type."""
        return spelt.qualified or not symbol.container

    def binds_implementations(self, file: str, member: Symbol) -> bool:
        """A match with an interface that the library keeps to itself is chance."""
        owner = member.container.rpartition(".")[2]
        return owner[:1].isupper() and "/internal/" not in file
