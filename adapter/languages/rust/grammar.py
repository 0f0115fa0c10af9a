"""Rust's syntax."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from adapter.model.kinds import OccurrenceKind, SymbolKind
from adapter.model.symbols import TYPE_KINDS, Alias, Outline, Symbol
from adapter.syntax import parser
from adapter.syntax.grammar import head, is_field, mention, stem
from adapter.syntax.parser import Node
from adapter.syntax.tabled import Tabled
from lsp_clients.base.positions import Text

_KINDS: dict[str, SymbolKind] = {
    "struct_item": "struct", "union_item": "struct", "enum_item": "enum", "trait_item": "trait",
    "type_item": "type", "associated_type": "type", "function_item": "function", "function_signature_item": "function",
    "const_item": "constant", "static_item": "variable", "field_declaration": "field", "enum_variant": "enum_member",
    "mod_item": "namespace", "macro_definition": "function",
}  # fmt: skip
_KEYWORDS = """as async await break const continue crate dyn else enum extern false fn for if impl in let loop match mod
move mut pub ref return self Self static struct super trait true type unsafe use where while"""
# The standard library's const traits, which the parser does not know.
_UNSTABLE = re.compile(r"\[const\]|const(?= (?:unsafe )?trait )|(?:(?<=impl )|(?<=> ))const(?= [\w:]+.* for )")
# The compiler calls these traits' methods for operators, formats, loops, `?` and the end of a scope.
_IMPLICIT = re.compile(
    r"(?:Add|Sub|Mul|Div|Rem|Sh[lr]|Bit\w+?)(?:Assign)?|Neg|Not|(?:Deref|Index)(?:Mut)?|Partial(?:Eq|Ord)|Drop|Display"
    r"|Debug|(?:Into)?Iterator|From|Future"
)


class RustGrammar(Tabled):
    name = "rust"
    members = ("field_identifier",)
    identifiers = ("identifier", "type_identifier", "shorthand_field_identifier", *members)
    comments = ("line_comment", "block_comment")
    public_mark = re.compile(r"\bpub\s")
    static_condition = re.compile(r"#!?\[cfg")
    strings = ("string_literal", "raw_string_literal")
    keywords = frozenset(_KEYWORDS.split())
    dollar = "$"
    own_receivers = ("self.",)
    extension_keyword = "impl"
    paths = {
        "field_expression": "field", "scoped_identifier": "name", "scoped_type_identifier": "name",
        "generic_type": "type", "generic_function": "function", "reference_type": "type",
    }  # fmt: skip
    declares = {**dict.fromkeys(_KINDS, "name"), "parameter": "pattern", "let_declaration": "pattern"}
    calls = {"call_expression": "function", "macro_invocation": "macro"}
    assigns = {"assignment_expression": "left", "compound_assignment_expr": "left", "field_initializer": "field"}
    imports = ("use_declaration", "use_list", "use_as_clause")

    def parse(self, text: Text) -> Node:
        return parser.parse(_UNSTABLE.sub(lambda found: " " * len(found[0]), text.portable), self.name)

    def classify(self, node: Node, parent: Node) -> tuple[OccurrenceKind, bool]:
        if parent.kind() == "token_tree":  # a macro's arguments are not parsed
            before, after = node.prev(), node.next()
            called = after is not None and after.text().startswith("(")
            return "call" if called else "read", before is not None and before.text() == "."
        implemented = parent.kind() == "impl_item" and is_field(node, parent, "trait")
        return ("inheritance", False) if implemented else super().classify(node, parent)

    def conditional(self, root: Node) -> list[tuple[int, int]]:
        found = []
        for node in parser.find_kinds(root, ("attribute_item", "inner_attribute_item"), regex=r"^#!?\[cfg\("):
            following = (each for each in node.next_all() if not each.kind().endswith(("attribute_item", "comment")))
            guarded = next(following, None) if node.kind() == "attribute_item" else node.parent()
            if guarded:
                found.append(parser.span(guarded))
        return found

    def outline(self, root: Node, text: Text) -> Outline:
        symbols = list(self._symbols(root, "", None, text))
        # Two traits may each give a type a method of one name.
        counts = Counter(each.path for each in symbols if each.kind == "method")
        symbols = [each._replace(flags=("overloaded",)) if counts[each.path] > 1 else each for each in symbols]
        pairs = ((each.field("path"), each.field("alias")) for each in parser.find_kinds(root, ["use_as_clause"]))
        aliases = (
            Alias(mention(name), mention(alias))
            for path, alias in pairs
            if (name := self.last_name(path)) and alias and alias.text() != "_"
        )
        return Outline(tuple(symbols), aliases=tuple(aliases))

    def _symbols(self, body: Node, container: str, trait: str | None, text: Text) -> list[Symbol]:
        """`trait` is none outside a trait or impl. It stands for a method's parameters: it decides what overrides."""
        symbols: list[Symbol] = []
        nodes = body.named_children()
        for node in nodes:
            kind, name, inner = _KINDS.get(node.kind()), node.field("name"), node.field("body")
            if node.kind() == "foreign_mod_item" and inner:
                symbols += self._symbols(inner, container, None, text)
            if not kind or not name or (kind == "namespace" and not inner):
                continue
            kind = "method" if kind == "function" and trait is not None else kind
            symbol = self.symbol(text, name, kind, container, node, head(text, node, inner).rstrip(" ;"))
            bounds = node.field("bounds") if kind == "trait" else None
            symbols.append(
                symbol._replace(
                    start=_with_attributes(node),
                    bases=self.mentions(bounds.named_children() if bounds else []),
                    parameters=(trait or "Self",) if kind == "method" else None,
                )
            )
            if inner and kind not in ("function", "method"):
                symbols += self._symbols(inner, symbol.path, symbol.name if kind == "trait" else None, text)
        for block in (each for each in nodes if each.kind() == "impl_item"):
            symbols += list(self._implemented(block, container, symbols, text))
        return sorted(symbols, key=lambda each: (each.start, -each.end))

    def _implemented(self, block: Node, container: str, symbols: list[Symbol], text: Text) -> Iterator[Symbol]:
        """Adds the trait to a type of this scope. For any other type, the block is a symbol itself."""
        target, body = block.field("type"), block.field("body")
        if target is None or body is None:
            return
        own, traits = self.mentions([target]), self.mentions(block.field_children("trait"))
        name = own[0].name if own else re.sub(r"\W+", "_", target.text()).strip("_") or "_"
        near = (index for index, each in enumerate(symbols) if each.kind in TYPE_KINDS and "local" not in each.flags)
        index = next(
            (each for each in near if (symbols[each].container, symbols[each].name) == (container, name)), None
        )
        if index is None:
            owner = self.symbol(text, block, "type", container, block, head(text, block, body))
            owner = owner._replace(name=name, bases=own + traits, flags=("local", "extension") if own else ("local",))
            yield owner
        else:
            owner = symbols[index] = symbols[index]._replace(bases=symbols[index].bases + traits)
        yield from self._symbols(body, owner.path, traits[0].name if traits else "", text)

    def implicit_use(self, symbol: Symbol) -> str | None:
        if symbol.parameters and _IMPLICIT.fullmatch(symbol.parameters[0]):
            return f"the compiler and the standard library call {symbol.parameters[0]}'s methods without their names"
        return None

    def module(self, file: str, package: str, exists: Callable[[str], bool]) -> str:
        """The crate's folder, and the modules below it."""
        crate, _, below = f"/{stem(file)}".rpartition("/src/")
        parts = [re.sub(r"-\d+\.\d.*", "", crate.rpartition("/")[2]), *below.split("/")]
        return ".".join(part for part in parts if part not in ("", "lib", "mod"))


def _with_attributes(node: Node) -> int:
    """A comment may stand between them and the item."""
    start, before = parser.start(node), node.prev()
    while before and before.kind() in ("attribute_item", "line_comment", "block_comment"):
        if before.kind() == "attribute_item":
            start = parser.start(before)
        before = before.prev()
    return start
