"""How Rust's declarations are edited."""

import re

from adapter.edits.dialect.dialect import Dialect
from adapter.edits.dialect.model import Site
from adapter.edits.plan import Replacement
from adapter.edits.source import Source
from adapter.languages.rust.modules import attributes_of
from adapter.languages.rust.outside import known_outside
from adapter.model.symbols import TYPE_KINDS, Symbol
from adapter.syntax import parser
from adapter.syntax.parser import Node
from lsp_clients.base.errors import Failure

_INERT = frozenset(
    [
        "allow",
        "cfg",
        "cfg_attr",
        "cold",
        "default",
        "deny",
        "deprecated",
        "derive",
        "doc",
        "error",
        "expect",
        "forbid",
        "inline",
        "macro_export",
        "must_use",
        "non_exhaustive",
        "repr",
        "rustfmt",
        "serde",
        "track_caller",
        "warn",
    ]
)
_LISTS = ("field_declaration_list", "enum_variant_list")
_ITEM_KINDS = ("function_item", "const_item", "type_item")


def _blocks(source: Source, symbol: Symbol) -> list[Node]:
    """The impl blocks of a type that stand in its own module."""
    found = []
    for block in parser.find_kinds(source.root, ["impl_item"], regex=re.escape(symbol.name)):
        target = block.field("type")
        modules = (each.field("name") for each in reversed(block.ancestors()) if each.kind() == "mod_item")
        is_near = ".".join(name.text() for name in modules if name) == symbol.container
        is_local = any(each.kind() == "function_item" for each in block.ancestors())
        if target and target.text().partition("<")[0] == symbol.name and is_near and not is_local:
            found.append(block)
    return found


def _start(node: Node) -> int:
    return parser.start([node, *attributes_of(node)][-1])


class RustDialect(Dialect):
    groups_signatures = False

    def extent(self, declaration: Node) -> tuple[int, int]:
        return _start(declaration), parser.end(declaration)

    def body_edit(self, site: Site, text: str) -> Replacement:
        if site.symbol.kind == "field":
            raise Failure("refused", f"{site.symbol.label} has no value. Give the whole declaration, with part=whole.")
        return super().body_edit(site, text)

    def is_listed(self, site: Site) -> bool:
        return site.symbol.kind in ("field", "enum_member")

    def _in_list(self, source: Source, item: Node, text: str, *, after: bool) -> Replacement:
        start, end = self.extent(item)
        text, comma = text.strip().removesuffix(",") + ",", item.next()
        if not source.starts_line(source.doc_start(start)):
            return Replacement(end, end, f", {text[:-1]}") if after else Replacement(start, start, f"{text} ")
        has_comma = comma is not None and comma.kind() == ","
        edit = self.insert_adjacent(
            source, (start, parser.end(comma) if comma and has_comma else end), text, after=after
        )
        if after and not has_comma:
            return Replacement(end, edit.end, f",{source.content[end : edit.start]}{edit.text}")
        return edit

    def gap(self, source: Source, neighbour: tuple[int, int], text: str) -> str:
        return "\n" if text.endswith(",") else super().gap(source, neighbour, text)

    def next_to(self, site: Site, text: str, *, after: bool) -> Replacement:
        if self.is_listed(site):
            return self._in_list(site.source, site.nodes[-1], text, after=after)
        return super().next_to(site, text, after=after)

    def _is_item(self, text: str) -> bool:
        source = self.parsed(text)
        return not source.is_broken and any(each.kind() in _ITEM_KINDS for each in source.root.named_children())

    def inside(self, site: Site, text: str, *, last: bool) -> Replacement:
        """A function goes into the type's own impl block, which is made if there is none."""
        source, symbol = site
        body = self.body(site)
        if symbol.kind in ("struct", "enum") and self._is_item(text):
            plain = [block for block in _blocks(source, symbol) if not block.field("trait")]
            if not plain:
                return self._new_block(site, text)
            body = plain[-1 if last else 0].field("body")
        members = [each for each in source.items(body) if not each.kind().endswith("attribute_item")] if body else []
        if body and members and body.kind() in _LISTS:
            return self._in_list(source, members[-1 if last else 0], text, after=last)
        if members:
            return self.insert_adjacent(source, self.extent(members[-1 if last else 0]), text, after=last)
        if not body or not (braces := self.braces(body)):
            raise Failure("refused", f"{symbol.label} has no body. Give all of it to edit_member.")
        indent, step = source.indent_at(parser.start(body)), self.step(source)
        kept = source.content[slice(*braces)].rstrip()
        return Replacement(*braces, f"{kept}\n{indent}{step}{self.fitted(text, indent + step, step)}\n{indent}")

    def _new_block(self, site: Site, text: str) -> Replacement:
        source, symbol = site
        if site.part("type_parameters"):
            raise Failure(
                "refused", f"{symbol.label} is generic and has no impl block here. Insert a whole one after it."
            )
        step = self.step(source)
        return self.next_to(site, f"impl {symbol.name} {{\n{step}{self.fitted(text, step, step)}\n}}", after=True)

    def at_top_level(self, source: Source, text: str, *, last: bool) -> Replacement:
        symbols = source.outline.symbols
        if last or not symbols:
            return super().at_top_level(source, text, last=True)
        first = source.nodes_around(symbols[0].at, symbols[0].at + 1)[-2]
        return self.insert_adjacent(source, self.extent(first), text, after=False)

    def removal(self, site: Site) -> Replacement:
        source, symbol = site
        if not self.is_listed(site):
            return super().removal(site)
        comma = site.nodes[-1].next()
        end = parser.end(comma) if comma and comma.kind() == "," else symbol.end
        return source.removal(source.doc_start(symbol.start), end)

    def extensions(self, source: Source, symbol: Symbol) -> list[tuple[int, int]]:
        blocks = _blocks(source, symbol) if symbol.kind in TYPE_KINDS else []
        return [(source.doc_start(_start(block)), parser.end(block)) for block in blocks]

    def called_by_name(self, symbol: Symbol) -> str | None:
        return "it starts the program" if symbol.path == "main" and symbol.kind == "function" else None

    def unseen_use(self, site: Site) -> str | None:
        source, symbol = site
        item = site.nodes[-1]
        names = [name for each in attributes_of(item) for name in re.findall(r"^#\[\s*([\w:]+)", each.text())]
        if unknown := [name for name in names if name.partition("::")[0] not in _INERT]:
            return f"#[{unknown[0]}] may run or register it"
        holder = next((each for each in item.ancestors() if each.kind() in ("struct_item", "enum_item")), None)
        if holder and any("repr" in each.text() for each in attributes_of(holder)):
            return "#[repr] fixes the layout that it is part of"
        is_foreign = any(each.kind() == "foreign_mod_item" for each in item.ancestors())
        return (None if is_foreign else known_outside(source.root, symbol)) or super().unseen_use(site)
